// 64-bit division by constants, against the same divisors where the compiler cannot see them.
#include <stdint.h>
#include <stdio.h>

static int agree;

#define CHECK(T, d)                                                     \
  do {                                                                  \
    const volatile T hidden = d;                                        \
    const T near = (T)(n / hidden * hidden);                            \
    agree += (T)n / (d) == (T)n / hidden && (T)n % (d) == (T)n % hidden; \
    agree += near / (d) == near / hidden && near % (d) == near % hidden; \
  } while (0)

static void check(uint64_t n) {
  CHECK(uint64_t, 3);
  CHECK(uint64_t, 7);
  CHECK(uint64_t, 10);
  CHECK(uint64_t, 0xffffffff);
  CHECK(uint64_t, 0x100000001);
  CHECK(uint64_t, INT64_MAX);
  CHECK(uint64_t, UINT64_MAX - 4);
  CHECK(int64_t, 3);
  CHECK(int64_t, 1000000007);
  CHECK(int64_t, 0x80000001);
  CHECK(int64_t, INT64_MAX);
  CHECK(int64_t, -10);
  agree += (int64_t)(int32_t)n / 10 == (int32_t)n / 10;
}

int main(void) {
  uint64_t random = 1;
  for (int bit = 0; bit < 64; bit++) {
    const uint64_t power = (uint64_t)1 << bit;
    random = random * 6364136223846793005u + 1442695040888963407u;
    const uint64_t numbers[] = {power, power - 1, -power, ~power, random, random >> bit};
    for (int i = 0; i < 6; i++) check(numbers[i]);
  }
  printf("%d agree\n", agree);
  return 0;
}
