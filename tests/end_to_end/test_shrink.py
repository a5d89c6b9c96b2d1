"""The campaigns notice wrong code, and name its function and phase."""

from campaign import Plan, examine
from support import ARM, RTLCC, DirectoryTest
from trials import Subject, Tools

PROGRAM = """
#include <stdio.h>
int first(void) { return 11; }
int second(void) { return 77; }
int main(void) { printf("%d %d\\n", first(), second()); return 0; }
"""

# rtlcc, but it miscompiles `second` whenever k comes after s there.
BROKEN_COMPILER = """#!/bin/sh
case " $* " in *" -fonly="*second*) ;; *" -fonly="*) exec "{rtlcc}" "$@" ;; esac
if echo " $* " | grep -q -e '-phases=[a-z]*s[a-z]*k.* -S '; then
  "{rtlcc}" "$@" | sed 's/#77/#78/'
else
  exec "{rtlcc}" "$@"
fi
"""


class Shrinking(DirectoryTest):
    def test_names_the_function_and_the_phase(self) -> None:
        compiler = self.write("broken", BROKEN_COMPILER.format(rtlcc=RTLCC))
        compiler.chmod(0o755)
        tools = Tools(compiler, ARM.target)
        with Subject(tools, self.write("p.c", PROGRAM), b"11 77\n") as subject:
            tally = examine(subject, Plan(), [["-phases=kbs"], ["-phases=bdshukcr", "-fgoal=size"]])
        self.assertEqual(tally.builds, 2)
        self.assertEqual(
            tally.faults[0].splitlines()[1:],
            [
                "  run: wrong output",
                "  shrunk to -phases=sk -fonly=second",
                "  in second, the first wrong code follows phase k",
            ],
        )
