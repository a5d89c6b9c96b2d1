// JPEG-style coding of a grey picture: 8 by 8 cosine transforms, quantization, zigzag runs and
// variable-length codes, then the way back.
#include "workload.h"

#define WIDTH 192
#define HEIGHT 128

struct bits {
  unsigned char* at;
  uint32_t buffer;
  int count;
};

static unsigned char picture[HEIGHT][WIDTH], decoded[HEIGHT][WIDTH];
static unsigned char stream[WIDTH * HEIGHT * 2];
static unsigned char zigzag[64];
static int forward_basis[64], inverse_basis[64], quantum[64];

// 2048 cos(n pi / 16).
static int cosine(int n) {
  static const short quarter[9] = {2048, 2009, 1892, 1703, 1448, 1138, 784, 400, 0};
  n %= 32;
  if (n > 16) n = 32 - n;
  return n > 8 ? -quarter[16 - n] : quarter[n];
}

static void make_tables(void) {
  for (int i = 0; i < 64; i++) {
    int u = i / 8, x = i % 8;
    forward_basis[i] = inverse_basis[x * 8 + u] = cosine(u ? (2 * x + 1) * u : 4);
    quantum[i] = 6 + 3 * (u + x);
  }
}

static void make_zigzag(void) {
  int n = 0;
  for (int sum = 0; sum < 15; sum++) {
    for (int i = sum < 8 ? 0 : sum - 7; i <= sum && i < 8; i++) {
      zigzag[n++] = (unsigned char)(sum & 1 ? i * 8 + sum - i : (sum - i) * 8 + i);
    }
  }
}

static void paint_row(unsigned char* row, int y, int centre) {
  for (int x = 0; x < WIDTH; x++) {
    int rings = ((x - centre) * (x - centre) + y * y) >> 6 & 127;
    row[x] = (unsigned char)(rings + (x + y) / 4 + random_below(16));
  }
}

// Transforms each row and stores it as a column, so that two passes make the whole transform.
static void transform_rows(const int* in, int* out, const int* basis) {
  for (int row = 0; row < 8; row++) {
    for (int u = 0; u < 8; u++) {
      int sum = 2048;
      for (int x = 0; x < 8; x++) sum += in[row * 8 + x] * basis[u * 8 + x];
      out[u * 8 + row] = sum >> 12;
    }
  }
}

static void transform(int* block, const int* basis) {
  int turned[64];
  transform_rows(block, turned, basis);
  transform_rows(turned, block, basis);
}

static void put_bits(struct bits* out, uint32_t value, int count) {
  out->buffer = out->buffer << count | value;
  for (out->count += count; out->count >= 8; out->count -= 8) {
    *out->at++ = (unsigned char)(out->buffer >> (out->count - 8));
  }
}

static int get_bits(struct bits* in, int count) {
  for (; in->count < count; in->count += 8) in->buffer = in->buffer << 8 | *in->at++;
  in->count -= count;
  return (int)(in->buffer >> in->count & ((1u << count) - 1));
}

// An exponential Golomb code.
static void put_number(struct bits* out, int number) {
  int length = 0;
  for (int rest = ++number; rest > 1; rest >>= 1) length++;
  put_bits(out, 0, length);
  put_bits(out, (uint32_t)number, length + 1);
}

static int get_number(struct bits* in) {
  int length = 0;
  while (get_bits(in, 1) == 0) length++;
  return (1 << length) + get_bits(in, length) - 1;
}

static int quantize(int value, int step) {
  int size = value < 0 ? -value : value;
  size = size + step / 2 < step ? 0 : (size + step / 2) / step;
  return value < 0 ? -size : size;
}

// Each coefficient follows the length of the run that it ends; a length of 0 ends the block.
static void write_block(struct bits* out, const int* block) {
  int run = 1;
  for (int i = 0; i < 64; i++, run++) {
    int level = quantize(block[zigzag[i]], quantum[zigzag[i]]);
    if (level == 0) continue;
    put_number(out, run);
    put_number(out, level > 0 ? 2 * level - 2 : -2 * level - 1);
    run = 0;
  }
  put_number(out, 0);
}

static void read_block(struct bits* in, int* block) {
  for (int i = 0; i < 64; i++) block[i] = 0;
  for (int at = -1, run; (run = get_number(in)) != 0;) {
    int code = get_number(in);
    at += run;
    block[zigzag[at]] = (code & 1 ? -(code + 1) / 2 : code / 2 + 1) * quantum[zigzag[at]];
  }
}

static void load_block(int* block, int top, int left) {
  for (int y = 0; y < 8; y++) {
    for (int x = 0; x < 8; x++) *block++ = picture[top + y][left + x] - 128;
  }
}

static void store_block(const int* block, int top, int left) {
  for (int y = 0; y < 8; y++) {
    for (int x = 0; x < 8; x++) {
      int value = *block++ + 128;
      decoded[top + y][left + x] = (unsigned char)(value < 0 ? 0 : value > 255 ? 255 : value);
    }
  }
}

static int compress(void) {
  struct bits out = {stream, 0, 0};
  int block[64];
  for (int top = 0; top < HEIGHT; top += 8) {
    for (int left = 0; left < WIDTH; left += 8) {
      load_block(block, top, left);
      transform(block, forward_basis);
      write_block(&out, block);
    }
  }
  put_bits(&out, 0, 7);
  return (int)(out.at - stream);
}

static void expand(void) {
  struct bits in = {stream, 0, 0};
  int block[64];
  for (int top = 0; top < HEIGHT; top += 8) {
    for (int left = 0; left < WIDTH; left += 8) {
      read_block(&in, block);
      transform(block, inverse_basis);
      store_block(block, top, left);
    }
  }
}

static int total_error(void) {
  int total = 0;
  for (int y = 0; y < HEIGHT; y++) {
    for (int x = 0; x < WIDTH; x++) total += abs(picture[y][x] - decoded[y][x]);
  }
  return total;
}

int main(int argc, char** argv) {
  choose_input(argc, argv);
  make_tables();
  make_zigzag();
  int centre = random_below(WIDTH);
  for (int y = 0; y < HEIGHT; y++) paint_row(picture[y], y, centre);
  int size = compress();
  expand();
  int error = total_error();
  check(error < 8 * WIDTH * HEIGHT, "distortion");
  printf("%d bytes, error %d\n", size, error);
  return 0;
}
