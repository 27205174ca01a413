"""Bytecode with blobs opens from a pipe, and what we write opens in stock mlir-opt."""

import subprocess
import sys
from pathlib import Path

import numpy as np
from graph import Graph

STOCK = ["mlir-opt", f"--load-dialect-plugin={sys.argv[1]}"]
WEIGHT = np.arange(40 * 40, dtype=np.float32).reshape(40, 40)


def run(*command, data):
    return subprocess.run(command, input=data, stdout=subprocess.PIPE, check=True).stdout


def expect_portable(bytecode):
    # A buffer can be aligned by luck, so the blobs must not ask for more than is promised.
    text = run(*STOCK, data=bytecode).decode()
    assert '"0x10000000' in text and '"0x40000000' not in text
    Path("small.mlirbc").write_bytes(bytecode)
    run(*STOCK, "small.mlirbc", data=None)


def expect_product(bytecode):
    run("quant-run", "-", "--input=x.npy", "--output=y.npy", data=bytecode)
    np.testing.assert_array_equal(np.load("y.npy"), WEIGHT[:2])


g = Graph()
x = np.eye(2, 40, dtype=np.float32)
np.save("x.npy", x)
g.expect(g.op("MatMul", g.input("x", x), WEIGHT), x @ WEIGHT)
imported = run("quant-translate", "--import-onnx", "--emit-bytecode", g.save(), data=None)
expect_portable(imported)
expect_product(imported)

# The pipeline's own blobs are the packed weights, which code still finds on a cache line.
lowered = run("quant-opt", "--quant-ops-to-cpu-pipeline", data=imported)
assert b"dense_resource<packed" in lowered and b"alignment = 64" in lowered
expect_portable(run(*STOCK, "--emit-bytecode", data=lowered))

# Earlier releases wrote blobs that ask for 64 bytes.
text = run("quant-opt", data=imported).replace(b'"0x10000000', b'"0x40000000')
old = run(*STOCK, "--emit-bytecode", data=text)
expect_product(old)
run("quant-compile", "-", "-o", "model.o", data=old)
expect_portable(run("quant-opt", "--emit-bytecode", data=old))
