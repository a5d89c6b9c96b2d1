// SHA-1 of a random message, fed whole and in ragged pieces, after a published test vector.
#include "workload.h"

#define MESSAGE 100000

struct sha1 {
  uint32_t state[5];
  uint64_t length;
  unsigned char block[64];
};

static unsigned char message[MESSAGE];

static uint32_t rotate(uint32_t x, int count) { return x << count | x >> (32 - count); }

static void load_words(uint32_t* w, const unsigned char* p) {
  for (int t = 0; t < 16; t++, p += 4) {
    w[t] = (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
  }
}

static void extend_words(uint32_t* w) {
  for (int t = 16; t < 80; t++) w[t] = rotate(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
}

#define ROUND(f, k)                                     \
  do {                                                  \
    uint32_t sum = rotate(a, 5) + (f) + e + w[t] + (k); \
    e = d;                                              \
    d = c;                                              \
    c = rotate(b, 30);                                  \
    b = a;                                              \
    a = sum;                                            \
  } while (0)

static void run_rounds(uint32_t* state, const uint32_t* w) {
  uint32_t a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
  int t = 0;
  for (; t < 20; t++) ROUND((b & c) | (~b & d), 0x5a827999);
  for (; t < 40; t++) ROUND(b ^ c ^ d, 0x6ed9eba1);
  for (; t < 60; t++) ROUND((b & c) | (b & d) | (c & d), 0x8f1bbcdc);
  for (; t < 80; t++) ROUND(b ^ c ^ d, 0xca62c1d6);
  state[0] += a;
  state[1] += b;
  state[2] += c;
  state[3] += d;
  state[4] += e;
}

static void compress(uint32_t* state, const unsigned char* block) {
  uint32_t w[80];
  load_words(w, block);
  extend_words(w);
  run_rounds(state, w);
}

static void sha1_start(struct sha1* h) {
  h->state[0] = 0x67452301;
  h->state[1] = 0xefcdab89;
  h->state[2] = 0x98badcfe;
  h->state[3] = 0x10325476;
  h->state[4] = 0xc3d2e1f0;
  h->length = 0;
}

static void add_byte(struct sha1* h, int byte) {
  h->block[h->length++ % 64] = (unsigned char)byte;
  if (h->length % 64 == 0) compress(h->state, h->block);
}

static void sha1_add(struct sha1* h, const unsigned char* data, size_t size) {
  for (; size > 0 && h->length % 64 != 0; size--) add_byte(h, *data++);
  for (; size >= 64; size -= 64, data += 64) {
    compress(h->state, data);
    h->length += 64;
  }
  while (size-- > 0) add_byte(h, *data++);
}

static void sha1_finish(struct sha1* h) {
  uint64_t bits = h->length * 8;
  add_byte(h, 0x80);
  while (h->length % 64 != 56) add_byte(h, 0);
  for (int shift = 56; shift >= 0; shift -= 8) add_byte(h, (int)(bits >> shift & 255));
}

static void hash_in_pieces(struct sha1* h, const unsigned char* data, int size, int least) {
  sha1_start(h);
  while (size > 0) {
    int piece = least + random_below(500);
    if (piece > size) piece = size;
    sha1_add(h, data, (size_t)piece);
    data += piece;
    size -= piece;
  }
  sha1_finish(h);
}

static int same_digest(const uint32_t* a, const uint32_t* b) {
  for (int i = 0; i < 5; i++) {
    if (a[i] != b[i]) return 0;
  }
  return 1;
}

int main(int argc, char** argv) {
  static const uint32_t abc[5] = {0xa9993e36, 0x4706816a, 0xba3e2571, 0x7850c26c, 0x9cd0d89d};
  struct sha1 whole, pieces;
  choose_input(argc, argv);
  hash_in_pieces(&whole, (const unsigned char*)"abc", 3, 3);
  check(same_digest(whole.state, abc), "test vector");
  for (int i = 0; i < MESSAGE; i++) message[i] = (unsigned char)(next_random() >> 11);
  hash_in_pieces(&whole, message, MESSAGE, MESSAGE);
  hash_in_pieces(&pieces, message, MESSAGE, 1);
  check(same_digest(whole.state, pieces.state), "pieces");
  for (int i = 0; i < 5; i++) printf("%08x", (unsigned)whole.state[i]);
  printf("\n");
  return 0;
}
