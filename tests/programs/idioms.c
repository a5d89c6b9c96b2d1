// Range tests and calls with constant strings, which the frontend rewrites when optimizing.
#include <limits.h>
#include <stdio.h>
#include <string.h>

static void ranges(int x, int y) {
  const unsigned u = x;
  const int answers[] = {x >= 1 && x <= 5,   x < 5 && -3 < x,       x < 0 || x > 4,        5 <= x || x <= 0,
                         u > 2 && u < -2u,   u >= 0 && u <= -1u,    x > 5 && x < 6,        x > INT_MAX && x < 0,
                         x >= 1 && y <= 5,   y && x > 0 && x < 5,   (y || x > 0) && x < 5, x > INT_MIN && x < INT_MAX,
                         x >= -3 && x <= 5u, y || x < 1 || x >= 6};
  for (unsigned i = 0; i < sizeof answers / sizeof *answers; ++i) printf("%c", '0' + answers[i]);
  printf("\n");
}

int main(void) {
  static const int probes[] = {INT_MIN, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, INT_MAX};
  for (int i = 0; i < 12; ++i) ranges(probes[i], i % 2 * 9);

  char text[8] = "1234567";
  strcpy(text, "ab\0cd");
  printf("%s\n", text);
  printf("%s\n", text + 3);
  printf("100%%\n");
  printf("cut\0short\n");
  fprintf(stdout, "%s", " and ");
  fprintf(stdout, "%c", 'x');
  fprintf(stdout, "yz");
  fputs("\n", stdout);
  printf("%d\n", ({ printf("counted\n"); }));
  return 0;
}
