"""Reduces failing options to a function and a short sequence, and so names the phase at fault."""

import re
import shlex
from dataclasses import dataclass
from typing import Callable, TypeVar

from trials import Fault, Flags, Subject, must_succeed

T = TypeVar("T")
GROUP_REPEATS = 8


def minimize(items: list[T], fails: Callable[[list[T]], bool], least: int = 0) -> list[T]:
    """Drops ever smaller runs of items, until no single one can go."""
    size = max(len(items) // 2, 1)
    while True:
        before = len(items)
        for start in reversed(range(0, before, size)):
            fewer = items[:start] + items[start + size :]
            if len(fewer) >= least and fails(fewer):
                items = fewer
        if size == 1 and len(items) == before:
            return items
        size = max(size // 2, 1)


@dataclass
class Case:
    sequence: str
    options: Flags
    functions: list[str]  # Empty: all.

    def flags(self) -> Flags:
        only = ["-fonly=" + ",".join(self.functions)] if self.functions else []
        return [f"-phases={self.sequence}", *self.options, *only]

    def culprit(self) -> str:
        if not self.sequence:
            return "no phase: the frontend, inlining or a compulsory step"
        where = ", ".join(self.functions) or "several functions"
        return f"in {where}, the first wrong code follows phase {self.sequence[-1]}"


def shrink(subject: Subject, flags: Flags, fault: Fault) -> Case:
    def fails(sequence: str, options: Flags, functions: list[str]) -> bool:
        found = subject.find_fault(Case(sequence, options, functions).flags())
        return found is not None and found.kind == fault.kind

    recipe = shlex.split(must_succeed([*subject.tools.rtlcc, *flags, "-print-recipe"]).decode())
    sequence = recipe[0].removeprefix("-phases=")
    options = recipe[1:] + [flag for flag in flags if flag.startswith("-fregs=")]
    if fails("", options, []):
        return Case("", minimize(options, lambda fewer: fails("", fewer, [])), [])

    listing = subject.compile(["-phases=", "-emit-rtl"]).stdout.decode(errors="replace")
    functions = re.findall(r"^function @(\S+)", listing, re.M)
    functions = minimize(functions, lambda fewer: fails(sequence, options, fewer), least=1)
    letters = sequence
    while "(" in letters:
        letters = re.sub(r"\(([^()]*)\)", lambda group: group[1] * GROUP_REPEATS, letters)
    if not fails(letters, options, functions):
        return Case(sequence, options, functions)

    # The shortest failing prefix comes first, so that the last letter is the one at fault.
    right, wrong = 0, len(letters)
    while wrong - right > 1:
        middle = (right + wrong) // 2
        right, wrong = (
            (right, middle) if fails(letters[:middle], options, functions) else (middle, wrong)
        )
    kept = minimize(list(letters[:wrong]), lambda fewer: fails("".join(fewer), options, functions))
    sequence = "".join(kept)
    return Case(
        sequence, minimize(options, lambda fewer: fails(sequence, fewer, functions)), functions
    )
