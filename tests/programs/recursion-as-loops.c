/* Recursions that become loops, and look-alikes that must not. */
#include <stdio.h>
static int calls;
int gcd(int a, int b) { return b ? gcd(b, a % b) : a; }
int swap_down(int a, int b, int n) { return n ? swap_down(b, a + 1, n - 1) : a * 100 + b; }
unsigned factorial(unsigned n) { return n < 2 ? 1 : n * factorial(n - 1); }
int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
int mixed(int n) { if (n == 0) return 3; return n % 2 ? 2 * mixed(n - 1) : 1 + mixed(n - 1); }
int doubled(int n) { int r; if (n == 0) return 1; r = doubled(n - 1); return r + r; }
int alternate(int n) { return n ? n - alternate(n - 1) : 0; }
int later(int n) { int r; if (n == 0) return 0; calls++; r = later(n - 1); return r + calls; }
int chain(int n, int *outer) { int here = n; return n ? chain(n - 1, &here) : *outer + here; }
int ignored(int n) { if (n == 0) return 9; ignored(n - 1); return n; }
long long wide(long long n, long long sum) { return n ? wide(n - 1, sum + (n << 33)) : sum; }
double halve(double x, int n) { return n ? halve(x / 2, n - 1) : x; }
void count(int n) { if (n) { calls += n; count(n - 1); } }
int main(void) {
    printf("%d %d %u %d %d\n", gcd(1071, 462), swap_down(1, 5, 7), factorial(20), fib(15), mixed(9));
    printf("%d %d %d\n", doubled(6), alternate(9), later(4));
    printf("%d %d %lld %g\n", chain(3, 0), ignored(4), wide(5, 1), halve(40, 3));
    count(10);
    printf("%d\n", calls);
    return 0;
}
