// Loops that fill or copy arrays, at many lengths, against twins whose arrays are volatile.
#ifndef NAME
#include <stdio.h>
#include <string.h>

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#define ELEMENT unsigned char
#define NAME bytes
#include "array_sweeps.c"
#define ELEMENT short
#define NAME halves
#include "array_sweeps.c"
#define ELEMENT float
#define NAME floats
#include "array_sweeps.c"

int main(void) {
  int compared = 0;
  for (int n = 0; n < 90; n += n < 4 ? 1 : 17) {
    for (int kind = 0; kind < 20; kind++) compared += bytes(kind, n) + halves(kind, n) + floats(kind, n);
  }
  printf("%d agree\n", compared);
  return 0;
}

#elif !defined(A)
static ELEMENT JOIN(NAME, _arrays)[2][100];
static ELEMENT JOIN(NAME, _a)[100], JOIN(NAME, _b)[100];

#define A JOIN(NAME, _a)
#define B JOIN(NAME, _b)
#define T ELEMENT
#define SWEEP JOIN(NAME, _plain)
#include "array_sweeps.c"
#define A ((T*)JOIN(NAME, _arrays)[0])
#define B ((T*)JOIN(NAME, _arrays)[1])
#define T volatile ELEMENT
#define SWEEP JOIN(NAME, _twin)
#include "array_sweeps.c"

static int NAME(int kind, int n) {
  JOIN(NAME, _plain)(kind, n);
  JOIN(NAME, _twin)(kind, n);
  return memcmp(JOIN(NAME, _a), JOIN(NAME, _arrays)[0], sizeof JOIN(NAME, _a)) == 0 &&
         memcmp(JOIN(NAME, _b), JOIN(NAME, _arrays)[1], sizeof JOIN(NAME, _b)) == 0;
}
#undef ELEMENT
#undef NAME

#else
static void SWEEP(int kind, int n) {
  int i, j;
  T *p, *q;
  for (i = 0; i < 100; i++) A[i] = i + 1, B[i] = i % 50 + 9;
  switch (kind) {
    case 0: for (i = 0; i < n; i++) A[i + 3] = 0; break;
    case 1: for (i = n; i > 0; i--) A[i] = (ELEMENT)-1; break;
    case 2: for (i = 0; i <= n; i++) A[i] = (ELEMENT)n; break;
    case 3: for (i = 0; i < 80; i++) A[i] = (ELEMENT)0x0101; break;
    case 4: for (i = 0; i < 80; i++) A[i] = (ELEMENT)-0.0; break;
    case 5: for (i = 0; i < n; i += 2) A[i] = 0; break;
    case 6: for (i = 0; i < n; i++) B[i + 1] = A[i]; break;
    case 7: for (i = n - 1; i >= 0; i--) B[i] = A[i + 2]; break;
    case 8: for (i = 0; i < n; i++) B[n - i] = A[i]; break;
    case 9: for (i = 0; i < n; i++) A[i] = A[i + 1]; break;
    case 10: for (i = 0; i < n; i++) A[i + 1] = A[i]; break;
    case 11: for (i = n; i > 0; i--) A[i] = A[i - 1]; break;
    case 12: for (i = n; i > 0; i--) A[i - 1] = A[i]; break;
    case 13: for (i = 0, j = 5; i < n; i++, j += 2) A[i] = 0; B[0] = (ELEMENT)(i + j); break;
    case 14: for (i = 0; i < n; i++) if (i != 7) A[i] = 0; break;
    case 15: for (i = 0, j = 9; i < n; i++) B[i] = (ELEMENT)j, j = (int)A[i]; break;
    case 16: for (i = 0, j = 0; i < n; i++) j = (int)(B[i] = A[i]); A[0] = (ELEMENT)j; break;
    case 17: for (p = A, i = n; i--;) *p++ = 0; *p = 7; break;
    case 18: for (p = A + n; p != A;) *--p = 0; break;
    default: for (p = A + n % 3, q = A + 1, i = n; i > 0; i--) *p++ = *q++;
  }
}
#undef A
#undef B
#undef T
#undef SWEEP
#endif
