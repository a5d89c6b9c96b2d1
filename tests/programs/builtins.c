// Bit counting, classification of floating-point numbers, and the compile-time builtins.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#if !__has_builtin(__builtin_bswap64) || __has_builtin(__builtin_no_such_thing) || !__has_attribute(__packed__)
#error the feature tests give wrong answers
#endif

#define BITS(x)                                                                                   \
  printf("%d %d %d %d %d %d | %d %d %d %d %d %d | %x %x %llx\n", __builtin_clz((x) | 1),         \
         __builtin_ctz((x) | 1u << 31), __builtin_popcount(x), __builtin_parity(x), __builtin_ffs(x), \
         __builtin_clrsb(x), __builtin_clzll((x) | 1), __builtin_ctzll((x) | 1ull << 63),         \
         __builtin_popcountll(x), __builtin_parityll(x), __builtin_ffsll(x), __builtin_clrsbll(x), \
         __builtin_bswap16(x), __builtin_bswap32(x), (unsigned long long)__builtin_bswap64(x))

#define CLASSES(x)                                                                              \
  printf("%d%d%d%d%d%d%d %g %g\n", !!__builtin_isnan(x), !!__builtin_isinf(x), __builtin_isfinite(x), \
         __builtin_isnormal(x), !!signbit(x), __builtin_fpclassify(0, 1, 2, 3, 4, x), isless(x, 0) + 2 * isunordered(x, 1), \
         (double)__builtin_fabsl(x), __builtin_copysign(2, x))

static const int folded = __builtin_popcount(0xf0) + __builtin_strlen("four");
static char sized[__builtin_constant_p(1 + 2) + __builtin_types_compatible_p(const int, int)];

int main(void) {
  static volatile unsigned long long words[] = {0, 1, 0x80, 0xfff00000, 0x500000000, 0x0123456789abcdef, -1};
  for (int i = 0; i < 7; ++i) BITS(words[i]);
  BITS(0x500000080ull);

  static volatile double reals[] = {0.0, -0.0, -1.5, 1e-310, 1e300, INFINITY, -INFINITY, NAN};
  for (int i = 0; i < 8; ++i) {
    CLASSES(reals[i]);
    CLASSES((float)reals[i]);
  }
  printf("%d %d %d %lld\n", folded, (int)sizeof sized, abs((int)words[6]), llabs(words[6]));

  int effects = 0;
  if (__builtin_expect(++effects, 0)) __builtin_prefetch(&effects, 0, 1);
  printf("%d %d\n", effects, __builtin_choose_expr(1, 5, (void)0));
  printf("%s\n", _Generic(1.0f + 1, float: "float", double: "double", default: "other"));
  return 0;
}
