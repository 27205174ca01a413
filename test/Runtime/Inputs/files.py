"""Arrays and programs as people save them, and as they go wrong."""

import json
import os
import resource
import signal
import subprocess
from pathlib import Path

import numpy as np

PROGRAM = """func.func @main(%x: tensor<2x?x4xf32> {quant_ops.name = "x"}) -> tensor<2x?x4xf32> {
  %y = arith.addf %x, %x : tensor<2x?x4xf32>
  return %y : tensor<2x?x4xf32>
}
"""
X = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
Path("double.mlir").write_text(PROGRAM)
np.save("x.npy", X)


def run(*flags, program="double.mlir", **options):
    return subprocess.run(["quant-run", program, *flags], capture_output=True, **options)


def expect_result(*flags, output="y.npy", **options):
    Path(output).unlink(missing_ok=True)
    done = run(*flags, f"--output={output}", **options)
    assert done.returncode == 0, done.stderr
    np.testing.assert_array_equal(np.load(output), 2 * X, strict=True)
    return done


def expect_error(message, *flags, output="old.npy", **options):
    Path("old.npy").write_text("old")
    before = sorted(os.listdir())
    done = run(*flags, f"--output={output}", **options)
    assert done.returncode == 1 and message in done.stderr.decode(), done
    assert Path("old.npy").read_text() == "old" and sorted(os.listdir()) == before


for version, array in enumerate([np.asfortranarray(X), X.astype(">f4"), X], start=1):
    with open("form.npy", "wb") as file:
        np.lib.format.write_array(file, array, version=(version, 0))
    expect_result("--input=form.npy")

Path("modèle 100%.MLIR").write_bytes(b"\xef\xbb\xbf" + PROGRAM.replace("\n", "\r\n").encode())
Path("a=é.NPY").write_bytes(Path("x.npy").read_bytes())
expect_result("--input=a=é.NPY", program="modèle 100%.MLIR", output="résultat 100%.npy")
expect_result("--input=x=x.npy", program="-", input=PROGRAM.encode())
expect_result("--input=-", input=Path("x.npy").read_bytes())
subprocess.run(["quant-opt", "double.mlir", "--emit-bytecode", "-o", "double.mlirbc"], check=True)
expect_result("--input=x.npy", program="double.mlirbc")

done = expect_result("--input=x.npy", "--benchmark=3", "--profile")
*profile, summary = done.stdout.decode().splitlines()
assert "double.mlir:2:8" in profile[1], profile
summary = json.loads(summary)
assert summary["compile_ms"] > 0 and summary["min_ms"] <= summary["median_ms"]
assert summary["runs"] == 3 and summary["heap_bytes"] == 0
done = expect_result("--input=x.npy", "--benchmark-on-request", input=b"2\n5\n")
assert [json.loads(line)["runs"] for line in done.stdout.splitlines()] == [2, 5]

saved = Path("x.npy").read_bytes()
for content, message in [
    (b"", "the file is empty"),
    (saved[:40], "the file is cut off in its header"),
    (saved[:-1], "the file is cut off: float32[2, 3, 4] takes 96 bytes, but there are 95"),
    (saved + b"!", "the file is too long"),
    (b"1, 2, 3", "this is not a .npy file"),
    (b"PK\3\4", "this is an .npz archive"),
    (saved.replace(b"NUMPY\1", b"NUMPY\4"), "version 4.0 of the .npy format is unknown"),
    (saved.replace(b"NUMPY\1\0", b"NUMPY\1\1"), "version 1.1 of the .npy format is unknown"),
    (saved.replace(b"} ", b"}!"), "the header must give"),
    (saved.replace(b" '<f4", b"'<>f4"), "the dtype '<>f4' is not a number"),
    (saved.replace(b"<f4", b"<\n4"), "the dtype '<\\x0A4' is not a number"),
    (saved.replace(b"<f4", b"<U4"), "the dtype '<U4' is not a number"),
    (saved.replace(b"shape", b"sizes"), "the header must give"),
    (saved.replace(b"4), }" + b" " * 17, b"4" * 18 + b"), }"), "the element count is over"),
]:
    Path("bad.npy").write_bytes(content)
    expect_error(f"argument 0 'x' (bad.npy): {message}", "--input=bad.npy")

np.save("bad.npy", X.astype(np.float64))
expect_error("float64[2, 3, 4]; convert it with array.astype(np.float32)", "--input=bad.npy")
np.save("bad.npy", X[:1])
expect_error("expected tensor<2x?x4xf32>, but the array is float32[1, 3, 4]", "--input=bad.npy")
expect_error("argument 0 'x' (none.npy): cannot read", "--input=none.npy")
expect_error("argument 0 'x' of type tensor<2x?x4xf32> has no --input")
expect_error("2 flags are given for 1 argument", "--input=x.npy", "--input=x.npy")
expect_error("no argument is named 'z'; the names are [x]", "--input=z=x.npy")
expect_error("cannot write 'none/y.npy'", "--input=x.npy", output="none/y.npy")
expect_error("the output './double.mlir' is the input", "--input=x.npy", output="./double.mlir")
done = subprocess.run(
    ["quant-compile", "double.mlir", "-o", "old.npy", "--header=./old.npy"], capture_output=True
)
assert done.returncode == 1 and b"'./old.npy' is given for two outputs" in done.stderr, done
Path("wide.mlir").write_text(PROGRAM, encoding="utf-16")
expect_error("wide.mlir: this is UTF-16; save it as UTF-8", program="wide.mlir")
expect_error("x.npy: this is an array, not a program", program="x.npy")
done = subprocess.run(["quant-opt"], input=b"\x08\x09\x12", capture_output=True)
assert done.returncode == 1 and b"quant-translate --import-onnx" in done.stderr, done
expect_error("--check cannot be combined with --integer-only", "--check", "--integer-only")
expect_error("threads (0) must be from 1 to 1024", "--input=x.npy", "--threads=0")
expect_error("--benchmark needs at least one run", "--input=x.npy", "--benchmark=0")
expect_error("unknown CPU 'abacus'", "--input=x.npy", "--cpu=abacus")
expect_error("unknown feature 'avx2'", "--input=x.npy", "--features=avx2")


def fill_the_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (150, 150))


expect_error("cannot write 'old.npy'", "--input=x.npy", preexec_fn=fill_the_disk)
