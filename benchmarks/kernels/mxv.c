/* Products of a matrix and a vector, each result being the next vector. */
#ifndef SIZE
#define SIZE 300
#endif
#include "kernel.h"

enum { ROUNDS = 8 };

static double a[SIZE][SIZE], x[SIZE], y[SIZE];

void mxv(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) y[i] += a[i][j] * x[j];
}

int main(int argc, char **argv) {
  int n = side(argc, argv);
  unsigned hash = 0;
  for (int i = 0; i < n; i++) {
    x[i] = i * 0.7 + 1;
    for (int j = 0; j < n; j++) a[i][j] = (2 * i - j) * 0.001;
  }
  for (int round = 0; round < ROUNDS; round++) {
    mxv(n);
    for (int i = 0; i < n; i++) {
      hash = mix(hash, y[i]);
      x[i] = y[i];
      y[i] = 0;
    }
  }
  printf("%08x\n", hash);
  return 0;
}
