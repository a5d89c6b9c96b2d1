"""Every tests/programs/NAME.c prints NAME.out, however it is compiled."""

import itertools
import random

import trials
from campaign import Plan, examine_file
from support import ARM, DirectoryTest, built_targets

PROGRAMS = sorted((trials.ROOT / "tests/programs").glob("*.c"))


class Programs(DirectoryTest):
    def test_at_each_level_and_under_random_orders(self) -> None:
        self.assertGreater(len(PROGRAMS), 10)
        plan = Plan(orders=1, both_modes=True, levels=(["-O0"], ["-O1"], ["-O2"], ["-Os"]))
        for source in PROGRAMS:
            with self.subTest(source.name):
                self.assertFalse(examine_file(ARM, source, plan).faults)

    def test_split_programs_link_with_the_half_that_gcc_compiles(self) -> None:
        split = [source for source in PROGRAMS if b"ONLY_CALLER" in source.read_bytes()]
        self.assertGreaterEqual(len(split), 3)
        halves = itertools.permutations(["-DONLY_CALLER", "-DONLY_CALLEE"])
        for tools, source, (ours, theirs) in itertools.product(built_targets(), split, halves):
            if not trials.is_for(source, tools.target):
                continue
            self.succeed(*tools.target.gcc(), "-O1", "-w", theirs, "-c", source, "-o", "gcc.o")
            for flags in (["-O0"], ["-O2"], trials.random_order(random.Random(source.name + ours))):
                with self.subTest(source.name, target=tools.target.name, ours=ours, flags=flags):
                    self.succeed(*tools.rtlcc, *flags, "-fverify", "-static", ours, source, "gcc.o")
                    output = tools.run(self.directory / "a.out").stdout
                    self.assertEqual(output, source.with_suffix(".out").read_bytes())
