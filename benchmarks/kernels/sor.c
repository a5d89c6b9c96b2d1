/* Successive over-relaxation of a five-point stencil, in place. */
#ifndef SIZE
#define SIZE 128
#endif
#include "kernel.h"

enum { SWEEPS = 16 };

static double u[SIZE][SIZE];

void sor(int n, double omega) {
  double share = omega / 4, kept = 1 - omega;
  for (int sweep = 0; sweep < SWEEPS; sweep++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[i][j] = share * (u[i - 1][j] + u[i + 1][j] + u[i][j - 1] + u[i][j + 1]) + kept * u[i][j];
}

int main(int argc, char **argv) {
  int n = side(argc, argv);
  unsigned hash = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) u[i][j] = (i * j % 32 + 1) * 0.1;
  sor(n, 1.25);
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) hash = mix(hash, u[i][j]);
  printf("%08x\n", hash);
  return 0;
}
