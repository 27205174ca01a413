"""Runs seeded programs on both back ends, and compares the results with NumPy.

Every kind is run for every seed. A program that fails is shrunk, and left in a folder with
its arrays; the first lines of its program.mlir are the commands that run it.
"""

import argparse
import concurrent.futures
import functools
import os
import shlex
import sys
from pathlib import Path

from harness import (
    contractions,
    elementwise,
    exports,
    graphs,
    language,
    mixed,
    patterns,
    raising,
    runner,
)
from harness.choices import Choices, shrink
from harness.program import Program

KINDS = {
    generate.__name__: generate
    for generate in (
        elementwise.quantize,
        elementwise.dequantize,
        elementwise.quantize_dynamic,
        elementwise.requantize,
        contractions.conv,
        contractions.conv_transpose,
        contractions.layer,
        contractions.uneven_layer,
        contractions.matmul,
        contractions.real_conv,
        contractions.real_matmul,
        contractions.block_layer,
        language.language_layer,
        language.quantized_activations,
        graphs.network,
        graphs.storage_ops,
        graphs.unified,
        graphs.integer_only,
        raising.raised,
        exports.exported_dequantize,
        exports.fake_quantize,
        exports.integer_product,
        exports.exported_product,
        mixed.mixed,
    )
}


def generate(options, kind, seed, forced=None):
    program = Program(Choices(kind, seed, forced))
    KINDS[kind](program)
    if options.patterns:
        patterns.replace_passes(program)
    program.route = options.route
    return program


def shrunk(kind, seed, backend, failure, options):
    def fails(forced):
        program = generate(options, kind, seed, forced)
        again = runner.check(program, backend, options.flags)
        return again and again.category == failure.category and program.choices.made

    choices = generate(options, kind, seed).choices.made
    return generate(options, kind, seed, shrink(choices, fails, options.shrink))


def try_program(options, job):
    seed, kind = job
    program = generate(options, kind, seed)
    for backend in options.backend or ["loops", "cpu"]:
        if failure := runner.check(program, backend, options.flags):
            folder = options.failures / f"{kind}-{seed}-{backend}"
            runner.keep(
                shrunk(kind, seed, backend, failure, options), folder, backend, options.flags
            )
            return f"FAIL {folder}: {failure}"
    return None


def seeds(text):
    first, _, end = text.partition(":")
    return range(int(first), int(end or int(first) + 1))


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--seeds", type=seeds, default=range(10), help="N, or FIRST:END without END (0:10)")
    add("--kind", nargs="+", choices=KINDS, default=list(KINDS))
    add("--backend", nargs="+", choices=["loops", "cpu"])
    add("--flags", type=shlex.split, default=[], help="more for quant-run: --flags='--threads=2'")
    add("--patterns", action="store_true", help="apply the patterns in place of the passes")
    add("--route", choices=runner.ROUTES, help="what quant-opt does to each program first")
    add("--bin", type=Path, help="the folder with the tools, if they are not on PATH")
    add("--failures", type=Path, default=Path("build/failures"), help="where to leave them")
    add("--shrink", type=int, default=60, metavar="RUNS", help="to spend on each failure (60)")
    add("--max-failures", type=int, default=5, metavar="N", help="stop after so many (5)")
    add("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def main():
    options = parse_options()
    if options.bin:
        os.environ["PATH"] = f"{options.bin.resolve()}{os.pathsep}{os.environ['PATH']}"
    jobs = [(seed, kind) for seed in options.seeds for kind in options.kind]
    passed = failed = 0
    with concurrent.futures.ProcessPoolExecutor(options.jobs) as pool:
        for message in pool.map(functools.partial(try_program, options), jobs):
            if message is None:
                passed += 1
                continue
            failed += 1
            print(message, flush=True)
            if failed == options.max_failures:
                pool.shutdown(cancel_futures=True)
                break
    print(f"programs: {passed} right, {failed} wrong")
    return 1 if failed or not passed else 0


if __name__ == "__main__":
    sys.exit(main())
