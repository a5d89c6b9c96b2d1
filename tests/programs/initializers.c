// Designators, elided braces, ranges and overrides, for static and automatic objects alike.
#include <stddef.h>
#include <stdio.h>
#include <string.h>

struct point { int x, y; };
struct shape { char name[4]; struct point at[2]; union { int all; char low; }; unsigned tiny : 3, : 5, last : 9; };
struct list { int count; short items[]; };
union roomy { struct { int n; char text[]; } s; char room[16]; };
struct nothing {};

static void show(const char *label, const void *object, size_t size) {
  printf("%s:", label);
  for (size_t i = 0; i < size; i += sizeof(int)) {
    int word;
    memcpy(&word, (const char *)object + i, sizeof word);
    printf(" %x", word);
  }
  printf("\n");
}

static void show_shape(const struct shape *s) {
  printf("%.4s %d %d %d %d %x %d %d\n", s->name, s->at[0].x, s->at[0].y, s->at[1].x, s->at[1].y, s->all, s->tiny, s->last);
}

#define CASES(storage)                                                               \
  storage int sparse[] = {[5] = 1, 2, [1] = 3, 4};                                   \
  storage int ranges[3][3] = {[0 ... 2][1 ... 2] = 7, [1] = {9}};                    \
  storage struct point replaced[2] = {{1, 2}, {3, 4}, [0] = {.y = 5}, [1].x = 6};    \
  storage struct shape flat = {"abcd", 1, 2, 3, 4, 5, 6, 300};                       \
  storage struct shape switched = {.all = -1, .low = 1, 2, .at[0].y = 8, 9};         \
  storage struct { int a; struct nothing n; int b; } hollow = {1, {}, 2};            \
  storage char words[][4] = {"ab", {"cde"}, {'f'}};                                  \
  storage int many[40] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17}; \
  storage struct point old = {y : 2, x : 1};                                         \
  show("sparse", sparse, sizeof sparse);                                             \
  show("ranges", ranges, sizeof ranges);                                             \
  show("replaced", replaced, sizeof replaced);                                       \
  show_shape(&flat);                                                                 \
  show_shape(&switched);                                                             \
  show("hollow", &hollow, sizeof hollow);                                            \
  show("words", words, sizeof words);                                                \
  show("many", many, sizeof many);                                                   \
  show("old", &old, sizeof old);

static void statics(void) { CASES(static) }
static void automatics(void) { CASES(auto) }

static struct list primes = {3, {2, 3, 5}};
static union roomy roomy = {{1, "in a union"}};
static int table[4] = {10, 20, 30, 40};
static int *inside = &table[1] + 1;
static const int base = 7;
static int derived = base * 2 + "abc"[1];
static struct point *literal = &(struct point){11, 12};
static struct point spliced = (struct point){13, 14};
static size_t by_hand = (size_t)&((struct shape *)0)->at[1].y;
static int shifted = (-1) << 4;

int main(void) {
  statics();
  automatics();
  printf("%d %s %d %d %d %d %d %d\n", primes.items[2], roomy.s.text, *inside, derived, literal->y, spliced.x, (int)by_hand, shifted);

  int calls = 0;
  int once[4] = {[0 ... 3] = ++calls};
  struct point p = {1, 2};
  p = (struct point){p.y, p.x};
  for (int i = 0; i < 2; ++i) {
    int *fresh = (int[3]){i};
    fresh[2] += 5;
    printf("%d %d\n", fresh[0], fresh[2]);
  }
  printf("%d %d %d %d\n", calls, once[3], p.x, p.y);
  return 0;
}
