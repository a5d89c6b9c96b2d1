/* The product of two matrices. Together with it they fill 600 KB, more than a Cortex-A9's caches. */
#ifndef SIZE
#define SIZE 160
#endif
#include "kernel.h"

static double a[SIZE][SIZE], b[SIZE][SIZE], c[SIZE][SIZE];

void mxm(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
}

int main(int argc, char **argv) {
  int n = side(argc, argv);
  unsigned hash = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      a[i][j] = (i + 2 * j + 1) * 0.1;
      b[i][j] = (3 * i - j + 1) * 0.3;
    }
  mxm(n);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) hash = mix(hash, c[i][j]);
  printf("%08x\n", hash);
  return 0;
}
