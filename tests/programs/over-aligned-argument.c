/* RISC-V aligns an argument by its type's own attribute, and ARM only by its members. */
#include <stdarg.h>
#include <stdio.h>

struct wide {
  int value;
} __attribute__((aligned(16)));

int stacked(long, long, long, long, long, long, long, long, int, struct wide);
int variadic(int, ...);

#ifndef ONLY_CALLER
int stacked(long a, long b, long c, long d, long e, long f, long g, long h, int i, struct wide w) {
  return a + b + c + d + e + f + g + h + i + w.value;
}

int variadic(int first, ...) {
  va_list list;
  va_start(list, first);
  struct wide w = va_arg(list, struct wide);
  int last = va_arg(list, int);
  va_end(list);
  return first + w.value + last;
}
#endif

#ifndef ONLY_CALLEE
int main(void) {
  struct wide w = {100};
  printf("%d %d\n", stacked(1, 1, 1, 1, 1, 1, 1, 1, 2, w), variadic(1, w, 20));
  return 0;
}
#endif
