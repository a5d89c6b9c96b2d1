// Inline assembly with register, memory, constant, matching and named operands.
// targets: arm thumb
#include <stdio.h>

int main(void) {
  int sum, early, cell = 5, loaded, same;
  __asm__("add %0, %1, %2" : "=r"(sum) : "r"(40), "Ir"(2));
  __asm__("mov %[out], #1\n\tadd %[out], %[out], %[in]" : [out] "=&r"(early) : [in] "r"(sum));
  __asm__ volatile("ldr %0, %1" : "=r"(loaded) : "m"(cell));
  __asm__("str %1, %0" : "=m"(cell) : "r"(early));
  __asm__("lsl %0, %0, %2" : "=r"(same) : "0"(loaded), "i"(3));
  __asm__("mov r4, #7\n\tadd %0, %0, r4" : "+r"(sum) : : "r4", "cc");
  printf("%d %d %d %d %d\n", sum, early, cell, loaded, same);

  register int pinned __asm__("r2") = 20;
  __asm__("add r2, r2, #1" : "+r"(pinned));
  const int result = pinned;
  double root = 2.25;
  long long opaque = 0x100000002;
  __asm__("vsqrt.f64 %P0, %P0" : "+w"(root));
  __asm__("" : "+r"(opaque));
  int *pointer = &cell;
  cell = 1;
  __asm__ volatile("str %1, [%0]" : : "r"(pointer), "r"(99) : "memory");
  printf("%d %g %llx %d\n", result, root, opaque, cell);
  return 0;
}
