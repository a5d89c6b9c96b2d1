// A cipher built like Blowfish (sixteen Feistel rounds, key-dependent S-boxes), with random
// initial tables in place of the digits of pi, in two chaining modes.
#include "workload.h"

#define ROUNDS 16
#define TEXT 48000

struct key {
  uint32_t p[ROUNDS + 2];
  uint32_t s[4][256];
};

static struct key key;
static unsigned char plain[TEXT], text[TEXT];

static uint32_t feistel(const struct key* k, uint32_t x) {
  return ((k->s[0][x >> 24] + k->s[1][x >> 16 & 255]) ^ k->s[2][x >> 8 & 255]) + k->s[3][x & 255];
}

static void encrypt_block(const struct key* k, uint32_t* block) {
  uint32_t left = block[0], right = block[1];
  for (int i = 0; i < ROUNDS; i += 2) {
    left ^= k->p[i];
    right ^= feistel(k, left) ^ k->p[i + 1];
    left ^= feistel(k, right);
  }
  block[0] = right ^ k->p[ROUNDS + 1];
  block[1] = left ^ k->p[ROUNDS];
}

static void decrypt_block(const struct key* k, uint32_t* block) {
  uint32_t left = block[0], right = block[1];
  for (int i = ROUNDS + 1; i > 1; i -= 2) {
    left ^= k->p[i];
    right ^= feistel(k, left) ^ k->p[i - 1];
    left ^= feistel(k, right);
  }
  block[0] = right ^ k->p[0];
  block[1] = left ^ k->p[1];
}

static void fold_in_password(struct key* k, const char* password) {
  const char* at = password;
  for (int i = 0; i < ROUNDS + 2; i++) {
    uint32_t word = 0;
    for (int byte = 0; byte < 4; byte++) {
      word = word << 8 | (unsigned char)*at++;
      if (*at == '\0') at = password;
    }
    k->p[i] = next_random() ^ word;
  }
}

static void scramble(struct key* k, uint32_t* table, int count, uint32_t* block) {
  for (int i = 0; i < count; i += 2) {
    encrypt_block(k, block);
    table[i] = block[0];
    table[i + 1] = block[1];
  }
}

static void set_key(struct key* k, const char* password) {
  uint32_t block[2] = {0, 0};
  for (int i = 0; i < 1024; i++) k->s[i / 256][i % 256] = next_random();
  fold_in_password(k, password);
  scramble(k, k->p, ROUNDS + 2, block);
  for (int box = 0; box < 4; box++) scramble(k, k->s[box], 256, block);
}

static uint32_t load_word(const unsigned char* p) {
  return (uint32_t)p[0] << 24 | (uint32_t)p[1] << 16 | (uint32_t)p[2] << 8 | p[3];
}

static void store_word(unsigned char* p, uint32_t word) {
  p[0] = (unsigned char)(word >> 24);
  p[1] = (unsigned char)(word >> 16);
  p[2] = (unsigned char)(word >> 8);
  p[3] = (unsigned char)word;
}

static void encrypt_chained(const struct key* k, unsigned char* data, int size) {
  uint32_t block[2] = {1, 2};
  for (; size >= 8; size -= 8, data += 8) {
    block[0] ^= load_word(data);
    block[1] ^= load_word(data + 4);
    encrypt_block(k, block);
    store_word(data, block[0]);
    store_word(data + 4, block[1]);
  }
}

static void decrypt_chained(const struct key* k, unsigned char* data, int size) {
  uint32_t chain_left = 1, chain_right = 2;
  for (; size >= 8; size -= 8, data += 8) {
    uint32_t left = load_word(data), right = load_word(data + 4);
    uint32_t block[2] = {left, right};
    decrypt_block(k, block);
    store_word(data, block[0] ^ chain_left);
    store_word(data + 4, block[1] ^ chain_right);
    chain_left = left;
    chain_right = right;
  }
}

// Output feedback: the same operation encrypts and decrypts.
static void apply_stream(const struct key* k, unsigned char* data, int size) {
  uint32_t block[2] = {3, 4};
  for (int i = 0; i < size; i++) {
    if (i % 8 == 0) encrypt_block(k, block);
    data[i] ^= (unsigned char)(block[i >> 2 & 1] >> (i & 3) * 8);
  }
}

int main(int argc, char** argv) {
  uint32_t checksum = 0;
  choose_input(argc, argv);
  set_key(&key, "any order of phases");
  for (int i = 0; i < TEXT; i++) text[i] = plain[i] = (unsigned char)(' ' + random_below(95));
  encrypt_chained(&key, text, TEXT);
  apply_stream(&key, text, TEXT);
  for (int i = 0; i < TEXT; i += 4) checksum = mix(checksum, load_word(text + i));
  apply_stream(&key, text, TEXT);
  decrypt_chained(&key, text, TEXT);
  for (int i = 0; i < TEXT; i++) check(text[i] == plain[i], "decryption");
  printf("%d bytes, cipher text %08x\n", TEXT, (unsigned)checksum);
  return 0;
}
