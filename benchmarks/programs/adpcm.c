// Compresses synthetic sound to four bits a sample by IMA ADPCM, and expands it again.
#include "workload.h"

#define SAMPLES 2000
#define BLOCKS 30
#define STEPS 89

struct codec {
  int predicted;
  int index;
};

static const signed char index_change[8] = {-1, -1, -1, -1, 2, 4, 6, 8};
static short step_sizes[STEPS];
static short sound[SAMPLES], restored[SAMPLES];
static unsigned char packed[SAMPLES / 2];

static int clamp(int value, int low, int high) {
  if (value < low) return low;
  if (value > high) return high;
  return value;
}

// Each step is a tenth larger than the one before.
static void make_steps(void) {
  int step = 7 * 256;
  for (int i = 0; i < STEPS; i++) {
    step_sizes[i] = (short)clamp(step >> 8, 7, 32767);
    step += step / 10;
  }
}

// A plucked string: a damped resonator, with a little hiss.
static void synthesize(short* out, int count, int stiffness) {
  int position = 0, speed = 600 + random_below(600);
  for (int i = 0; i < count; i++) {
    speed -= position * stiffness / 4096 + speed / 512;
    position += speed;
    out[i] = (short)clamp(position + random_below(64) - 32, -32768, 32767);
  }
}

static int quantize(int difference, int step) {
  int code = 0;
  if (difference < 0) {
    code = 8;
    difference = -difference;
  }
  for (int bit = 4; bit > 0; bit >>= 1) {
    if (difference >= step) {
      code |= bit;
      difference -= step;
    }
    step >>= 1;
  }
  return code;
}

static int advance(struct codec* state, int code) {
  int step = step_sizes[state->index];
  int change = step >> 3;
  if (code & 4) change += step;
  if (code & 2) change += step >> 1;
  if (code & 1) change += step >> 2;
  if (code & 8) change = -change;
  state->index = clamp(state->index + index_change[code & 7], 0, STEPS - 1);
  return state->predicted = clamp(state->predicted + change, -32768, 32767);
}

static void encode(struct codec* state, const short* in, unsigned char* out, int count) {
  for (int i = 0; i < count; i++) {
    int code = quantize(in[i] - state->predicted, step_sizes[state->index]);
    advance(state, code);
    if (i & 1) {
      *out++ |= (unsigned char)code;
    } else {
      *out = (unsigned char)(code << 4);
    }
  }
}

static void decode(struct codec* state, const unsigned char* in, short* out, int count) {
  for (; count > 0; count -= 2) {
    int byte = *in++;
    *out++ = (short)advance(state, byte >> 4);
    *out++ = (short)advance(state, byte & 15);
  }
}

static int64_t squared_error(const short* a, const short* b, int count) {
  int64_t sum = 0;
  for (int i = 0; i < count; i++) {
    int difference = a[i] - b[i];
    sum += (int64_t)difference * difference;
  }
  return sum;
}

static uint32_t code_block(struct codec* encoder, struct codec* decoder, uint32_t checksum) {
  synthesize(sound, SAMPLES, 10 + random_below(200));
  encode(encoder, sound, packed, SAMPLES);
  decode(decoder, packed, restored, SAMPLES);
  check(encoder->predicted == decoder->predicted, "decoder in step");
  check(squared_error(sound, restored, SAMPLES) < 250000LL * SAMPLES, "distortion");
  for (int i = 0; i < SAMPLES / 2; i++) checksum = mix(checksum, packed[i]);
  return checksum;
}

int main(int argc, char** argv) {
  struct codec encoder = {0, 0}, decoder = {0, 0};
  uint32_t checksum = 0;
  choose_input(argc, argv);
  make_steps();
  for (int block = 0; block < BLOCKS; block++) checksum = code_block(&encoder, &decoder, checksum);
  printf("%d samples, codes %08x\n", BLOCKS * SAMPLES, (unsigned)checksum);
  return 0;
}
