// Counts the set bits of random words in seven ways, which must agree.
#include "workload.h"

#define WORDS 18000

static uint32_t words[WORDS];
static unsigned char byte_bits[256];

static void fill_table(void) {
  for (int i = 1; i < 256; i++) byte_bits[i] = (unsigned char)((i & 1) + byte_bits[i / 2]);
}

// Thins out some words and fills in others, so that the loops' trip counts vary.
static void fill_words(void) {
  for (int i = 0; i < WORDS; i++) {
    uint32_t word = next_random();
    if (i % 4 == 1) word &= next_random();
    if (i % 4 == 2) word |= next_random();
    words[i] = word >> random_below(8);
  }
}

static int count_by_shifting(uint32_t x) {
  int count = 0;
  for (; x != 0; x >>= 1) count += x & 1;
  return count;
}

static int count_by_clearing(uint32_t x) {
  int count = 0;
  while (x) {
    x &= x - 1;
    count++;
  }
  return count;
}

static int count_in_parallel(uint32_t x) {
  x = (x & 0x55555555) + (x >> 1 & 0x55555555);
  x = (x & 0x33333333) + (x >> 2 & 0x33333333);
  x = (x & 0x0f0f0f0f) + (x >> 4 & 0x0f0f0f0f);
  x = (x & 0x00ff00ff) + (x >> 8 & 0x00ff00ff);
  return (int)((x & 0xffff) + (x >> 16));
}

static int count_by_multiplying(uint32_t x) {
  x -= x >> 1 & 0x55555555;
  x = (x & 0x33333333) + (x >> 2 & 0x33333333);
  x = (x + (x >> 4)) & 0x0f0f0f0f;
  return (int)(x * 0x01010101 >> 24);
}

static int count_by_remainder(uint32_t x) {
  uint32_t triples = x - (x >> 1 & 033333333333) - (x >> 2 & 011111111111);
  return (int)(((triples + (triples >> 3)) & 030707070707) % 63);
}

static int count_by_bytes(uint32_t x) {
  return byte_bits[x & 255] + byte_bits[x >> 8 & 255] + byte_bits[x >> 16 & 255] +
         byte_bits[x >> 24];
}

static int count_recursively(uint32_t x) {
  if (x == 0) return 0;
  return byte_bits[x & 15] + count_recursively(x >> 4);
}

static long total_bits(int (*count)(uint32_t), const uint32_t* data, int length) {
  long total = 0;
  for (int i = 0; i < length; i++) total += count(data[i]);
  return total;
}

// The longest run of set bits in any one word.
static int longest_run(const uint32_t* data, int length) {
  int longest = 0;
  for (int i = 0; i < length; i++) {
    int run = 0;
    for (uint32_t x = data[i]; x; x &= x << 1) run++;
    if (run > longest) longest = run;
  }
  return longest;
}

static const struct {
  const char* name;
  int (*count)(uint32_t);
} methods[] = {
    {"shifting", count_by_shifting},   {"clearing", count_by_clearing},
    {"parallel", count_in_parallel},   {"multiplying", count_by_multiplying},
    {"remainder", count_by_remainder}, {"bytes", count_by_bytes},
    {"recursive", count_recursively},
};

int main(int argc, char** argv) {
  choose_input(argc, argv);
  fill_table();
  fill_words();
  long expected = total_bits(count_by_bytes, words, WORDS);
  for (unsigned m = 0; m < sizeof methods / sizeof methods[0]; m++) {
    check(total_bits(methods[m].count, words, WORDS) == expected, methods[m].name);
  }
  printf("%ld bits, longest run %d\n", expected, longest_run(words, WORDS));
  return 0;
}
