/* The test of the innermost loop branches, so its body can come last in reverse postorder. It must
   still see `j` as it was before its step. */
#include <stdio.h>

static int from[20];
static long long to[20];

__attribute__((noinline)) void spread(int first, int m, int n) {
  for (int j = first; j < 14; j += 2)
    for (int k = 5; k <= (m < n ? m : n); k++) to[j - 1] += from[j] * k;
}

int main(void) {
  for (int j = 0; j < 20; j++) from[j] = j * j + 1;
  spread(3, 7, 9);
  for (int j = 0; j < 20; j++) printf("%lld ", to[j]);
  puts("");
  return 0;
}
