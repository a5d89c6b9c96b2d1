// Accesses that overlap legally, or as programs commonly have them, must stay in order.
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

union word { float f; unsigned u; unsigned short half[2]; };
struct vector { int x, y, z; };
struct outer { int tag; struct vector v; };
struct flags { unsigned a : 4, b : 4; char c; };
typedef short __attribute__((may_alias)) any_short;

APART static unsigned through_union(union word *a, union word *b, int i) { a->f = 1; b->half[i] = 0x4000; return a->u; }
APART static int through_char(int *p, unsigned char *c) { *p = 0; *c = 7; return *p; }
APART static int through_attribute(int *p, any_short *s) { *p = 0; *s = 8; return *p; }
APART static int through_sign(int *p, unsigned *u) { *p = 0; *u = 9; return *p; }
APART static int through_member(struct outer *o, struct vector *v, int *p) { o->v.y = 0; v->y = 1; *p += 1; return o->v.y; }
APART static int through_whole(struct outer *o, struct vector *v, struct vector w) { o->v.z = 0; *v = w; return o->v.z; }
APART static int through_run(struct flags *f, struct flags *g) { f->a = 1; g->b = 2; g->c = 3; f->a++; return f->a * 100 + f->b * 10 + f->c; }

int main(void) {
  union word w;
  struct outer o;
  struct flags f;
  int i;
  printf("%x %d", through_union(&w, &w, 1), through_char(&i, (unsigned char *)&i));
  printf(" %d", through_attribute(&i, (any_short *)&i));
  printf(" %d", through_sign(&i, (unsigned *)&i));
  printf(" %d", through_member(&o, &o.v, &o.v.y));
  printf(" %d %d\n", through_whole(&o, &o.v, (struct vector){1, 2, 3}), through_run(&f, &f));
  float real = 2;
  memcpy(&i, &real, sizeof i);
  printf("%x\n", i);
  return 0;
}
