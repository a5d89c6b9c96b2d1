#!/usr/bin/env python3
"""Measures how fast rtlcc searches, against one `gcc -O2 -S` of the same function.

  step     one search step on instances of 50 to 200 RTLs
  rate     distinct instances found on one core, without costs and with them
  threads  two threads against one, by the clock: run it on an idle machine
  scale    time for each instance, and peak memory, at two sizes of space
"""

import argparse
from pathlib import Path
from typing import Any

import harness
from harness import Command, Usage, figure, geometric_mean, table

SOURCES = sorted((harness.HERE / "loops").glob("*.c"))
LOOPS = [source for source in SOURCES if source.stem != "main"]


def gcc_seconds(source: Path) -> float:
    command = [*harness.TARGETS["arm"].gcc(), "-O2", "-S", source, "-o", "-"]
    return harness.least_seconds(command, 7)


def explore(
    rtlcc: Path, function: str, inputs: Command, limit: int, cost: str = "none", jobs: int = 1
) -> tuple[dict[str, Any], Usage]:
    options = [f"--function={function}", f"--max-instances={limit}", f"--cost={cost}"]
    report, usage = harness.run_for_json([rtlcc, "explore", *options, f"--jobs={jobs}", *inputs])
    return report["functions"][0], usage


def step(options: argparse.Namespace) -> str:
    rows, shares = [], []
    for source in LOOPS:
        timer = options.rtlcc.parent / "benchmarks" / "search_step"
        instances, rtls, seconds = harness.run([timer, source]).output.decode().split()
        if int(instances) == 0:
            continue
        gcc = gcc_seconds(source)
        shares.append(gcc / float(seconds))
        cells = [f"{float(seconds) * 1e6:.0f}", f"{gcc * 1e3:.1f}", f"{shares[-1]:.0f}"]
        rows.append([source.stem, instances, rtls, *cells])
    rows.append(["geometric mean", "", "", "", "", figure(geometric_mean(shares), ".0f")])
    header = ["function", "instances", "mean RTLs", "step, µs", "gcc, ms", "steps in one gcc"]
    return table("One search step", header, rows)


def rate(options: argparse.Namespace) -> str:
    rows, rates = [], []
    for source in LOOPS:
        gcc = gcc_seconds(source)
        plain, _ = explore(options.rtlcc, source.stem, [source], options.instances)
        costed, _ = explore(options.rtlcc, source.stem, SOURCES, options.instances, "all")
        rates.append([gcc * found["instances"] / found["cpu_seconds"] for found in (plain, costed)])
        cells = [f"{plain['instances']:,}", str(costed["runs"]), f"{gcc * 1e3:.1f}"]
        rows.append([source.stem, *cells, *(f"{value:.0f}" for value in rates[-1])])
    means = [f"{geometric_mean(column):.0f}" for column in zip(*rates)]
    rows.append(["geometric mean", "", "", "", *means])
    header = ["function", "instances", "runs", "gcc, ms", "--cost none", "--cost all"]
    return table("Instances found in the processor time of one gcc run", header, rows)


def threads(options: argparse.Namespace) -> str:
    """The quickest of several runs each, taken in turns: the clock of a shared host is noisy."""
    rows, gains = [], []
    for source in LOOPS:
        runs = [
            explore(options.rtlcc, source.stem, [source], options.instances, jobs=jobs)[0]
            for jobs in (1, 2) * 7
        ]
        one, two = (min(runs[first::2], key=lambda found: found["seconds"]) for first in (0, 1))
        gains.append(one["seconds"] / two["seconds"])
        cells = [one["seconds"], two["seconds"], gains[-1], two["cpu_seconds"] / one["cpu_seconds"]]
        rows.append([source.stem, *(f"{cell:.2f}" for cell in cells)])
    rows.append(["geometric mean", "", "", f"{geometric_mean(gains):.2f}", ""])
    header = ["function", "one thread, s", "two, s", "speed-up", "processor time, two to one"]
    return table("Two threads against one", header, rows)


def scale(options: argparse.Namespace) -> str:
    """No benchmark has a million instances under the fifteen phases alone."""
    inputs = ["--extra-phases=pm", harness.HERE / "programs" / "jpeg.c"]
    rows = []
    for limit in (options.large // 10, options.large):
        found, usage = explore(options.rtlcc, "transform_rows", inputs, limit)
        counts = [found["instances"], found["expanded"]]
        times = [f"{found['cpu_seconds'] / count * 1e6:.0f}" for count in counts]
        rows.append([*(f"{count:,}" for count in counts), *times, f"{usage.kilobytes // 1024}"])
    header = ["instances", "expanded", "µs an instance", "µs an expansion", "peak MiB"]
    return table("transform_rows in jpeg.c, with phases p and m", header, rows)


def main() -> int:
    parts = {part.__name__: part for part in (step, rate, threads, scale)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all four")
    parser.add_argument("--rtlcc", type=Path, default=harness.BUILD / "rtlcc")
    parser.add_argument("--instances", type=int, default=20_000, help="for rate and threads")
    parser.add_argument("--large", type=int, default=1_000_000, help="for scale")
    options = parser.parse_args()
    for name in options.parts or parts:
        if name not in parts:
            parser.error(f"there is no part called {name}")
        print(parts[name](options), flush=True)
    return 0


if __name__ == "__main__":
    harness.run_script(main)
