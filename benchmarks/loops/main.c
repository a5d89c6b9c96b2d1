// Calls the loop functions, each of which has a file of its own so that gcc can be timed on it.
#include <stdio.h>

int best_run(const int* values, int count, int* end);
int binary_search(const int* keys, int count, int key);
int count_words(const char* text);
unsigned crc32(const char* data, int size);
void insertion_sort(int* keys, int count);
void multiply(int* product, const int* a, const int* b, int n);

int main(void) {
  static const char text[] = "the order of  phases\nmatters";
  int values[25], product[25], end = 0, found = 0;
  for (int i = 0; i < 25; i++) values[i] = i * 37 % 41 - 20;
  multiply(product, values, values, 5);
  int best = best_run(product, 25, &end);
  insertion_sort(values, 25);
  for (int key = -20; key < 20; key++) found += binary_search(values, 25, key);
  printf("%d %d %d %d %x\n", best, end, found, count_words(text), crc32(text, sizeof text));
  return 0;
}
