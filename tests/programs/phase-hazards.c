/* Code that a phase could break by moving, merging or dropping something that it must not. */
#include <alloca.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OPAQUE __attribute__((noinline))
struct big { int v[9]; };

/* Calls without side effects still read, and may overwrite, their stack arguments. */
OPAQUE __attribute__((const)) int weigh(int a, int b, int c, int d, int e, int f, int g, int h, int i, int j) {
  for (; j > 0; --j) i += a + b + c + d + e + f + g + h;
  return i;
}
OPAQUE __attribute__((pure)) int total(struct big b) { b.v[8] += b.v[0]; return b.v[8] + b.v[5]; }
OPAQUE __attribute__((const)) struct big spread(int x) { struct big b = {{x, 0, 0, 0, 0, x, 0, 0, x}}; return b; }
int calls_in_loops(int n) {
  int sum = 0;
  struct big b = spread(n);
  for (int i = 0; i < n; ++i) sum += weigh(1, 2, 3, 4, 5, 6, 7, 8, n, 3) + total(b) + spread(i).v[8];
  return sum + weigh(n, 0, 0, 0, 0, 0, 0, 0, 1, 2) + weigh(n, 0, 0, 0, 0, 0, 0, 0, 2, 1);
}

/* What would trap stays behind its guard. */
extern int absent __attribute__((weak));
OPAQUE int guarded(const int* p, int divisor, int n, long far) {
  int near[2] = {1, 2}, sum = 0;
  for (int i = 0; i < n; ++i) {
    if (p) sum += *p;
    if (divisor) sum += n / divisor;
    if (&absent) sum += absent;
    if (far < 2) sum += near[far];
  }
  return sum;
}
OPAQUE void guarded_store(int* p, const int* flags, int n) {
  for (int i = 0; i < n; ++i) if (flags[i]) *p += i;
}
static const int constant = 5;

/* Stores reach memory before a callee leaves by longjmp. */
static jmp_buf back;
static int progress;
OPAQUE void maybe_leave(int i) { if (i == 6) longjmp(back, i); }
OPAQUE void advance(void) { for (int i = 0; i < 10; ++i) { progress += i; maybe_leave(i); } progress = 0; }
int across_setjmp(int a, int b) {
  volatile int tries = 0;
  int kept = a * b;
  if (setjmp(back) == 0 || tries < 3) { ++tries; advance(); }
  return kept + tries + a;
}

/* The stack moves while arguments and arrays live on it. */
OPAQUE int sum_of(int n, ...) {
  va_list list, again;
  va_start(list, n);
  va_copy(again, list);
  int sum = 0;
  for (int i = 0; i < n; ++i) sum = sum * 3 + va_arg(list, int);
  sum += va_arg(again, int);
  va_end(again);
  va_end(list);
  return sum;
}
int moving_stack(int n) {
  int sum = 0, *first = NULL;
  for (int i = 1; i <= n; ++i) {
    int* fresh = alloca(8 * n);
    *fresh = i;
    if (!first) first = fresh;
    sum += sum_of(10, *first, *fresh, 1, 2, 3, 4, 5, 6, 7, n) + (fresh == first);
  }
  for (int i = 1; i <= n; ++i) {
    int row[i][n];
    for (int k = 0; k < i * n; ++k) row[k / n][k % n] = k;
    sum += sum_of(10, row[i - 1][n - 1], 0, 1, 2, 3, 4, 5, 6, row[0][0], *first);
  }
  return sum;
}

/* A callee may need its caller's frame. */
OPAQUE int read_later(const int* p) { volatile int noise[16] = {0}; return *p + noise[3]; }
OPAQUE int lends_local(int x) { int local = x; return read_later(&local); }
OPAQUE int lends_argument(int a, int b, int c, int d, int e) { return read_later(a ? &e : &b) + 0 * (c + d); }

/* Storage may change its type, and bytes may alias anything. */
OPAQUE float reuse(void* p, int n) {
  for (int i = 0; i < n; ++i) { *(int*)p = i; *(float*)p = 1.5f; }
  return *(float*)p;
}
OPAQUE int reuse_last(int* i, float* f, int n) {
  int seen = 0;
  for (int k = 0; k < n; ++k) { *i = k; seen += *i; f[k & 0] = 2.0f; }
  return seen;
}
OPAQUE void reuse_again(int* i, float* f) { *i = 1; *f = 2.0f; *i = 1; }
OPAQUE int by_bytes(int* p, unsigned char* c, int n) {
  for (int i = 0; i < n; ++i) { *p += 256; c[0]++; }
  return *p;
}
int punned(float f) { union { float f; int i; short h[2]; } u; u.f = f; u.h[0] = 3; return u.i; }

/* Loops with two entries, computed gotos, and counters that reach their type's end. */
OPAQUE void duff(short* to, const short* from, int n) {
  int rounds = (n + 3) / 4;
  switch (n % 4) {
    case 0: do { *to++ = *from++;
    case 3: *to++ = *from++;
    case 2: *to++ = *from++;
    case 1: *to++ = *from++; } while (--rounds > 0);
  }
}
OPAQUE int interpret(const char* code) {
  static void* const steps[] = {&&stop, &&add, &&twice};
  int value = 1;
  goto *steps[*code++ - '0'];
add: value += 7; goto *steps[*code++ - '0'];
twice: for (int i = 0; i < 2; ++i) value *= 3; goto *steps[*code++ - '0'];
stop: return value;
}
OPAQUE unsigned extremes(int low, int high, unsigned from) {
  unsigned count = 0;
  for (int i = low; i < high; i += 1 << 28) count++;
  for (unsigned u = from; u > 100; u += 1u << 29) count += 100;
  for (int i = INT_MAX - 3; i < INT_MAX; ++i) count += 10000;
  return count;
}

int main(void) {
  static const int none[4];
  const short from[7] = {1, 2, 3, 4, 5, 6, 7};
  short to[8] = {0};
  int word = 0;
  void* cell = malloc(8);
  printf("%d %d\n", calls_in_loops(5), guarded(NULL, 0, 4, 1L << 28));
  guarded_store((int*)&constant, none, 4);
  printf("%d", across_setjmp(6, 7));
  printf(" %d %d\n", progress, moving_stack(3));
  printf("%d %d\n", lends_local(8), lends_argument(1, 2, 3, 4, 5));
  printf("%g", reuse(cell, 3));
  printf(" %d", reuse_last(cell, cell, 4));
  printf(" %g %d %x\n", *(float*)cell, by_bytes(&word, (unsigned char*)&word, 3), punned(1.0f));
  reuse_again(cell, cell);
  printf("%d\n", *(int*)cell);
  duff(to, from, 7);
  printf("%d %d %d\n", memcmp(to, from, sizeof from), to[7], interpret("12110"));
  printf("%u\n", extremes(INT_MIN, INT_MAX - (1 << 28), 1u << 30));
  return 0;
}
