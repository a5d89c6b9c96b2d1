// Packed bit-fields and empty arrays change how a struct is passed. Each half may be gcc's.
#include <stdarg.h>
#include <stdio.h>

struct __attribute__((packed)) packed_wide { unsigned long long bits : 28; };
#pragma pack(4)
struct __attribute__((packed)) both_packings { int a : 11, b : 21; char c; };
#pragma pack()
struct hidden_floats { float a, b, none[0]; };
struct lone_float { float a, none[0]; };
union padded_doubles { double d[2]; long long : 0; };

void wide(int first, struct packed_wide w, ...);
void floats(struct hidden_floats h, struct lone_float l, union padded_doubles p, float last);
int size_and_alignment(void);

#ifndef ONLY_CALLER
void wide(int first, struct packed_wide w, ...) {
  va_list list;
  va_start(list, w);
  printf("%d %d %d\n", first, (int)w.bits, (int)va_arg(list, struct packed_wide).bits);
  va_end(list);
}

void floats(struct hidden_floats h, struct lone_float l, union padded_doubles p, float last) {
  printf("%g %g %g %g %g\n", h.a, h.b, l.a, p.d[1], last);
}

int size_and_alignment(void) { return 10 * sizeof(struct both_packings) + _Alignof(struct both_packings); }
#endif

#ifndef ONLY_CALLEE
int main(void) {
  wide(1, (struct packed_wide){2}, (struct packed_wide){3});
  floats((struct hidden_floats){4, 5}, (struct lone_float){6}, (union padded_doubles){{7, 8}}, 9);
  printf("%d\n", size_and_alignment());
  return 0;
}
#endif
