/* Structs that a union holds may be read through one another, as far as they begin alike. */
#include <stdio.h>
struct circle { int kind, id; float radius; };
struct label { int kind, id; const char *text; };
union shape { struct circle circle; struct label label; };
__attribute__((noinline)) int renumber(struct circle *c, struct label *l) {
    int old = l->id;
    c->id = old + 5;
    return l->id * 100 + old;
}
int main(void) {
    union shape s = {{1, 2, 3.0f}};
    printf("%d\n", renumber(&s.circle, &s.label));
    return 0;
}
