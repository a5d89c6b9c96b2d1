// Packing, alignment, and bit-fields that straddle units or sit beside other members.
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct __attribute__((packed)) tight { char c; int i; double d; long long wide : 61; signed odd : 13; short s[2]; };
#pragma pack(push, 2)
struct two { char c; int i; long long l; };
#pragma pack(pop)
struct beside { char before; unsigned field : 12; char after; _Bool flag : 1; };
struct wide { unsigned long long forty : 40; long long negative : 33; unsigned long long small : 7; };
struct raised { char c; _Alignas(16) int i; } __attribute__((aligned(32)));
typedef int loose __attribute__((aligned(1)));
typedef unsigned byte __attribute__((mode(QI)));
enum __attribute__((packed)) small { kSmall = 200 };
enum big { kBig = 0x100000000 };

static struct tight stored = {1, 2, 3.5, -4, -5, {6, 7}};

static void change(struct tight *t, int k) {
  t->i += k;
  t->d *= k;
  t->wide = t->wide * 0x12345678901LL - k;
  t->odd -= 4000;
  t->s[k & 1]++;
  printf("%d %d %g %lld %d %d %d\n", t->c, t->i, t->d, (long long)t->wide, t->odd, t->s[0], t->s[1]);
}

int main(void) {
  printf("%zu %zu %zu %zu %zu %zu %zu %zu\n", sizeof(struct tight), sizeof(struct two), offsetof(struct two, l),
         sizeof(struct beside), sizeof(struct raised), sizeof(byte), sizeof(enum small), sizeof(enum big));
  struct tight copies[2] = {stored, stored};
  change(&stored, 3);
  change(&copies[1], 4);

  struct beside b = {'a', 0xfff, 'z', 0};
  b.after = 'y';
  b.field++;
  b.flag = 4;
  printf("%c %d %c %d %d\n", b.before, b.field, b.after, b.flag, (b.field = 0x1234) + 0);

  // A field wider than int computes in its own precision.
  struct wide w = {0xffffffffff, -1, 127};
  printf("%llx %llx %lld %d\n", (unsigned long long)(w.forty + 1), (unsigned long long)(w.forty << 8), (long long)w.negative, w.small - 128 < 0);

  struct raised local;
  volatile uintptr_t address = (uintptr_t)&local;
  char bytes[12] = {0, 1, 2, 3, 4, 5, 6, 7, 8};
  loose __attribute__((may_alias)) *volatile unaligned = (void *)(bytes + 1);
  printf("%d %x\n", (int)(address % 32), *unaligned);
  return 0;
}
