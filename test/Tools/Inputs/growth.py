"""Short programs that describe much work give short code, and wide ones the right values."""

import re
import subprocess
from pathlib import Path

import numpy as np

F = "tensor<4xf32>"
X = np.float32([1, 2, 3, 4])
INDICES = "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n"


def function(body, result, type_, argument=F, name="@main"):
    return f"func.func {name}(%x: {argument}) -> {type_} {{\n{body}return {result} : {type_}\n}}\n"


def call(text, *command):
    Path("program.mlir").write_text(text)
    return subprocess.run([*command, "program.mlir"], check=True, stdout=subprocess.PIPE).stdout


def check_values(text, expected):
    np.save("x.npy", X)
    call(text, "quant-run", "--no-specialize", "--input=x.npy", "--output=y.npy")
    np.testing.assert_array_equal(np.load("y.npy"), expected)


def lower(text):
    return call(text, "quant-opt", "--quant-ops-to-cpu-pipeline")


def check_nested_loops(depth):
    body = INDICES + "".join(
        f"%r{k} = scf.for %i{k} = %c0 to %n step %c1 iter_args(%a{k + 1} = %a{k}) -> {F} {{\n"
        for k in range(depth)
    ).replace("= %a0)", "= %x)")
    body += f"%r{depth} = arith.addf %a{depth}, %x : {F}\n"
    body += "".join(f"scf.yield %r{k} : {F}\n}}\n" for k in range(depth, 0, -1))
    # The loops run once, which the compiler cannot know.
    once = """%first = arith.constant 0 : index
        %one = tensor.extract %x[%first] : tensor<4xf32>
        %count = arith.fptosi %one : f32 to i32
        %n = arith.index_cast %count : i32 to index\n"""
    check_values(function(once + body, "%r0", F), 2 * X)


def call_tree(depth):
    """Adds 1 to its argument 2**depth times."""
    text = function(
        f"%one = arith.constant dense<1.0> : {F}\n%y = arith.addf %x, %one : {F}\n",
        *("%y", F, F, "private @f0"),
    )
    for k in range(depth):
        twice = f"%a = call @f{k}(%x) : ({F}) -> {F}\n%y = call @f{k}(%a) : ({F}) -> {F}\n"
        text += function(twice, "%y", F, name="@main" if k == depth - 1 else f"private @f{k + 1}")
    return text


def check_concat_of_users(count):
    """Each input is the argument, quantized with another scale."""
    f, q = "tensor<?xf32>", "!quant_ops.tensor<?xi8, symmetric>"
    scales = np.arange(8, 8 + count, dtype=np.float32) / 64
    body = "".join(
        f"""%s{k} = arith.constant {scale} : f32
        %q{k} = quant_ops.quantize %x, %s{k} : ({f}, f32) -> {q}
        %v{k} = quant_ops.dequantize %q{k} : ({q}) -> {f}\n"""
        for k, scale in enumerate(scales)
    )
    inputs = ", ".join(f"%v{k}" for k in range(count))
    body += f"%y = tensor.concat dim(0) {inputs} : ({', '.join([f] * count)}) -> {f}\n"
    expected = np.rint(X / scales[:, None]) * scales[:, None]
    check_values(function(body, "%y", f, argument=f), expected.ravel())


def check_insertions(count):
    """Each insertion overlaps the one before."""
    whole = f"tensor<{count + 3}xf32>"
    body = f"%v0 = tensor.empty() : {whole}\n" + "".join(
        f"%v{k + 1} = tensor.insert_slice %x into %v{k}[{k}] [4] [1] : {F} into {whole}\n"
        for k in range(count)
    )
    check_values(function(body, f"%v{count}", whole), [*[X[0]] * count, *X[1:]])


def layers(weights):
    """A chain of products with constant weights, each given as its literal and its shape."""
    body = "%s = arith.constant 0.5 : f32\n"
    for k, (literal, (rows, columns)) in enumerate(weights):
        codes = f"tensor<{rows}x{columns}xi8>"
        weight = f"!quant_ops.tensor<{rows}x{columns}xi8, symmetric>"
        result = f"tensor<1x{columns}xf32>"
        body += f"""%c{k} = arith.constant dense<{literal}> : {codes}
            %w{k} = quant_ops.make_per_tensor %c{k}, %s : ({codes}, f32) -> {weight}
            %v{k + 1} = quant_ops.matmul {f"%v{k}" if k else "%x"}, %w{k}
                : (tensor<1x{rows}xf32>, {weight}) -> {result}\n"""
    return function(body, f"%v{len(weights)}", result, f"tensor<1x{weights[0][1][0]}xf32>")


check_nested_loops(40)
check_concat_of_users(100)
check_insertions(500)

check_values(call_tree(12), X + 2**12)
assert len(lower(call_tree(40))) < 10**7

huge = "tensor<4000000000xf32>"
assert len(lower(function(f"%y = arith.constant dense<1.0> : {huge}\n", "%y", huge))) < 10**5
for shape in [(1, 10**9), (50_000, 50_000)]:
    program = layers([("1", shape)])
    assert len(lower(program)) < 10**6
    assert len(call(program, "quant-opt", "--quant-ops-to-linalg-pipeline=raise")) < 10**5

# Threads must not decide the names or the order of the packed weights.
random = np.random.default_rng(0)
program = layers([(f'"0x{random.bytes(128 * 128).hex()}"', (128, 128)) for _ in range(8)])
outputs = {lower(program) for _ in range(6)}
assert len(outputs) == 1
assert len(set(re.findall(rb"dense_resource<(\w+)>", outputs.pop()))) >= 8
