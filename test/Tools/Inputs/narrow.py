"""In C, the bits above a narrow element are ignored in inputs and zero in results."""

import ctypes
import subprocess
from pathlib import Path

import numpy as np

BYTES = np.arange(256, dtype=np.uint8)
FP4 = np.array([0, 0.5, 1, 1.5, 2, 3, 4, 6, -0.0, -0.5, -1, -1.5, -2, -3, -4, -6])


def run(name, element, size, lines, result):
    """Calls a function of every byte, and returns its result."""
    x, y = f"tensor<{size}x{element}>", f"tensor<{size}x{result}>"
    Path("program.mlir").write_text(
        f"!x = {x}\n!y = {y}\nfunc.func @main(%x: !x) -> !y {{\n{lines}\nreturn %y : !y\n}}"
    )
    flags = ["-o", "model.o", "--header=model.h"]
    subprocess.run(["quant-compile", "program.mlir", *flags], check=True)
    subprocess.run(["clang", "-shared", "model.o", "-o", f"{name}.so"], check=True)
    function = ctypes.CDLL(f"./{name}.so").model_run
    memory = np.zeros(1 << 16, np.uint8)
    workspace = memory[-memory.ctypes.data % 64 :].ctypes
    array = np.zeros(256, np.float32 if result == "f32" else np.uint8)
    if size != "?":
        assert function(BYTES.ctypes, array.ctypes, workspace) == 0
        return array
    shape, data = (ctypes.c_size_t * 1)(256), ctypes.c_void_p()
    assert function(BYTES.ctypes, shape, ctypes.byref(data), shape, workspace) == 0
    return np.frombuffer(ctypes.string_at(data, array.nbytes), array.dtype)


def dequantize(size, storage):
    q = f"!quant_ops.tensor<{size}x{storage}, symmetric>"
    return (
        f"%s = arith.constant 1.0 : f32\n%q = quant_ops.make_per_tensor %x, %s : (!x, f32) -> {q}\n"
        f"%y = quant_ops.dequantize %q : ({q}) -> !y"
    )


for number, size in enumerate([256, "?"]):
    cases = [
        ("i1", "%y = arith.uitofp %x : !x to !y", "f32", BYTES & 1),
        ("i2", dequantize(size, "ui2"), "f32", BYTES & 3),
        ("i1", dequantize(size, "ui1"), "f32", BYTES & 1),
        ("i7", dequantize(size, "ui7"), "f32", BYTES & 127),
        ("i5", dequantize(size, "i5"), "f32", (BYTES << 3).view(np.int8) >> 3),
        ("i4", dequantize(size, "ui4"), "f32", BYTES & 15),
        ("i4", dequantize(size, "i4"), "f32", (BYTES << 4).view(np.int8) >> 4),
        ("f4E2M1FN", dequantize(size, "f4E2M1FN"), "f32", FP4[BYTES & 15]),
        ("i8", "%y = arith.trunci %x : !x to !y", "i1", BYTES & 1),
        ("i4", "%y = tensor.cast %x : !x to !y", "i4", BYTES & 15),
        ("i4", "%y = arith.addi %x, %x : !x", "i4", 2 * BYTES & 15),
    ]
    for i, (element, lines, result, want) in enumerate(cases):
        got = run(f"{number}-{i}", element, size, lines, result)
        np.testing.assert_array_equal(got, want, lines)

header = Path("model.h").read_text()
assert "in the bits of 0xf. The others are ignored." in header, header
assert "in the bits of 0xf. The others are zero." in header, header
