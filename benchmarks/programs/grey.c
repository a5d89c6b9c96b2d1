// Turns a colour picture to grey, equalizes and smooths it, and dithers it to black and white.
#include "workload.h"

#define WIDTH 320
#define HEIGHT 240
#define PIXELS (WIDTH * HEIGHT)

struct colour {
  unsigned char red, green, blue;
};

static struct colour picture[PIXELS];
static unsigned char grey[PIXELS], smooth[PIXELS], bitmap[PIXELS / 8];
static unsigned histogram[256];
static unsigned char curve[256];

static void paint_row(struct colour* row, int y, int tint) {
  for (int x = 0; x < WIDTH; x++) {
    uint32_t noise = next_random();
    row[x].red = (unsigned char)(x / 2 + (noise & 31));
    row[x].green = (unsigned char)(((x ^ y) & 64) + tint + (noise >> 8 & 15));
    row[x].blue = (unsigned char)(y + (noise >> 16 & 7));
  }
}

// The weights are those of ITU-R BT.601, in 256ths.
static void to_grey(const struct colour* in, unsigned char* out, int count) {
  while (count-- > 0) {
    *out++ = (unsigned char)((77 * in->red + 150 * in->green + 29 * in->blue + 128) >> 8);
    in++;
  }
}

static void count_levels(const unsigned char* pixels, int count) {
  for (int level = 0; level < 256; level++) histogram[level] = 0;
  for (int i = 0; i < count; i++) histogram[pixels[i]]++;
}

static void equalize(unsigned char* pixels, int count) {
  unsigned below = 0;
  for (int level = 0; level < 256; level++) {
    below += histogram[level];
    curve[level] = (unsigned char)(below * 255 / PIXELS);
  }
  for (int i = 0; i < count; i++) pixels[i] = curve[pixels[i]];
}

static void blur_row(const unsigned char* above, const unsigned char* row,
                     const unsigned char* below, unsigned char* out) {
  out[0] = row[0];
  out[WIDTH - 1] = row[WIDTH - 1];
  for (int x = 1; x < WIDTH - 1; x++) {
    out[x] = (unsigned char)((above[x] + below[x] + row[x - 1] + row[x + 1] + 4 * row[x] + 4) / 8);
  }
}

static void blur(void) {
  for (int y = 0; y < HEIGHT; y++) {
    const unsigned char* row = grey + y * WIDTH;
    blur_row(y > 0 ? row - WIDTH : row, row, y < HEIGHT - 1 ? row + WIDTH : row,
             smooth + y * WIDTH);
  }
}

// Floyd-Steinberg error diffusion. The rows of errors have a spare entry at each end.
static void dither_row(const unsigned char* row, short* errors, short* next, unsigned char* out) {
  next[0] = next[1] = 0;
  for (int x = 0; x < WIDTH; x++) {
    int error = row[x] + errors[x + 1] / 16;
    if (error > 127) {
      out[x >> 3] |= (unsigned char)(128 >> (x & 7));
      error -= 255;
    }
    errors[x + 2] += 7 * error;
    next[x] += 3 * error;
    next[x + 1] += 5 * error;
    next[x + 2] = (short)error;
  }
}

static void dither(void) {
  static short errors[2][WIDTH + 2];
  for (int y = 0; y < HEIGHT; y++) {
    dither_row(smooth + y * WIDTH, errors[y & 1], errors[~y & 1], bitmap + y * (WIDTH / 8));
  }
}

static int brightness(void) {
  unsigned total = 0;
  for (unsigned level = 0; level < 256; level++) total += level * histogram[level];
  return (int)(total / 255);
}

static int white_pixels(void) {
  int count = 0;
  for (int i = 0; i < PIXELS / 8; i++) {
    for (int byte = bitmap[i]; byte; byte &= byte - 1) count++;
  }
  return count;
}

int main(int argc, char** argv) {
  uint32_t checksum = 0;
  choose_input(argc, argv);
  int tint = random_below(128);
  for (int y = 0; y < HEIGHT; y++) paint_row(picture + y * WIDTH, y, tint);
  to_grey(picture, grey, PIXELS);
  count_levels(grey, PIXELS);
  equalize(grey, PIXELS);
  blur();
  dither();
  count_levels(smooth, PIXELS);
  int white = white_pixels();
  check(abs(white - brightness()) < PIXELS / 100, "dithering keeps the brightness");
  for (int i = 0; i < PIXELS / 8; i++) checksum = mix(checksum, bitmap[i]);
  printf("%d white pixels, bitmap %08x\n", white, (unsigned)checksum);
  return 0;
}
