// Counts the occurrences of patterns in a text by five algorithms, which must agree: naive,
// Knuth-Morris-Pratt, Horspool, Rabin-Karp and shift-and.
#include "workload.h"

#define TEXT 16000
#define PATTERNS 12
#define LONGEST 24

static char text[TEXT + 1];

static void write_text(void) {
  static const char letters[] = "eeeetttaaooiinnsshrdlu    ";
  for (int i = 0; i < TEXT; i++) {
    // Repeated phrases give long patterns more than one occurrence.
    if (i >= 1000 && i % 200 < 40) {
      text[i] = text[i - 1000];
    } else {
      text[i] = letters[random_below(sizeof letters - 1)];
    }
  }
}

static int matches(const char* at, const char* pattern, int length) {
  for (int i = 0; i < length; i++) {
    if (at[i] != pattern[i]) return 0;
  }
  return 1;
}

static int search_naively(const char* pattern, int length) {
  int found = 0;
  for (const char* at = text; at + length <= text + TEXT; at++) {
    found += matches(at, pattern, length);
  }
  return found;
}

static void find_borders(const char* pattern, int length, int* border) {
  int k = border[0] = -1;
  for (int i = 0; i < length; i++) {
    while (k >= 0 && pattern[k] != pattern[i]) k = border[k];
    border[i + 1] = ++k;
  }
}

static int search_kmp(const char* pattern, int length) {
  int border[LONGEST + 1], found = 0, k = 0;
  find_borders(pattern, length, border);
  for (const char* at = text; *at; at++) {
    while (k >= 0 && pattern[k] != *at) k = border[k];
    if (++k == length) {
      found++;
      k = border[k];
    }
  }
  return found;
}

static void find_skips(const char* pattern, int length, unsigned char* skip) {
  for (int c = 0; c < 256; c++) skip[c] = (unsigned char)length;
  for (int i = 0; i < length - 1; i++) {
    skip[(unsigned char)pattern[i]] = (unsigned char)(length - 1 - i);
  }
}

static int search_horspool(const char* pattern, int length) {
  unsigned char skip[256];
  int found = 0;
  find_skips(pattern, length, skip);
  for (int end = length - 1; end < TEXT; end += skip[(unsigned char)text[end]]) {
    if (text[end] == pattern[length - 1])
      found += matches(text + end - length + 1, pattern, length);
  }
  return found;
}

static uint32_t hash_of(const char* s, int length) {
  uint32_t hash = 0;
  while (length--) hash = hash * 31 + (unsigned char)*s++;
  return hash;
}

static int search_rabin_karp(const char* pattern, int length) {
  uint32_t wanted = hash_of(pattern, length), hash = hash_of(text, length), weight = 1;
  int found = 0;
  for (int i = 0; i < length; i++) weight *= 31;
  for (int i = 0; i + length <= TEXT; i++) {
    if (hash == wanted) found += matches(text + i, pattern, length);
    hash = hash * 31 + (unsigned char)text[i + length] - weight * (unsigned char)text[i];
  }
  return found;
}

static int search_shift_and(const char* pattern, int length) {
  uint32_t masks[128] = {0}, state = 0;
  int found = 0;
  for (int i = 0; i < length; i++) masks[pattern[i] & 127] |= 1u << i;
  for (int i = 0; i < TEXT; i++) {
    state = (state << 1 | 1) & masks[text[i] & 127];
    if (state >> (length - 1) & 1) found++;
  }
  return found;
}

static int count_occurrences(const char* pattern, int length) {
  int found = search_naively(pattern, length);
  check(found > 0, "naive search");
  check(search_kmp(pattern, length) == found, "Knuth-Morris-Pratt");
  check(search_horspool(pattern, length) == found, "Horspool");
  check(search_rabin_karp(pattern, length) == found, "Rabin-Karp");
  check(search_shift_and(pattern, length) == found, "shift-and");
  return found;
}

int main(int argc, char** argv) {
  uint32_t checksum = 0;
  int total = 0;
  choose_input(argc, argv);
  write_text();
  for (int i = 0; i < PATTERNS; i++) {
    int found = count_occurrences(text + random_below(TEXT - LONGEST), 2 + 2 * i);
    total += found;
    checksum = mix(checksum, (uint32_t)found);
  }
  printf("%d occurrences, counts %08x\n", total, (unsigned)checksum);
  return 0;
}
