#!/usr/bin/env python3
"""Shows how compile time grows with the length of one function, beside gcc's."""

import argparse
import tempfile
from pathlib import Path

import harness


def long_function(statements: int) -> str:
    """If-statements that read and write memory, share a few variables and sometimes call."""
    lines = ["int note(int);", "int f(int *p, int a, int b) {", "  int sum = 0;"]
    for i in range(statements):
        otherwise = f"a = note(sum + {i});" if i % 10 == 0 else f"b ^= a >> {i % 7 + 1};"
        lines.append(
            f"  if (p[{i % 50}] > a + {i}) {{ sum += b * {i % 13 + 2}; p[{i * 7 % 50}] = sum; }}"
            f" else {otherwise}"
        )
    return "\n".join([*lines, "  return sum + a + b;", "}", ""])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rtlcc", type=Path, default=harness.BUILD / "rtlcc")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--no-gcc", action="store_true")
    options = parser.parse_args()
    compilers = {f"rtlcc {level}": [options.rtlcc, level] for level in ("-O0", "-O1", "-O2", "-Os")}
    if not options.no_gcc:
        compilers["gcc -O2"] = [*harness.TARGETS["arm"].gcc(), "-O2"]

    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        sources = {count: Path(scratch) / f"{count}.c" for count in (300, 3000)}
        for count, source in sources.items():
            source.write_text(long_function(count))
        output = ["-S", "-o", Path(scratch) / "out.s"]
        for name, compiler in compilers.items():
            short, long = (
                harness.least_seconds([*compiler, source, *output], options.repeats)
                for source in sources.values()
            )
            rows.append([name, f"{short:.3f}", f"{long:.3f}", f"{long / short:.1f}"])
    header = ["compiler", "300 ifs", "3,000 ifs", "ratio"]
    print(harness.table("Processor seconds to compile one function", header, rows))
    return 0


if __name__ == "__main__":
    harness.run_script(main)
