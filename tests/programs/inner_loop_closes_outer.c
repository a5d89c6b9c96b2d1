// Once its branches are chained, the inner loop's test is what leads back to the outer loop. A
// pointer that walks with the outer counter must still take one step for each outer iteration.
int printf(const char*, ...);

double table[64];
volatile int seen;

__attribute__((noinline)) double walk(int rows, int columns) {
  double sum = 0;
  for (int i = rows; i--;) {
    sum += table[3 * i + 5];
    for (int j = 0; j != columns; ++j) seen = j;
  }
  return sum;
}

int main(void) {
  for (int i = 0; i < 64; i++) table[i] = i * i;
  printf("%g %g %g\n", walk(4, 0), walk(4, 1), walk(7, 2));
  return 0;
}
