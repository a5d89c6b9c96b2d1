/* C as it was written before prototypes, with no headers at all. */
// flags: -w
static counter;
float halve(float);

scale(n, c, f)
  char c;
  register float f;
{
  return n * f + c;
}

float halve(x) float x; { return x / 2; }

static no_result(text) char *text; {
  counter += strlen(text);
  if (counter > 100) return;
}

int tentative, tentative;
int later[];
int later[2] = {5, 6};

main() {
  void *p = later;
  no_result("four");
  printf("%d %g %d %d %g\n", scale(3, 257, 1.5), halve(5), counter, *(int *)(p + 4) + tentative, fabs(-2));
  printf("%d %d\n", defined_below(2), 'ab');
  exit(0);
}

defined_below(n) { return n + 1; }
