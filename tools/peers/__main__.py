"""Checks quant-ops against its front ends, IREE, and the formats of ONNX, PyTorch, MX and GGUF."""

import argparse
import functools
import importlib.metadata
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from . import (
    activations,
    decoder,
    decoder_checks,
    formats,
    iree_host,
    jax_models,
    model_formats,
    onnx_ops,
    stablehlo_models,
    torch_models,
    tosa_models,
)
from .common import ROOT, Case, Mismatch, quant_opt, quant_run, require_close

CASES: dict[str, Callable[[], Case]] = {
    "torch-pt2e": torch_models.pt2e_network,
    "torch-pt2e-odd-shapes": torch_models.pt2e_odd_shapes,
    "torch-made-from-codes": torch_models.made_from_codes,
    "torch-torchao-dynamic": torch_models.torchao_dynamic,
    "torch-torchao-bf16": torch_models.torchao_bf16,
    "jax-int8": jax_models.int8_dense,
    "jax-fp8": jax_models.fp8_dense,
    "tosa-int8": tosa_models.int8_network,
    "stablehlo-int8": stablehlo_models.int8_network,
}
PACKAGES = {
    "torch": ["torch", "torchao", "torch-mlir"],
    "jax": ["jax", "neural-compressor", "torch-mlir"],
    "tosa": ["iree-base-compiler"],
    "stablehlo": ["iree-base-compiler", "torch-mlir"],
}
KEPT = ROOT / "test" / "Conversion" / "Inputs"


def keep(name: str, case: Case) -> None:
    """Saves a case for the lit tests, which need none of the peers."""
    packages = PACKAGES[name.split("-")[0]]
    versions = ", ".join(f"{p} {importlib.metadata.version(p)}" for p in packages)
    header = f"// Written by `tools/peers/run --write`, with {versions}.\n"
    (KEPT / f"{name}.mlir").write_text(header + case.text)
    np.savez(KEPT / f"{name}.npz", *case.inputs, expected=case.expected, tolerance=case.tolerance)


def check(case: Case) -> str:
    report = quant_opt(case.text, "--quant-ops-report")
    integer = re.findall(r"^line \d+ +(\w+) .* integer$", report, re.M)
    if integer != case.layers:
        raise Mismatch(f"on integer products are {integer}, not {case.layers}")
    ours = require_close(quant_run(case.text, case.inputs)[0], case.expected, case.tolerance)
    hosted = require_close(iree_host.run(case.text, case.inputs)[0], case.expected, case.tolerance)
    return f"{len(integer)} integer layers; error {ours:.1e} in quant-run, {hosted:.1e} in IREE"


def front_ends(write: bool) -> Iterator[tuple[str, Callable[[], object]]]:
    def make_and_check(name: str) -> str:
        case = CASES[name]()
        if write:
            keep(name, case)
        return check(case)

    def keep_composites() -> str:
        keep("jax-composites", jax_models.int8_composites())
        return "written"

    for name in CASES:
        yield name, functools.partial(make_and_check, name)
    if write:
        yield "jax-composites", keep_composites


def write_table(first_heading: str, rows: list[list[str]]) -> None:
    """Replaces the rows of a table in docs/formats.md."""
    page = ROOT / "docs" / "formats.md"
    body = "".join(f"| {' | '.join(cells)} |\n" for cells in rows)
    table = re.compile(rf"^(\| {first_heading} \|.*\n.*\n)(\|.*\n)*", re.M)
    page.write_text(table.sub(lambda match: match[1] + body, page.read_text()))


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/peers/run", description=__doc__)
    parser.add_argument("--write", action="store_true", help="update docs/formats.md and the tests")
    parser.add_argument("--decoders", type=Path, help="only save the benchmark's layers there")
    parser.add_argument("--only", default="", metavar="REGEX", help="run the checks so named")
    options = parser.parse_args()
    if options.decoders:
        decoder.save_all(options.decoders)
        return 0
    write = options.write
    rows = list(formats.equivalences())
    checks = [*front_ends(write), *decoder_checks.checks(), *onnx_ops.checks()]
    checks += activations.checks()
    checks += [(f"{row.name} in {row.peer}", row.check) for row in model_formats.rows()]
    checks += [(row.peer, each) for row in rows for each in row.checks]
    checks = [(name, run) for name, run in checks if re.search(options.only, name)]
    failed = 0
    for name, run in checks:
        try:
            print(f"{name}: {run() or 'the same bits'}", flush=True)
        except Mismatch as error:
            failed += 1
            print(f"{name}: FAILED: {error}", flush=True)
    if write and not failed:
        write_table("quant_ops", [[row.ours, row.peer] for row in rows])
        write_table("Format", [row.cells() for row in model_formats.rows()])
    print(f"{len(checks) - failed} passed, {failed} failed")
    return int(failed > 0)


sys.exit(main())
