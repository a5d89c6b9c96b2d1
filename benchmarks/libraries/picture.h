// A synthetic photograph, and a file in memory, for the drivers of the image libraries.
#ifndef PICTURE_H
#define PICTURE_H

#include <string.h>

#include "../programs/workload.h"

#define WIDTH 96
#define HEIGHT 64

static unsigned char picture[HEIGHT][WIDTH][3];

static struct {
  unsigned char bytes[WIDTH * HEIGHT * 8];
  int size;
} file;

static void paint(void) {
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) {
      picture[y][x][0] = (unsigned char)(2 * x + (y > 40 ? random_below(24) : 0));
      picture[y][x][1] = (unsigned char)(((x / 12 + y / 12) & 1) * 90 + 2 * y);
      picture[y][x][2] = (unsigned char)((x * x + y * y) / 64 + (x > 60 ? random_below(8) : 0));
    }
  }
}

static void write_to_file(void* context, void* data, int size) {
  (void)context;
  check(file.size + size <= (int)sizeof file.bytes, "room for the file");
  memcpy(file.bytes + file.size, data, (size_t)size);
  file.size += size;
}

static uint32_t checksum_of(const unsigned char* bytes, int size) {
  uint32_t checksum = 0;
  for (int i = 0; i < size; i++) checksum = mix(checksum, bytes[i]);
  return checksum;
}

#endif
