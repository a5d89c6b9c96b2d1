/* Motion-compensated reconstruction: a frame is the one before, moved by whole and half pixels,
   plus a residual. */
#ifndef SIZE
#define SIZE 256
#endif
#include "kernel.h"

enum { MARGIN = 8, FRAMES = 6 };

static unsigned char reference[SIZE + MARGIN][SIZE + MARGIN], frame[SIZE][SIZE];
static signed char residual[SIZE][SIZE];

void reco(int n, int down, int right) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      int above = reference[y + down][x + right] + reference[y + down][x + right + 1];
      int below = reference[y + down + 1][x + right] + reference[y + down + 1][x + right + 1];
      int value = ((above + below + 2) >> 2) + residual[y][x];
      frame[y][x] = value < 0 ? 0 : value > 255 ? 255 : value;
    }
}

int main(int argc, char **argv) {
  int n = side(argc, argv);
  unsigned hash = 0;
  for (int y = 0; y < n + MARGIN; y++)
    for (int x = 0; x < n + MARGIN; x++) reference[y][x] = x * y + 3 * x;
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) residual[y][x] = (x ^ 5 * y) % 32 - 16;
  for (int count = 0; count < FRAMES; count++) {
    reco(n, count, FRAMES - count);
    for (int y = 0; y < n; y++) hash = hash * 33 + frame[y][(y + count) % n];
  }
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) hash = hash * 33 + frame[y][x];
  printf("%08x\n", hash);
  return 0;
}
