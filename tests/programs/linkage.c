// Aliases, weak symbols, asm labels, inline definitions, constructors and thread-local storage.
#include <stdio.h>

int shared = 1;
extern int other_name __attribute__((alias("shared")));
static int hidden(void) { return 2; }
int exposed(void) __attribute__((weak, alias("hidden")));
extern int absent(void) __attribute__((weak));
static int also_absent(void) __attribute__((weakref("nowhere")));
int write_line(const char *) __asm__("puts");

inline int emitted(int x) { return x + 1; }
extern int emitted(int);
extern inline __attribute__((gnu_inline, always_inline)) int offered(int x) { return x + 2; }

static _Thread_local int per_thread = 5;
__thread long long zeroed[2];

static int order;
__attribute__((constructor(102))) static void second(void) { order = order * 10 + 2; }
__attribute__((constructor(101))) static void first(void) { order = order * 10 + 1; }
__attribute__((destructor)) static void last(void) { write_line("done"); }

__attribute__((section("registry"), used)) static const int entry_a = 20;
__attribute__((section("registry"), used)) static const int entry_b = 22;
extern const int __start_registry[], __stop_registry[];

typedef union { int *number; char *text; } either __attribute__((transparent_union));
static int first_byte(either e) { return *e.text; }

static int count(void) {
  static int calls;
  { static int calls = 10; ++calls; }
  return ++calls;
}

int main(void) {
  shared = 3;
  other_name = 4;
  int (*volatile pointer)(int) = emitted;
  printf("%d %d %d %d %d %d\n", shared, exposed(), absent ? absent() : -1, !also_absent, pointer(1), offered(1));
  zeroed[1] += ++per_thread;
  int total = 0;
  for (const int *entry = __start_registry; entry != __stop_registry; ++entry) total += *entry;
  count();
  printf("%lld %d %d %d %d %d\n", zeroed[1], order, total, first_byte("A"), first_byte(&shared), count());
  return 0;
}
