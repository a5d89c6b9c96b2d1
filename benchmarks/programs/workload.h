// What every benchmark needs: repeatable random input, a checksum, and a way to fail.
// A program's optional argument is a number that selects another input.
#ifndef WORKLOAD_H
#define WORKLOAD_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t random_state;

static void choose_input(int argc, char** argv) {
  random_state = 2463534242u;
  if (argc > 1) random_state += 7919u * (uint32_t)atoi(argv[1]);
}

// Marsaglia's xorshift generator.
static uint32_t next_random(void) {
  uint32_t x = random_state;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  return random_state = x;
}

// Below `limit`, which is at most 65,536.
static int random_below(int limit) { return (int)((next_random() >> 16) * (uint32_t)limit >> 16); }

static uint32_t mix(uint32_t checksum, uint32_t value) { return (checksum ^ value) * 16777619u; }

static void check(int holds, const char* what) {
  if (holds) return;
  printf("FAILED: %s\n", what);
  exit(1);
}

#endif
