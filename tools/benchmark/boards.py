"""Counts the instructions of TFLite models on a Cortex-M4 and an M55, under QEMU.

Each result, there and on the host, must equal TFLite Micro's.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import quant_ops
from tflite_micro.python.tflite_micro.runtime import Interpreter
from tflite_micro.tensorflow.lite.micro.python.schema_py_generated import Model

from . import BIN, ROOT

SUPPORT = ROOT / "docs" / "examples" / "board"


@dataclass
class Board:
    name: str
    triple: str
    cpu: str
    # With -icount shift=0 an instruction takes a nanosecond, so this is the clock's period.
    instructions_per_tick: float


BOARDS = [
    Board("mps2-an386", "thumbv7em-none-eabihf", "cortex-m4", 40),
    Board("mps3-an547", "thumbv8.1m.main-none-eabihf", "cortex-m55", 31.25),
]


@dataclass
class Case:
    inputs: list[Any]
    outputs: list[Any]


class WrongResult(Exception):
    pass


def make_cases(path: Path, count: int) -> list[Case]:
    graph = Model.GetRootAs(path.read_bytes()).Subgraphs(0)
    oracle = Interpreter.from_file(str(path), arena_size=1 << 26)
    rng = np.random.default_rng(0)

    def draw(number: int) -> Any:
        details = oracle.get_input_details(number)
        if details["dtype"] == np.float32:
            return rng.standard_normal(details["shape"], np.float32)
        # Noise over all the codes would saturate a classifier, which hides faults.
        limits = np.iinfo(details["dtype"])
        low, high = np.sort(rng.integers(limits.min, limits.max, 2, endpoint=True))
        return rng.integers(low, high, details["shape"], details["dtype"], endpoint=True)

    cases = []
    for _ in range(count):
        inputs = [draw(i) for i in range(graph.InputsLength())]
        for i, array in enumerate(inputs):
            oracle.set_input(array, i)
        oracle.invoke()
        cases.append(Case(inputs, [oracle.get_output(i) for i in range(graph.OutputsLength())]))
    return cases


def check(found: list[bytes], cases: list[Case], where: str) -> None:
    wanted = [b"".join(array.tobytes() for array in case.outputs) for case in cases]
    if wrong := sum(x != y for x, y in zip(found, wanted, strict=True)):
        raise WrongResult(f"{wrong} of {len(cases)} results {where} differ from TFLite Micro's")


def check_host(session: quant_ops.Session, cases: list[Case]) -> None:
    names = [port.name for port in session.get_inputs()]
    results = [session.run(None, dict(zip(names, case.inputs, strict=True))) for case in cases]
    check([b"".join(array.tobytes() for array in some) for some in results], cases, "on the host")


def write_main(case: Case) -> str:
    """Each run leaves its outputs and then its ticks in the file."""
    arrays = {f"x{i}": array for i, array in enumerate(case.inputs)}
    results = {f"y{i}": array for i, array in enumerate(case.outputs)}
    ports = arrays | results
    return f"""
#include "board.h"
#include "model.h"
static _Alignas(8) char {", ".join(f"{name}[{array.nbytes}]" for name, array in ports.items())};
static _Alignas(MODEL_WORKSPACE_ALIGNMENT) char workspace[MODEL_WORKSPACE_SIZE];
int main(void) {{
  while ({" && ".join(f"board_read({name}, sizeof {name})" for name in arrays)}) {{
    uint32_t start = board_ticks();
    if (model_run({"".join(f"(void *){name}, " for name in ports)}workspace))
      return 1;
    uint32_t ticks = board_ticks() - start;
    {" ".join(f"board_write({name}, sizeof {name});" for name in results)}
    board_write(&ticks, sizeof ticks);
  }}
  return 0;
}}
"""


def measure(path: Path, cases: list[Case], board: Board, folder: Path) -> list[str]:
    """Returns the instructions of the slowest run, and the flash, workspace and stack."""

    def run(*command: str | Path) -> str:
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise WrongResult(f"{Path(command[0]).name} failed for {board.name}:\n{done.stderr}")
        return done.stdout

    target = [f"--triple={board.triple}", f"--cpu={board.cpu}"]
    report = run(BIN / "quant-compile", path, *target, "-o=model.o", "--header=model.h", "--report")
    (folder / "main.c").write_text(write_main(cases[0]))
    (folder / "input.bin").write_bytes(b"".join(x.tobytes() for c in cases for x in c.inputs))
    run(
        *f"clang --target={board.triple} -mcpu={board.cpu} -Os -ffreestanding -nostdlib".split(),
        *["-fuse-ld=lld", f"-I{SUPPORT}", f"-T{SUPPORT}/board.ld", f"{SUPPORT}/board.c"],
        *["main.c", "model.o", "-o", "model.elf"],
    )
    run(
        *f"qemu-system-arm -M {board.name} -nic none -display none -kernel model.elf".split(),
        *["-semihosting", "-icount", "shift=0"],
    )
    rows = np.fromfile(folder / "output.bin", np.uint8).reshape(len(cases), -1)
    check([row[:-4].tobytes() for row in rows], cases, f"on {board.name}")
    ticks = rows[:, -4:].copy().view(np.uint32).max()
    sizes = re.findall(r"^(?:flash|workspace|stack) +(\d+)", report, re.M)
    return [f"{ticks * board.instructions_per_tick / 1e6:.3f}", *(f"{int(n):,}" for n in sizes)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="tools/benchmark/run boards", description=__doc__)
    parser.add_argument("models", nargs="+", type=Path, metavar="MODEL.tflite")
    parser.add_argument("--inputs", type=int, default=100, help="how many (default: 100)")
    options = parser.parse_args()
    if options.inputs < 1:
        parser.error("--inputs must be at least 1")
    print("| Model | File | Core | Instructions, millions | Flash | Workspace | Stack |")
    print("|---|--:|---|--:|--:|--:|--:|")
    for path in options.models:
        try:
            # This comes first, since it says what is wrong with a file.
            session = quant_ops.Session(path)
            cases = make_cases(path, options.inputs)
            check_host(session, cases)
            for board in BOARDS:
                with tempfile.TemporaryDirectory() as folder:
                    figures = measure(path.resolve(), cases, board, Path(folder))
                cells = [path.stem, f"{path.stat().st_size:,}", board.cpu, *figures]
                print(f"| {' | '.join(cells)} |", flush=True)
        except (WrongResult, quant_ops.Error, RuntimeError) as error:
            print(f"{path.name} failed:\n{error}", file=sys.stderr)
            return 1
    return 0


sys.exit(main())
