/* Counts the primes below a limit, and adds up their digits. */
#include <stdio.h>
#include <stdlib.h>

enum { LARGEST = 100000 };
static char composite[LARGEST];

void cross_out(int prime, int limit) {
  for (int multiple = 2 * prime; multiple < limit; multiple += prime) composite[multiple] = 1;
}

int digit_sum(unsigned number) {
  int sum = 0;
  while (number != 0) {
    sum += number % 10;
    number /= 10;
  }
  return sum;
}

int main(int argc, char** argv) {
  int limit = argc > 1 ? atoi(argv[1]) : 10000, primes = 0, digits = 0;
  if (limit > LARGEST) return 1;
  for (int n = 2; n < limit; n++) {
    if (composite[n]) continue;
    primes++;
    digits += digit_sum(n);
    cross_out(n, limit);
  }
  printf("%d primes, whose digits add up to %d\n", primes, digits);
  return 0;
}
