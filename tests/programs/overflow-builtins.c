// The overflow checks, for operands and results of mixed widths and signedness.
#include <stdio.h>

typedef long long s64;
typedef unsigned long long u64;

static const u64 values[] = {0, 1, 3, 127, 128, 0x10000, 0x7fffffff, 0x80000000, 0xffffffff, 0x100000000,
                             0x7fffffffffffffff, 0x8000000000000000, -0x80000000ll, -0x100000000ll, -2, -1};

#define CHECK(A, B, R)                                                  \
  static void check_##A##_##B##_##R(void) {                             \
    unsigned sum = 0;                                                   \
    for (int i = 0; i < 256; ++i) {                                     \
      A a = values[i / 16];                                             \
      B b = values[i % 16];                                             \
      R r[3];                                                           \
      sum = sum * 7 + __builtin_add_overflow(a, b, &r[0]);              \
      sum = sum * 7 + __builtin_sub_overflow(a, b, &r[1]);              \
      sum = sum * 7 + __builtin_mul_overflow(a, b, &r[2]);              \
      for (int k = 0; k < 3; ++k) sum = sum * 3 + r[k] + ((u64)r[k] >> 32); \
    }                                                                   \
    printf(#A " " #B " " #R " %08x\n", sum);                            \
  }
#define ALL(X)                                                                              \
  X(int, int, int) X(unsigned, unsigned, unsigned) X(s64, s64, s64) X(u64, u64, u64)        \
  X(int, unsigned, short) X(unsigned, unsigned, s64) X(int, int, u64) X(s64, u64, s64)      \
  X(u64, int, unsigned) X(s64, s64, u64)
#define CALL(A, B, R) check_##A##_##B##_##R();

ALL(CHECK)

int main(void) {
  ALL(CALL)
  int i;
  u64 u;
  printf("%d", __builtin_sadd_overflow(0x7fffffff, 1, &i));
  printf(" %d\n", __builtin_umulll_overflow(1ull << 32, 1ull << 31, &u));
  printf("%d %llx\n", i, u);
  return 0;
}
