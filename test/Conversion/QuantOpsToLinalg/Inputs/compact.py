"""Checks that lowering leaves constant weights as small as they came."""

import math
import random
import re
import subprocess
import sys

IS_COMPILED = sys.argv[1:] == ["compiled"]
# Kernels pad the columns to whole panels.
COLUMNS, DEPTH, BLOCK = 192 if IS_COMPILED else 200, 512, 32
TENSOR = r"tensor<((?:\d+x)+)([a-z]+)(\d+)\w*>"


def count(shape):
    return math.prod(int(size) for size in shape.split("x") if size)


class Program:
    def __init__(self):
        self.lines = []
        self.bytes = 0

    def add(self, text):
        self.lines.append(f"%{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}"

    def constant(self, shape, element, size):
        self.bytes += size
        data = bytes(random.randrange(64) for _ in range(size)).hex()
        return self.add(f'arith.constant dense<"0x{data}"> : tensor<{shape}x{element}>')

    def codes(self, shape, storage):
        element = storage.removeprefix("u")
        size = count(shape) * int(re.search(r"\d", element)[0]) // 8
        if element == "i8":
            return self.constant(shape, element, size)
        packed = self.constant(size, "i8", size)
        unpacked = f"tensor<{shape}x{element}>"
        return self.add(f"quant_ops.unpack {packed} : (tensor<{size}xi8>) -> {unpacked}")

    def parameter(self, shape, two_levels):
        if not two_levels:
            return self.constant(shape, "f16", 2 * count(shape))
        groups = count(shape) // 8
        codes = self.codes(f"{groups}x8", "ui6")
        scales = self.constant(groups, "f16", 2 * groups)
        inner = f"!quant_ops.tensor<{groups}x8xui6, per_channel<0>, symmetric, scale = f16>"
        operands = f"(tensor<{groups}x8xi6>, tensor<{groups}xf16>)"
        value = self.add(f"quant_ops.make_per_channel {codes}, {scales} : {operands} -> {inner}")
        real, flat = f"tensor<{groups}x8xf32>", f"tensor<{count(shape)}xf32>"
        value = self.add(f"quant_ops.dequantize {value} : ({inner}) -> {real}")
        value = self.add(f"tensor.collapse_shape {value} [[0, 1]] : {real} into {flat}")
        sizes = shape.replace("x", ", ")
        return self.add(
            f"tensor.expand_shape {value} [[0, 1]] output_shape [{sizes}]"
            f" : {flat} into tensor<{shape}xf32>"
        )


def build(storage, mode, two_levels, rows, is_quantized):
    """Returns a layer, and the bytes of its weight."""
    program = Program()
    shape, grid = f"{COLUMNS}x{DEPTH}", f"{COLUMNS}x{DEPTH // BLOCK}"
    scale = "f32" if two_levels else "f16"
    parts = [program.codes(shape, storage), program.parameter(grid, two_levels)]
    types = [f"tensor<{shape}x{storage.removeprefix('u')}>", f"tensor<{grid}x{scale}>"]
    options = "symmetric"
    if mode == "offset":
        options = f"offset = {scale}"
        parts.append(program.parameter(grid, two_levels))
        types.append(types[-1])
    elif mode:
        entries = random.sample(range(-128, 128), 2 ** int(storage[2]))
        text = [float(entry) for entry in entries] if mode == "f32" else entries
        options += f", table = dense<{text}> : tensor<{len(entries)}x{mode}>"
    w = f"!quant_ops.tensor<{shape}x{storage}, per_block<1, {BLOCK}>, {options}, scale = {scale}>"
    weight = program.add(
        f"quant_ops.make_per_block {', '.join(parts)} : ({', '.join(types)}) -> !w"
    )
    x, y = f"tensor<{rows}x{DEPTH}xf32>", f"tensor<{rows}x{COLUMNS}xf32>"
    if is_quantized:
        x = f"!quant_ops.tensor<{rows}x{DEPTH}xi8, per_block<1, {BLOCK}>, symmetric>"
    result = program.add(f"quant_ops.matmul %x, {weight} {{transpose_b}} : ({x}, !w) -> {y}")
    body = "\n".join(program.lines)
    text = f"!w = {w}\nfunc.func @main(%x: {x}) -> {y} {{\n{body}\nreturn {result} : {y}\n}}"
    return text, program.bytes


def run(text, *flags):
    done = subprocess.run(["quant-opt", *flags], input=text, text=True, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def count_bytes(tensors):
    """An attribute gives each element whole bytes."""
    return sum(count(shape) * math.ceil(int(bits) / 8) for shape, _, bits in tensors)


def find_compiled_faults(text, size):
    code = run(text, "--quant-ops-to-cpu-pipeline=triple=x86_64-linux-gnu cpu=haswell")
    total = count_bytes(re.findall(r"llvm\.mlir\.global .* : " + TENSOR, code))
    # Scales of 6 bits become bytes.
    if not size <= total <= 1.03 * size:
        yield f"the constants take {total} bytes, from {size}"


def find_faults(text, size, has_integers):
    row = re.search(r"total +\d+ +(\d+) +(\d)", run(text, "--quant-ops-report"))
    if int(row[1]) != size:
        yield f"the report counts {row[1]} bytes of {size}"
    for options in ("allow-loops=true", "allow-loops=false"):
        linalg = run(text, f"--quant-ops-to-linalg-pipeline={options}")
        total = count_bytes(re.findall(r"arith\.constant dense.* : " + TENSOR, linalg))
        # A table takes up to 1 KiB.
        if not size <= total <= size + 1024:
            yield f"{options}: the constants take {total} bytes, from {size}"
        for shape, kind, bits in set(re.findall(TENSOR, linalg)):
            if (kind, bits) == ("f", "32") and count(shape) >= COLUMNS * DEPTH:
                yield f"{options}: it holds a tensor<{shape}f32>"
        sums = re.findall(r'"reduction".*?linalg\.yield', linalg, re.DOTALL)
        if has_integers != any("arith.muli" in body and "mulf" not in body for body in sums):
            yield f"{options}: the products are not of the expected kind"
        if options.endswith("true") and any("tensor.extract " in body for body in sums):
            yield f"{options}: a sum reads with tensor.extract"


def main():
    random.seed(0)
    failed = False
    for storage, mode, two_levels in [
        ("ui1", "offset", False),
        ("i3", "", True),
        ("ui4", "offset", True),
        ("ui5", "offset", True),
        ("i6", "", True),
        ("i7", "", False),
        ("i8", "", True),
        ("f6E2M3FN", "", False),
        ("ui4", "f32", False),
        ("ui4", "i8", False),
        ("ui6", "f32", False),
        ("ui6", "i8", False),
    ]:
        for rows in (1, 24):
            for is_quantized in (False, True):
                case = storage, mode, two_levels, rows, is_quantized
                has_integers = is_quantized and storage[0] != "f" and mode != "f32"
                if IS_COMPILED:
                    faults = find_compiled_faults(*build(*case))
                else:
                    faults = find_faults(*build(*case), has_integers)
                for fault in faults:
                    print(case, fault)
                    failed = True
    return failed


sys.exit(main())
