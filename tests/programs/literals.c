// The values and types of numbers, characters and strings.
#include <stdio.h>
#include <wchar.h>

#define SIGNED(x) ((__typeof__(x))-1 < 0)
#define UNITS(s) do { for (unsigned i = 0; i < sizeof s / sizeof *s; ++i) printf(" %x", (unsigned)s[i] & 0xffffff); printf("\n"); } while (0)

_Static_assert(sizeof 0x7fffffff == 4 && SIGNED(0x7fffffff) && !SIGNED(0x80000000), "hexadecimal");
_Static_assert(sizeof 2147483648 == 8 && SIGNED(2147483648) && sizeof 1uLL == 8, "decimal");

int main(void) <%
  printf("%d %d %a %a %.9g %.17g\n", 0b101, 017, 0x1.8p1, 1e-320, 16777217.0f, 0.1f + 0.2);
  printf("%d %d %d %x %x\n", '\377' == (char)255, '\e', '\x41', (unsigned)L'é', (unsigned)U'\U0001F600');
  static const unsigned char narrow<::> = "a\0\1234\xff" "f\u00e9";
  UNITS(narrow);
  static const wchar_t wide[] = "x" L"é\x1234";
  UNITS(wide);
  UNITS(u"é\U0001F600");
  printf("%s %s\n", __func__, u8"é");
  return 0;
%>
