// Every 64-bit operation on boundary values, with variable, extended and constant operands.
#include <stdio.h>

typedef long long s64;
typedef unsigned long long u64;

static const u64 values[] = {0, 1, 2, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000, 0x123456789abcdef0,
                             0x7fffffffffffffff, 0x8000000000000000, 0xffffffff00000000, 0xffffffff80000000, -7ull, -1ull};
enum { kCount = sizeof values / sizeof *values };

static u64 sum;
static void mix(u64 v) { sum = (sum ^ v) * 0x100000001b3 + (sum >> 29); }
static void report(const char *name) {
  printf("%s %016llx\n", name, sum);
  sum = 0;
}

#define ORDER(a, b) ((a < b) | (a <= b) << 1 | (a > b) << 2 | (a >= b) << 3 | (a == b) << 4 | (a != b) << 5)
#define WRAPPING(a, b) (mix(a + b), mix(a - b), mix(b - a), mix(a * b), mix((a & b) + (a | b) * 3 + (a ^ b) * 5))

static void pairs(u64 a, u64 b) {
  WRAPPING(a, b);
  WRAPPING(a, (unsigned)b);
  WRAPPING((u64)(int)a, (int)b);
  WRAPPING((u64)(unsigned)a, (unsigned)b);
  mix(ORDER(a, b) + 64 * ORDER((s64)a, (s64)b));
  mix(ORDER((u64)(int)a, (u64)(int)b) + 64 * ORDER((s64)(unsigned)a, (s64)(unsigned)b));
  if (b != 0) mix(a / b), mix(a % b);
  if (b != 0 && b != -1ull) mix((s64)a / (s64)b), mix((s64)a % (s64)b);
}

static void constants(u64 a) {
  WRAPPING(a, 1);
  WRAPPING(a, 0x100000000);
  WRAPPING(a, -0x123456789);
  mix(ORDER((s64)a, 0) + 64 * ORDER((s64)a, -1));
  mix(ORDER(a, 0xffffffff) + 64 * ORDER(a, 0x100000000));
  mix(a / 16), mix(a % 16), mix(a / 0x400000000), mix(a / 10);
  mix((s64)a / 16), mix((s64)a % 16), mix((s64)a / 0x400000000), mix((s64)a % 0x400000000), mix((s64)a / 1);
  mix(-a), mix(~a), mix(!a), mix((_Bool)a), mix((short)a);
}

#define SHIFTS(a, n) (mix(a << n), mix(a >> n), mix((s64)a >> n), mix((u64)(unsigned)a << n))

int main(void) {
  for (int i = 0; i < kCount * kCount; ++i) pairs(values[i / kCount], values[i % kCount]);
  report("pairs");
  for (int i = 0; i < kCount; ++i) constants(values[i]);
  report("constants");
  for (int i = 0; i < kCount; ++i) {
    const u64 a = values[i];
    for (int n = 0; n < 64; ++n) SHIFTS(a, n);
    SHIFTS(a, 0), SHIFTS(a, 1), SHIFTS(a, 31), SHIFTS(a, 32), SHIFTS(a, 33), SHIFTS(a, 63);
  }
  report("shifts");
  for (int i = 0; i < kCount; ++i) {
    const u64 a = values[i];
    mix((u64)((double)a / 4)), mix((s64)((float)(s64)a / 4)), mix((s64)(double)(s64)(int)a), mix((u64)(double)(u64)(unsigned)a);
  }
  report("conversions");
  return 0;
}
