"""The benchmarks' cycle model, on blocks whose stalls can be counted by hand."""

import unittest

import trials  # noqa: F401 (puts benchmarks/ on the path)
from pipeline import block_cycles


class PipelineModel(unittest.TestCase):
    def test_blocks_take_their_instructions_and_stalls(self):
        for block, cycles in {
            "add r0, r1, #1; add r0, r0, r0; bx lr": 3,
            "ldr r0, [r1]; add r0, r0, #1": 4,
            "ldr r0, [r1]; mov r2, #1; mov r3, #2; str r0, [r1]": 4,
            "ldrh r0, [r1]; cmp r0, #0": 5,
            "ldrhi r0, [r1]; cmp r0, #0": 4,
            "ldr r0, [r1]; mov r0, #1": 2,
            "mul r0, r1, r2; bic r3, r0, #1; str r3, [r1]": 6,
            "umull r0, r1, r2, r3; mov r2, r1": 6,
            "add r0, r1, r2, lsl #2; ldr r0, [r0]": 3,
            "vldr d1, [r0]; vmov r0, s3": 5,
            "vmul.f64 d0, d1, d2; vmla.f64 d0, d3, d4": 7,
            "pop {r4, r5, r6, r7}; mov r0, r7": 5,
            "vpush {d8-d11}; mov r0, #0": 3,
        }.items():
            with self.subTest(block):
                self.assertEqual(block_cycles(block.split("; ")), cycles)
