// Makes noise, resizes a picture and compresses it, with three of Debian's stb libraries.
#include "../libraries/picture.h"

#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_RESIZE_IMPLEMENTATION
#define STB_PERLIN_IMPLEMENTATION
#include <stb/stb_dxt.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_perlin.h>

static unsigned char large[48][64][4], small[20][28][4];

static void add_noise(void) {
  for (int y = 0; y < 24; y++) {
    for (int x = 0; x < 32; x++) {
      const float u = x / 9.0f, v = y / 7.0f;
      float noise = stb_perlin_fbm_noise3(u, v, 0.5f, 2, 0.5f, 2) +
                    stb_perlin_ridge_noise3(u, v, 1.5f, 2, 0.5f, 1, 2) +
                    stb_perlin_turbulence_noise3(u, v, 2.5f, 2, 0.5f, 2) +
                    stb_perlin_noise3_wrap_nonpow2(u, v, 0.25f, 3, 5, 7, 1);
      for (int c = 0; c < 4; c++) large[y][x][c] = picture[y][x][c % 3] + (int)(20 * noise);
    }
  }
}

static uint32_t compress(void) {
  uint32_t checksum = 0;
  for (int block = 0; block < 96; block++) {
    unsigned char out[40];
    const unsigned char* pixels = (const unsigned char*)large + 128 * block;
    stb_compress_dxt_block(out, pixels, 1, STB_DXT_HIGHQUAL);
    stb_compress_bc4_block(out + 16, pixels);
    stb_compress_bc5_block(out + 24, pixels);
    checksum = mix(checksum, checksum_of(out, sizeof out));
  }
  return checksum;
}

int main(int argc, char** argv) {
  choose_input(argc, argv);
  paint();
  add_noise();
  check(stbir_resize_uint8_srgb(large[0][0], 64, 48, 0, small[0][0], 28, 20, 0, 4, 3, 0), "down");
  check(stbir_resize_uint8(small[0][0], 28, 20, 0, large[0][0], 64, 48, 0, 4), "up");
  for (stbir_filter filter = STBIR_FILTER_BOX; filter <= STBIR_FILTER_CUBICBSPLINE; filter++) {
    check(stbir_resize_uint8_generic(small[0][0], 28, 20, 0, large[8][0], 32, 24, 0, 4, 3, 0,
                                     STBIR_EDGE_REFLECT, filter, STBIR_COLORSPACE_LINEAR, NULL),
          "filtering");
  }
  printf("%08x\n", (unsigned)compress());
  return 0;
}
