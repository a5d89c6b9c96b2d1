/* What the kernels share. Each has arrays of side SIZE, which -DSIZE= may change, and works on
   their first N rows and columns, where N is its argument. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int side(int argc, char** argv) {
  int n = argc > 1 ? atoi(argv[1]) : SIZE;
  if (n >= 1 && n <= SIZE) return n;
  fprintf(stderr, "N must be from 1 to %d\n", SIZE);
  exit(2);
}

/* Every bit of a result counts, and so does its place. */
static inline unsigned mix(unsigned hash, double value) {
  unsigned halves[2];
  memcpy(halves, &value, sizeof halves);
  return (hash * 33 + halves[0]) * 33 + halves[1];
}
