/* The forward cosine transform of each 8 by 8 block of a picture: along the rows, then down the
   columns, in double precision. */
#ifndef SIZE
#define SIZE 192
#endif
#include "kernel.h"

static short picture[SIZE][SIZE], coefficients[SIZE][SIZE];
static double basis[8][8], across[8][8];

void fdct(int top, int left) {
  for (int y = 0; y < 8; y++)
    for (int u = 0; u < 8; u++) {
      double sum = 0;
      for (int x = 0; x < 8; x++) sum += basis[u][x] * picture[top + y][left + x];
      across[y][u] = sum;
    }
  for (int v = 0; v < 8; v++)
    for (int u = 0; u < 8; u++) {
      double sum = 0;
      for (int y = 0; y < 8; y++) sum += basis[v][y] * across[y][u];
      coefficients[top + v][left + u] = (int)(sum + 4096.5) - 4096;
    }
}

int main(int argc, char **argv) {
  int n = side(argc, argv);
  unsigned hash = 0;
  double cosine[32] = {1, 0.98078528040323044}; /* Of multiples of pi / 16. */
  for (int k = 2; k < 32; k++) cosine[k] = 2 * cosine[1] * cosine[k - 1] - cosine[k - 2];
  for (int u = 0; u < 8; u++)
    for (int x = 0; x < 8; x++) basis[u][x] = cosine[u == 0 ? 4 : (2 * x + 1) * u % 32] / 2;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) picture[y][x] = (x * y + 5 * x) % 256 - 128;
  for (int top = 0; top + 8 <= n; top += 8)
    for (int left = 0; left + 8 <= n; left += 8) fdct(top, left);
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) hash = hash * 33 + coefficients[y][x];
  printf("%08x\n", hash);
  return 0;
}
