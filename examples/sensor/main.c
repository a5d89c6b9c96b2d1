/* Filters some frames of a noisy signal, and prints a checksum of the result. */
#include <stdio.h>
#include <stdlib.h>

#include "filters.h"

enum { FRAME = 256 };

int main(int argc, char** argv) {
  int frames = argc > 1 ? atoi(argv[1]) : 4;
  unsigned noise = 1, total = 0;
  short samples[FRAME];
  for (int frame = 0; frame < frames; frame++) {
    for (int i = 0; i < FRAME; i++) {
      noise = noise * 1103515245 + 12345;
      samples[i] = 4 * i + (noise >> 24);
    }
    remove_spikes(samples, FRAME);
    total += checksum((const unsigned char*)samples, sizeof samples);
  }
  printf("%d frames, checksum %u\n", frames, total);
  return 0;
}
