// Control flows that could mislead the estimator. Each function runs on uneven data, so that
// confusing two of its edges changes the count.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

int data[12] = {3, -1, 4, 1, -5, 9, 2, 6, 5, 3, -5, 0};
jmp_buf escape;

int twice(int x) { return x + x; }

int diamond(int x) {
  if (x < 0) return -x * 3 + 1;
  return x;
}

int counted(void) {
  int sum = 0;
  for (int i = 0; i < 12; i++) sum += data[i];
  return sum;
}

int scan(const int* p) {
  int n = 0;
  while (*p++) n++;
  return n;
}

int nested(int limit) {
  int hits = 0;
  for (int i = 0; i < limit; i++) {
    for (int j = 0; j < i; j++) {
      if (data[j] > data[i] && data[j] != 9) hits++;
    }
  }
  return hits;
}

int choose(int x) {
  switch (x) {
    case 0: return 7;
    case 1:
    case 2: x += 4;  // Falls through.
    case 3: return x * x;
    case 4: return twice(x);
    case 5: x = 100 / data[x]; break;
    case 6: x--; break;
  }
  return x;
}

void leap(int x) {
  if (x > 4) longjmp(escape, 1);
  data[0] += x;
}

int leaps(void) {
  volatile int i = 0;
  setjmp(escape);
  while (i < 12) leap(data[i++]);
  return data[0];
}

void finish(int total) {
  for (int i = 0; i < 9; i++) {
    if (data[i] == 9) exit(printf("%d\n", total) < 0);
    total += i;
  }
}

int never(int x) { return x ? diamond(x) : 1; }

int main(void) {
  int total = counted() + scan(data) + scan(data + 11) + nested(12) + nested(0);
  for (int i = 0; i < 12; i++) total += diamond(data[i]) + choose(data[i]) + twice(i);
  finish(total + leaps());
  return 1;
}
