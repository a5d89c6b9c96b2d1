"""Random C signatures, with callers that pass known values and callees that check them.

The two halves compile apart, under ONLY_CALLER and ONLY_CALLEE, so that each can be gcc's.
"""

import random
from dataclasses import dataclass
from typing import Iterator

INTEGERS = {
    "_Bool": 1, "signed char": 8, "unsigned char": 8, "short": 16, "unsigned short": 16, "int": 32,
    "unsigned": 32, "long": 32, "long long": 64, "unsigned long long": 64,
}  # fmt: skip
REALS = ["float", "double", "float", "double", "long double"]
PROMOTED = {"float": "double", **{name: "int" for name, bits in INTEGERS.items() if bits < 32}}


@dataclass(frozen=True)
class Type:
    name: str
    leaves: tuple[tuple[str, str], ...]  # How to reach each scalar, and its type.


def scalar(name: str) -> Type:
    return Type(name, (("", name),))


class Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.definitions: list[str] = []

    def any_type(self, depth: int = 0) -> Type:
        if depth < 2 and self.rng.random() < (0.15 if depth else 0.4):
            return self.aggregate(depth)
        return scalar(self.rng.choice(REALS if self.rng.random() < 0.45 else list(INTEGERS)))

    def aggregate(self, depth: int) -> Type:
        rng = self.rng
        keyword = "union" if rng.random() < 0.12 else "struct"
        uniform = scalar(rng.choice(REALS)) if rng.random() < 0.35 else None
        members: list[str] = []
        leaves: list[tuple[str, str]] = []
        for index in range(rng.choice([1, 1, 2, 2, 2, 3, 4, 5])):
            member = uniform or self.any_type(depth + 1)
            name, suffix, paths = f"m{index}", "", [""]
            if rng.random() < 0.15:
                length = rng.choice([1, 2, 3, 7])
                suffix, paths = f"[{length}]", [f"[{i}]" for i in range(length)]
            elif member.name in ("int", "unsigned") and rng.random() < 0.4:
                suffix, member = " : 9", Type(member.name, (("", "unsigned char"),))
            members.append(f"{member.name} {name}{suffix};")
            if keyword == "struct" or index == 0:
                leaves += [(f".{name}{p}{rest}", kind) for p in paths for rest, kind in member.leaves]
        attribute = rng.choices(["", "packed", "aligned(16)"], [20, 1, 1])[0]
        tag = f"{keyword} t{len(self.definitions)}"
        self.definitions.append(f"{tag} {{ {' '.join(members)} }} __attribute__(({attribute}));")
        return Type(tag, tuple(leaves))

    def values(self, variable: str, kind: Type) -> Iterator[tuple[str, str]]:
        for path, name in kind.leaves:
            if name in INTEGERS:
                yield variable + path, f"({name}){self.rng.getrandbits(INTEGERS[name])}ULL"
            else:
                yield variable + path, f"{self.rng.randint(-9999, 9999) / 8}"

    def function(self, name: str) -> tuple[str, str, str]:
        """The prototype, the callee, and the caller's statements."""
        rng = self.rng
        result = self.any_type()
        arguments = [self.any_type() for _ in range(rng.choice([1, 2, 3, 5, 8, 12, 20]))]
        named = rng.randint(1, len(arguments)) if rng.random() < 0.3 else None
        if named:
            promote = [scalar(PROMOTED[t.name]) if t.name in PROMOTED else t for t in arguments]
            arguments[named - 1 :] = promote[named - 1 :]
        variables = [f"{kind.name} a{i}" for i, kind in enumerate(arguments)]
        heading = f"{result.name} {name}({', '.join(variables[:named] + ['...'] * bool(named))})"
        passed = [pair for i, kind in enumerate(arguments) for pair in self.values(f"a{i}", kind)]
        returned = list(self.values("r", result))

        callee = [f"{heading} {{"]
        if named:
            callee.append(f"va_list list; va_start(list, a{named - 1});")
            for variable, kind in zip(variables[named:], arguments[named:]):
                callee.append(f"{variable} = va_arg(list, {kind.name});")
            callee.append("va_end(list);")
        callee += [*checks(passed), f"{result.name} r;", *assignments(returned), "return r; }"]
        caller = ["{", *(f"{variable};" for variable in variables), *assignments(passed)]
        caller.append(f"{result.name} r = {name}({', '.join(f'a{i}' for i in range(len(arguments)))});")
        return f"{heading};", "\n".join(callee), "\n".join([*caller, *checks(returned), "}"])


def assignments(pairs: list[tuple[str, str]]) -> list[str]:
    return [f"{place} = {value};" for place, value in pairs]


def checks(pairs: list[tuple[str, str]]) -> list[str]:
    return [f"if ({place} != {value}) wrong(__LINE__);" for place, value in pairs]


def program(seed: int, functions: int) -> str:
    """It prints the line of each check that fails, and then `done`."""
    generator = Generator(seed)
    prototypes, callees, calls = zip(*(generator.function(f"f{i}") for i in range(functions)))
    return "\n".join([
        "#include <stdarg.h>", "int printf(const char *, ...);", "void wrong(int);",
        *generator.definitions, *prototypes,
        "#ifndef ONLY_CALLER", *callees, "#endif",
        "#ifndef ONLY_CALLEE", 'void wrong(int line) { printf("line %d\\n", line); }',
        *(f"void call{i}(void) {call}" for i, call in enumerate(calls)),
        "int main(void) {", *(f"call{i}();" for i in range(functions)), 'printf("done\\n"); }',
        "#endif\n",
    ])  # fmt: skip
