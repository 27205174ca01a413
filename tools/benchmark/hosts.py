"""What other compilers gain: IREE from our linalg, and stock mlir-opt from our kernels."""

import argparse
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx

from . import BIN, CACHE, ROOT, report
from .layer import Array
from .machine import processor_name
from .model_suites import cosine, reference
from .models import MODELS, fetch
from .peers import (
    OURS,
    PEERS,
    QuantRun,
    Runner,
    Workload,
    compile_for_iree,
    input_flags,
    load_in_iree,
    with_static_shapes,
)
from .stock import Kernels
from .suites import Report, WrongResult, progress, selected
from .timing import Measurement, interleave

NETWORKS = ["resnet18", "mobilenet-v2", "unet"]
Row = dict[str, Measurement]


def _time(name: str, runners: dict[str, Runner], want: Array, rounds: int) -> Row:
    row = {key: Measurement(times) for key, times in interleave(runners, rounds).items()}
    progress(name, row)
    # One flipped tie grows through a network, so results are compared by their cosine.
    if not (found := cosine(runners[OURS].finish(), want)) > 0.98:
        raise WrongResult(f"{name} has a cosine of {found} with the reference")
    return row


def _lowered_in_iree(mlir: Path, arrays: list[Array], folder: Path) -> Runner:
    linalg = folder / "linalg.mlir"
    command: list[Path | str] = [BIN / "quant-opt", mlir, "--quant-ops-to-linalg-pipeline=raise"]
    subprocess.run([*command, "-o", linalg], check=True)
    return load_in_iree(compile_for_iree(linalg, needs_data_tiling=True), arrays, 1)


def _share_of_products(workload: Workload, folder: Path) -> float:
    """The part of quant-run's time that is in convolutions and matmuls, with their epilogues."""
    path = workload.onnx_file(folder)
    flags = [*input_flags(workload.inputs, folder, by_name=True), f"--output={folder}/y.npy"]
    command: list[Path | str] = [BIN / "quant-run", path, *flags, "--profile", "--benchmark=50"]
    profile = subprocess.check_output(command, text=True)
    products = {n.name for n in onnx.load(path).graph.node if re.match("Conv|Gemm", n.op_type)}
    shares = re.findall(r"([\d.]+)%  (.*)", profile)
    return sum(float(share) for share, layer in shares if layer in products) / 100


def _network(name: str, folder: Path, rounds: int) -> tuple[Row, Row]:
    """Returns the times in IREE, and those of the products alone."""
    model = MODELS[name]
    workload = Workload(name, model.examples()[0], fetch(name))
    [image] = workload.inputs.values()
    [want] = reference(onnx.load(fetch(name)), workload.inputs, ["output"])
    mlir, static = folder / "model.mlir", with_static_shapes(workload, folder)
    subprocess.run([BIN / "quant-translate", "--import-onnx", static, "-o", mlir], check=True)

    assert model.write_float
    unquantized = Workload(name, workload.inputs, folder / "float.onnx")
    model.write_float(folder / "float.onnx")
    runners = {OURS: _lowered_in_iree(mlir, [image], folder)}
    for key, source in [("own import", workload), ("float", unquantized)]:
        (folder / key).mkdir()
        runners[key] = PEERS["iree"](source, 1, folder / key)
    in_iree = _time(name, runners, want, rounds)

    share = _share_of_products(workload, folder)
    runners = {OURS: Kernels(mlir, image, want.shape), "quant-run": QuantRun(workload, 1, folder)}
    products = _time(name, runners, want, rounds)
    runners["quant-run"].finish()
    products["quant-run"].times = [share * time for time in products["quant-run"].times]
    return in_iree, products


def _decoders() -> Iterator[Path]:
    """torch-mlir needs another PyTorch than the peers here do, so it has its own environment."""
    folder = CACHE / "decoders"
    if not folder.exists():
        partial = folder.with_suffix(".partial")
        subprocess.run([ROOT / "tools/peers/run", "--decoders", partial], check=True)
        partial.rename(folder)
    yield from sorted(folder.glob("*.mlir"))


def _decoder(mlir: Path, folder: Path, rounds: int) -> Row:
    arrays = np.load(mlir.with_suffix(".npz"))
    (folder / "plain.mlir").symlink_to(mlir)
    runners = {
        OURS: _lowered_in_iree(mlir, [arrays["x"]], folder),
        "as exported": load_in_iree(compile_for_iree(folder / "plain.mlir"), [arrays["x"]], 1),
    }
    return _time(mlir.stem, runners, arrays["expected"], rounds)


def _table(title: str, ours: str, results: dict[str, Row]) -> str:
    others = [key for key in next(iter(results.values())) if key != OURS]
    rows = [
        [name, *map(report.cell, row.values())]
        + [report.times(row[OURS].speedup_over(row[key])) for key in others]
        for name, row in results.items()
    ]
    return report.table([f"{title}, ms", ours, *others, *(f"vs {key}" for key in others)], rows)


def run(options: argparse.Namespace) -> Report:
    """Always on one thread."""
    networks, products, decoders = {}, {}, {}
    for name in (name for name in NETWORKS if selected(name, options)):
        with tempfile.TemporaryDirectory() as folder:
            networks[name], products[name] = _network(name, Path(folder), options.rounds)
    for mlir in (mlir for mlir in _decoders() if selected(mlir.stem, options)):
        with tempfile.TemporaryDirectory() as folder:
            decoders[mlir.stem] = _decoder(mlir, Path(folder), options.rounds)
    tables = [
        ("A network in IREE", "our linalg", networks),
        ("A decoder layer in IREE", "our linalg", decoders),
        ("The products of a network", "our kernels in mlir-opt", products),
    ]
    parts = [f"{processor_name()}.", *(_table(*table) for table in tables if table[-1])]
    return Report("\n\n".join(parts))
