"""Stands in for quant-run on another processor: compiles the program, and runs it in QEMU."""

import argparse
import re
import subprocess
from pathlib import Path

import numpy as np

INPUTS = Path(__file__).with_name("Inputs")
BOARD = Path(__file__).resolve().parents[2] / "docs/examples/board"
DTYPES = {"float": "f4", "double": "f8"}
# By the start of the triple: the emulator or the board, the type of a size, and clang's flags.
MACHINES = {
    "aarch64": ("qemu-aarch64", np.int64, []),
    "arm": ("qemu-arm", np.int32, []),
    "i686": ("qemu-i386", np.int32, ["-mstackrealign"]),
    "thumbv7em": ("mps2-an386", np.int32, ["-mcpu=cortex-m4"]),
    "thumbv8.1m": ("mps3-an547", np.int32, ["-mcpu=cortex-m55"]),
}


def compile_program(options, arrays):
    flags = [f"--triple={options.triple}", f"--cpu={options.cpu}", f"--features={options.features}"]
    if not options.no_specialize:
        flags += [f"--shape={'x'.join(map(str, array.shape))}" for array in arrays]
    command = ["quant-compile", options.file, "-o", "model.o", "--header=model.h", *flags]
    subprocess.run(command, check=True)
    return Path("model.h").read_text()


def describe(header, name):
    """Returns a port's sizes, None where they are dynamic; its element type; and its C type."""
    sizes, element = re.search(rf"/\* {name}: tensor<((?:[\d?]+x)*)(\w+)>", header).groups()
    c_type = re.search(rf"(\w+) \*+{name},", header).group(1)
    return [None if s == "?" else int(s) for s in sizes.split("x")[:-1]], element, c_type


def write_driver(header, arrays, results, intptr):
    """Each result is written as its sizes and then its bytes."""
    before, arguments, after = [], [], []
    for i, array in enumerate(arrays):
        sizes, element, c_type = describe(header, f"input{i}")
        array = array.astype(intptr) if element == "index" else array
        data = ",".join(map(str, array.tobytes() or b"\0"))
        before.append(f"static const _Alignas(8) uint8_t x{i}[] = {{{data}}};")
        arguments.append(f"(const {c_type} *)x{i}")
        if None in sizes:
            arguments.append(f"(size_t[]){{{','.join(map(str, array.shape))}}}")
    for i in range(results):
        sizes, _, c_type = describe(header, f"output{i}")
        size = "*".join([f"sizeof({c_type})", *(f"s{i}[{d}]" for d in range(len(sizes)))])
        before.append(f"size_t s{i}[] = {{{','.join(str(s or 0) for s in [*sizes, 0])}}};")
        before.append(f"{c_type} *y{i} = malloc({size});")
        arguments.append(f"&y{i}, s{i}" if None in sizes else f"y{i}")
        after.append(f"emit(s{i}, {len(sizes)} * sizeof(size_t)); emit(y{i}, {size});")
    call = f"if (model_run({', '.join([*arguments, 'malloc(MODEL_WORKSPACE_SIZE)'])})) return 1;"
    lines = ['#include "model.h"', "int main(void) {", *before, call]
    Path("driver.c").write_text("\n".join([*lines, *after, "return 0; }"]))


def run_driver(triple, machine, flags):
    """Returns what it has written."""
    is_board = triple.startswith("thumb")
    flags = [*flags, "-include", INPUTS / ("cortex-m.c" if is_board else "linux.c")]
    if is_board:
        flags += ["-I", BOARD, "-T", BOARD / "board.ld"]
    flags += ["-ffreestanding", "-nostdlib", "-static", "-fuse-ld=lld", "-o", "driver"]
    subprocess.run(["clang", f"--target={triple}", *flags, "driver.c", "model.o"], check=True)
    if not is_board:
        return subprocess.check_output([machine, "-cpu", "max", "./driver"])
    flags = ["-M", machine, "-nic", "none", "-display", "none", "-semihosting", "-kernel", "driver"]
    subprocess.run(["qemu-system-arm", *flags], check=True, timeout=60, stderr=subprocess.DEVNULL)
    return Path("output.bin").read_bytes()


def save_results(header, data, paths, intptr):
    for i, path in enumerate(paths):
        sizes, element, c_type = describe(header, f"output{i}")
        shape = np.frombuffer(data, intptr, len(sizes))
        dtype = intptr if element == "index" else DTYPES.get(c_type, c_type.removesuffix("_t"))
        array = np.frombuffer(data, dtype, shape.prod(), shape.nbytes).reshape(shape)
        data = data[shape.nbytes + array.nbytes :]
        np.save(path, array.view(np.float16) if element == "f16" else array)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--backend", choices=["cpu"])
    parser.add_argument("--no-specialize", action="store_true")
    parser.add_argument("--threads", help="ignored: an object file has one thread")
    for flag in ("--triple", "--cpu", "--features"):
        parser.add_argument(flag, default="")
    for flag in ("--input", "--output"):
        parser.add_argument(flag, action="append", default=[])
    options = parser.parse_args()

    machine, intptr, flags = next(v for k, v in MACHINES.items() if options.triple.startswith(k))
    arrays = [np.load(path) for path in options.input]
    header = compile_program(options, arrays)
    write_driver(header, arrays, len(options.output), intptr)
    save_results(header, run_driver(options.triple, machine, flags), options.output, intptr)


if __name__ == "__main__":
    main()
