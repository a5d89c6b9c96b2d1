// Finds the tones in noisy signals with a radix-2 fast Fourier transform, and checks that the
// inverse transform gives each signal back.
#include "workload.h"

#define BITS 10
#define SIZE (1 << BITS)
#define FRAMES 16
#define PI 3.14159265358979323846

struct complex {
  double re, im;
};

static struct complex roots[SIZE], spectrum[SIZE];
static float samples[SIZE];

// A Taylor series, so that the results do not depend on the C library. |x| is at most 3 pi / 2.
static double sine(double x) {
  double term = x, sum = x;
  for (int n = 2; n < 34; n += 2) {
    term *= -x * x / (n * (n + 1));
    sum += term;
  }
  return sum;
}

static void make_roots(void) {
  for (int i = 0; i < SIZE; i++) {
    double angle = 2 * PI * i / SIZE - PI;
    roots[i].re = -sine(angle + PI / 2);
    roots[i].im = sine(angle);
  }
}

static unsigned reverse_bits(unsigned index, int bits) {
  unsigned reversed = 0;
  for (int i = 0; i < bits; i++) {
    reversed = reversed << 1 | (index & 1);
    index >>= 1;
  }
  return reversed;
}

static void permute(struct complex* data) {
  for (unsigned i = 0; i < SIZE; i++) {
    unsigned j = reverse_bits(i, BITS);
    if (i < j) {
      struct complex held = data[i];
      data[i] = data[j];
      data[j] = held;
    }
  }
}

static void butterflies(struct complex* low, struct complex* high, int count, int stride) {
  for (int k = 0; k < count; k++) {
    const struct complex* w = &roots[k * stride];
    double re = high[k].re * w->re - high[k].im * w->im;
    double im = high[k].re * w->im + high[k].im * w->re;
    high[k].re = low[k].re - re;
    high[k].im = low[k].im - im;
    low[k].re += re;
    low[k].im += im;
  }
}

static void transform(struct complex* data) {
  permute(data);
  for (int half = 1, stride = SIZE / 2; half < SIZE; half *= 2, stride /= 2) {
    for (int start = 0; start < SIZE; start += 2 * half) {
      butterflies(data + start, data + start + half, half, stride);
    }
  }
}

static void conjugate(struct complex* data, double scale) {
  for (int i = 0; i < SIZE; i++) {
    data[i].re *= scale;
    data[i].im *= -scale;
  }
}

static void add_tone(int frequency, int amplitude) {
  for (int i = 0; i < SIZE; i++) samples[i] += (float)(amplitude * roots[i * frequency % SIZE].re);
}

static void load_noise(void) {
  for (int i = 0; i < SIZE; i++) samples[i] = (float)(random_below(65) - 32) / 8;
}

static void load_samples(void) {
  for (int i = 0; i < SIZE; i++) {
    spectrum[i].re = samples[i];
    spectrum[i].im = 0;
  }
}

static int strongest_bin(int first, int stop) {
  int strongest = first;
  double peak = 0;
  for (int i = first; i < stop; i++) {
    double power = spectrum[i].re * spectrum[i].re + spectrum[i].im * spectrum[i].im;
    if (power > peak) {
      peak = power;
      strongest = i;
    }
  }
  return strongest;
}

static double round_trip_error(void) {
  double worst = 0;
  conjugate(spectrum, 1.0 / SIZE);
  transform(spectrum);
  for (int i = 0; i < SIZE; i++) {
    double error = spectrum[i].re - samples[i];
    if (error < 0) error = -error;
    if (error > worst) worst = error;
  }
  return worst;
}

// Returns the amplitude measured for the frame's tone.
static int analyse_frame(int frequency) {
  load_noise();
  add_tone(frequency, 20 + random_below(100));
  add_tone(SIZE / 2 - frequency, 10);
  load_samples();
  transform(spectrum);
  check(strongest_bin(1, SIZE / 2) == frequency, "strongest tone");
  int amplitude = (int)(spectrum[frequency].re * 2 / SIZE + 0.5);
  check(round_trip_error() < 1e-6, "inverse transform");
  return amplitude;
}

int main(int argc, char** argv) {
  uint32_t checksum = 0;
  choose_input(argc, argv);
  make_roots();
  for (int frame = 0; frame < FRAMES; frame++) {
    checksum = mix(checksum, (uint32_t)analyse_frame(1 + random_below(SIZE / 4 - 1)));
  }
  printf("%d frames, amplitudes %08x\n", FRAMES, (unsigned)checksum);
  return 0;
}
