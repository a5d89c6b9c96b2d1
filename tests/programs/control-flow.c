// Switches of every shape, computed goto, statement expressions and setjmp.
#include <limits.h>
#include <setjmp.h>
#include <stdio.h>

static int mixed(int x) {
  switch (x) {
    case INT_MIN: return 1;
    case -3: case -2: return 2;
    case 0: x += 5;
    case 1: return x + 3;
    case 2: return 4;
    case 4: return 5;
    default: return 6;
    case 100 ... 199: return 7;
    case 1000: return 8;
    case 1001: return 9;
    case 1003: return 10;
    case 1004: return 11;
    case 70000: return 12;
    case INT_MAX: return 13;
  }
}

static int wide(unsigned long long x) {
  switch (x) {
    case 1: return 1;
    case 0xfffffffe: return 2;
    case 0xffffffff: return 3;
    case 0x100000000: return 4;
    case 0x100000001: return 5;
    case -1ull: return 6;
  }
  return 0;
}

static int into_loop(int n) {
  int steps = 0;
  switch (n % 3) {
    if (0) { case 2: steps += 100; }
    do {
      case 0: ++steps;
      case 1: ++steps;
    } while ((n -= 2) > 0);
  }
  return steps;
}

static int interpret(const char *code) {
  static void *const handlers[] = {&&stop, &&add, &&twice};
  static const int offsets[] = {0, &&add - &&stop, &&twice - &&stop};
  int value = 0;
  goto *handlers[*code++ - '0'];
add:
  ++value;
  goto *(&&stop + offsets[*code++ - '0']);
twice:
  value *= 2;
  goto *handlers[*code++ - '0'];
stop:
  return value;
}

#define FIRST_ABOVE(limit) ({ __label__ found; int i; for (i = 0;; ++i) if (i * i > (limit)) goto found; found: i; })

void never_defined(void);
static jmp_buf escape;
static void leave(int code) { longjmp(escape, code); }

int main(void) {
  static const int probes[] = {INT_MIN, INT_MIN + 1, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 99, 100, 199, 200, 999, 1000, 1002, 1004, 1005, 70000, INT_MAX};
  for (unsigned i = 0; i < sizeof probes / sizeof *probes; ++i) printf("%d ", mixed(probes[i]));
  for (unsigned long long x = 0xfffffffd; x < 0x100000003; ++x) printf("%d ", wide(x));
  printf("%d %d %d\n", wide(1), wide(-1), wide(0x200000001));
  printf("%d %d %d %d\n", into_loop(6), into_loop(7), into_loop(8), interpret("1221210"));

  __auto_type zero = FIRST_ABOVE(10) - FIRST_ABOVE(15);
  typeof(zero) once = 4;
  printf("%d %d\n", zero ?: 9, once++ ?: 9);
  if (0 && once) never_defined();

  volatile int passes = 0;
  const int code = setjmp(escape);
  if (++passes < 3) leave(code + 10);
  printf("%d %d %d\n", once, passes, code);
  return 0;
}
