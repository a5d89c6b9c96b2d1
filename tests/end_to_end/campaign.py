#!/usr/bin/env python3
"""Compiles programs under random phase orders, runs them, and explains each wrong result.

The programs are C files, or come from Csmith. Each is compared with its NAME.out, or with gcc.

  campaign.py --csmith 100 --orders 3
  campaign.py --levels --orders 200 --both-modes benchmarks/programs/*.c
"""

import argparse
import itertools
import random
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Callable, Iterable, Sequence

import trials
from shrink import shrink
from trials import Failure, Flags, Subject, Tools, run_script

CSMITH_FLAGS = ["-I/usr/include/csmith"]


@dataclass(frozen=True)
class Plan:
    orders: int = 3
    both_modes: bool = False  # That many orders under early assignment, and again under late.
    levels: Sequence[Flags] = ()
    seed: int = 1
    shrink: bool = True

    def configurations(self, name: str) -> list[Flags]:
        rng = random.Random(f"{self.seed} {name}")
        modes = ["early", "late"] if self.both_modes else [None]
        orders = [trials.random_order(rng, mode) for _ in range(self.orders) for mode in modes]
        return [*self.levels, *orders]


@dataclass
class Tally:
    programs: int = 0
    builds: int = 0
    faults: list[str] = field(default_factory=list)


def examine(subject: Subject, plan: Plan, configurations: list[Flags]) -> Tally:
    """Stops at a program's first fault, since later ones mostly repeat it."""
    tally = Tally(programs=1)
    for flags in configurations:
        tally.builds += 1
        fault = subject.find_fault(flags)
        if fault is None:
            continue
        report = f"{subject.source} {shlex.join(subject.flags + flags)}\n  {fault.kind}: {fault.detail}"
        if plan.shrink:
            case = shrink(subject, flags, fault)
            report += f"\n  shrunk to {shlex.join(case.flags())}\n  {case.culprit()}"
        tally.faults.append(report)
        break
    return tally


def examine_file(tools: Tools, source: Path, plan: Plan) -> Tally:
    if not trials.is_for(source, tools.target):
        return Tally()
    with trials.subject_from(tools, source) as subject:
        return examine(subject, plan, plan.configurations(source.stem))


def csmith_options(seed: int) -> list[str]:
    """Many small programs find more in a second than a few large ones, so most are small."""
    rng = random.Random(seed)
    options = ["--seed", str(seed), "--max-funcs", str(rng.choice([2, 3, 3, 4, 5, 10]))]
    options += ["--max-block-depth", str(rng.choice([3, 3, 4, 5])), "--max-array-len-per-dim", "6"]
    chances = {"--no-volatiles": 0.5, "--no-longlong": 0.3, "--no-pointers": 0.15, "--no-jumps": 0.2}
    return options + [option for option, chance in chances.items() if rng.random() < chance]


def csmith_program(tools: Tools, seed: int, corpus: Path) -> tuple[Path, bytes]:
    """The source and gcc's output, which are kept. No output if gcc's build takes over a second."""
    source = corpus / f"csmith-{seed}.c"
    answer = source.with_suffix(f".{tools.target.name}")
    if not answer.exists():
        corpus.mkdir(parents=True, exist_ok=True)
        source.write_bytes(trials.must_succeed(["csmith", *csmith_options(seed)], cwd=corpus))
        answer.write_bytes(trials.reference_output(tools, source, CSMITH_FLAGS, cpu_seconds=1) or b"")
    return source, answer.read_bytes()


def examine_csmith(tools: Tools, seed: int, plan: Plan, corpus: Path) -> Tally:
    source, expected = csmith_program(tools, seed, corpus)
    if not expected:
        return Tally()
    configurations = plan.configurations(source.stem)
    if not plan.levels and seed % 4 == 0:
        configurations.append(random.Random(seed).choice([["-O1"], ["-O2"], ["-O2"], ["-Os"]]))
    with Subject(tools, source, expected, CSMITH_FLAGS, cpu_seconds=5) as subject:
        return examine(subject, plan, configurations)


def run_all(tasks: Iterable[Callable[[], Tally]], options: argparse.Namespace, total: Tally) -> None:
    pool = ThreadPoolExecutor(options.jobs)
    try:
        for tally in pool.map(lambda task: task(), tasks):
            total.programs += tally.programs
            total.builds += tally.builds
            total.faults += tally.faults
            for report in tally.faults:
                print(f"\rFAULT {report}", flush=True)
            if sys.stderr.isatty():
                print(f"\r{total.programs} programs ", end="", file=sys.stderr)
            if len(total.faults) >= options.max_faults:
                return
    finally:
        pool.shutdown(cancel_futures=True)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("sources", nargs="*", type=Path, metavar="FILE.c")
    add("--csmith", type=int, default=0, metavar="N", help="test N Csmith programs that end")
    add("--seed", type=int, default=1, help="of the orders, and of the first Csmith program")
    add("--orders", type=int, default=3, metavar="N", help="random orders for each program")
    add("--both-modes", action="store_true", help="N orders in each mode of register assignment")
    add("--levels", action="store_true", help="also -O0, -O1, -O2, -Os and -phases=bskhc")
    add("--no-shrink", action="store_true")
    add("--max-faults", type=int, default=10, metavar="N", help="stop after N faults")
    add("--corpus", type=Path, default=trials.ROOT / "build/csmith", help="keeps Csmith's programs")
    add("--target", default="arm", choices=trials.TARGETS)
    add("--rtlcc", type=Path, default=trials.ROOT / "build/rtlcc")
    add("--jobs", type=int, default=1)
    options = parser.parse_args()
    if not options.sources and not options.csmith:
        parser.error("name some C files, or give --csmith N")
    return options


def main() -> int:
    options = parse_options()
    tools = Tools(options.rtlcc, trials.TARGETS[options.target])
    levels = trials.LEVELS if options.levels else ()
    plan = Plan(options.orders, options.both_modes, levels, options.seed, not options.no_shrink)
    total = Tally()
    run_all([partial(examine_file, tools, s, plan) for s in options.sources], options, total)
    wanted = total.programs + options.csmith
    seeds = itertools.count(options.seed)
    while total.programs < wanted and len(total.faults) < options.max_faults:
        batch = list(itertools.islice(seeds, wanted - total.programs))
        if batch[0] - options.seed > 20 + 2 * options.csmith:
            raise Failure("gcc cannot build Csmith's programs; is libcsmith-dev installed?")
        run_all([partial(examine_csmith, tools, s, plan, options.corpus) for s in batch], options, total)
    print(f"\r{total.programs} programs, {total.builds} builds, {len(total.faults)} faults")
    return 1 if total.faults else 0


if __name__ == "__main__":
    run_script(main)
