"""quant_ops.optimize runs passes on text, and its errors are exceptions."""

import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import quant_ops

TEXT = (Path(__file__).parents[2] / "Examples/grouped_conv.mlir").read_text()
PIPELINE = "quant-ops-to-linalg-pipeline{raise}"


class Optimize(unittest.TestCase):
    def test_values_stay(self):
        lowered = quant_ops.optimize(TEXT, PIPELINE)
        self.assertNotIn("quant_ops", lowered)
        Path("before.mlir").write_text(TEXT)
        Path("after.mlir").write_text(lowered)
        before, after = (quant_ops.Session(f"{n}.mlir").run(None, {}) for n in ("before", "after"))
        np.testing.assert_array_equal(before, after)

    def test_anchor_is_optional(self):
        pipelines = ["func.func(cse),canonicalize", "builtin.module(func.func(cse),canonicalize)"]
        with ThreadPoolExecutor(2) as pool:
            bare, anchored = pool.map(lambda p: quant_ops.optimize(TEXT, p), pipelines)
        self.assertEqual(bare, anchored)
        self.assertIn("quant_ops.conv", bare)

    def test_errors(self):
        for text, pipeline, message in [
            ("func.func @f(", PIPELINE, "<text>:1:13: error"),
            ("[" * 10000, PIPELINE, "nest"),
            (TEXT, "no-such-pass", "'no-such-pass' does not refer to a registered pass"),
            (TEXT, "builtin.module(cse", "unbalanced parentheses"),
            (TEXT, "quant-ops-to-cpu-pipeline{cpu=abacus}", "unknown CPU 'abacus'"),
        ]:
            with self.subTest(message), self.assertRaisesRegex(quant_ops.Error, message):
                quant_ops.optimize(text, pipeline)


unittest.main()
