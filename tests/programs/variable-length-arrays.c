// Variable-length arrays are freed on every way out of their scope, and cleanups run.
#include <alloca.h>
#include <stdio.h>
#include <string.h>

static int trace(int n, int m, int grid[n][m]) {
  int sum = 0;
  for (int (*row)[m] = grid; row < grid + n; ++row) sum += (*row)[row - grid];
  return sum + sizeof *grid;
}

static int nine(int a, int b, int c, int d, int e, int f, int g, int h, int i) { return a + b + c + d + e + f + g + h + i; }

// Together these would take gigabytes.
static int repeat(int size) {
  int rounds = 0;
again:;
  char big[size];
  big[size - 1] = 1;
  for (int i = 0; i < 3; ++i) {
    char inner[size];
    inner[i] = 1;
    if (i == 0) continue;
    if (inner[i]) break;
  }
  if ((rounds += big[size - 1]) < 5000) goto again;
  return rounds;
}

static void say(int *p) { printf(" ~%d", *p); }

static int unwind(int how) {
  __attribute__((cleanup(say))) int outer = 1;
  for (int i = 0; i < 2; ++i) {
    __attribute__((cleanup(say))) int inner = 10 + i;
    if (how == 0) continue;
    if (how == 1) break;
    if (how == 2) goto out;
    return inner;
  }
  printf(" after");
out:
  return outer;
}

int main(void) {
  int n = 3;
  typedef int row[n++];
  row grid[3];
  for (int i = 0; i < 9; ++i) grid[i / 3][i % 3] = i;
  printf("%d %d %d\n", n, (int)sizeof grid, trace(3, 3, grid));
  const int size = sizeof(int[n++]);
  printf("%d %d %d\n", size, n, repeat(1 << 19));

  char *kept = strcpy(alloca(n + 10), "kept");
  printf("%d %s\n", nine(1, 2, 3, 4, 5, 6, 7, 8, n), kept);
  for (int how = 0; how < 4; ++how) printf(" = %d\n", unwind(how));
  return 0;
}
