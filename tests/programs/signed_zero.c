// Subtracting from zero is not negation, even of a converted integer: 0.0 - 0.0 is +0.0.
int printf(const char*, ...);

volatile unsigned zero;

int main(void) {
  unsigned i = zero;
  printf("%g %g %g %g\n", 0.0 - (double)i, -(double)i - -0.0, -(double)i, -0.0 - (double)i);
  return 0;
}
