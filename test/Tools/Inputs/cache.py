"""A compile is kept under a key that covers all that it depends on, and survives damage."""

import subprocess
from pathlib import Path

import numpy as np

CACHE = Path("a%b/cache")
PROGRAM = """
func.func @main(%x: tensor<?x128xi32>) -> tensor<?x128xi32> {
  %c = arith.constant dense<VALUES> : tensor<128xi32>
  %y = linalg.generic {iterator_types = ["parallel", "parallel"], indexing_maps = [
      affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]}
      ins(%c : tensor<128xi32>) outs(%x : tensor<?x128xi32>) {
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    linalg.yield %sum : i32
  } -> tensor<?x128xi32>
  return %y : tensor<?x128xi32>
}"""


def compiles(*command):
    """Runs a tool, and returns whether it ran the passes."""
    flags = [f"--cache={CACHE}", "--mlir-timing"]
    done = subprocess.run([*command, *flags], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return "Bufferize" in done.stderr


def run(*flags, rows=2, first=0):
    weights = np.arange(first, first + 128)
    Path("model.mlir").write_text(PROGRAM.replace("VALUES", str(weights.tolist())))
    x = np.random.default_rng().integers(0, 100, (rows, 128), np.int32)
    np.save("x.npy", x)
    compiled = compiles("quant-run", "model.mlir", "--input=x.npy", "--output=y.npy", *flags)
    np.testing.assert_array_equal(np.load("y.npy"), x + weights)
    return compiled


assert run() and not run()
(entry,) = CACHE.iterdir()
for flags in (["--threads=2"], ["--no-specialize"], ["--backend=loops"]):
    assert run(*flags) and not run(*flags), flags
assert run(rows=3) and run(first=1) and not run("--no-specialize", rows=3)
assert run("--report") and run("--profile")

whole = entry.read_bytes()
other = next(path for path in CACHE.iterdir() if path != entry).read_bytes()
damaged = [b"", whole[:20], whole[:-1], other, b"\xff" * 64]
for at in (0, 8, 16, len(whole) // 2, len(whole) - 1):
    damaged.append(whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :])
for content in damaged:
    entry.write_bytes(content)
    assert run()
assert not run()

# An entry that cannot be replaced costs a warning, and leaves no file behind.
entry.unlink()
entry.mkdir()
command = ["quant-run", "model.mlir", "--input=x.npy"]
done = subprocess.run([*command, f"--cache={CACHE}"], capture_output=True, text=True)
assert done.returncode == 0 and "cannot keep the compile" in done.stderr, done
assert not list(CACHE.glob("*.tmp"))
done = subprocess.run([*command, "--cache=x.npy"], capture_output=True, text=True)
assert done.returncode == 1 and "cannot keep a cache in 'x.npy'" in done.stderr, done

command = ["quant-compile", "model.mlir", "-o", "model.o", "--header=model.h"]
files = [Path("model.o"), Path("model.h")]
assert compiles(*command)
contents = [file.read_bytes() for file in files]
for flag in ("--name=other", "--table", "-S", "--triple=aarch64-linux-gnu", "--shape=1x128"):
    assert compiles(*command, flag), flag
assert not compiles(*command)
assert [file.read_bytes() for file in files] == contents

# A compile that warns does so each time.
Path("float.mlir").write_text("""
func.func @main(%x: tensor<3xf32>) -> tensor<3xf32> {
  %y = math.tanh %x : tensor<3xf32>
  return %y : tensor<3xf32>
}""")
for _ in range(2):
    assert compiles("quant-compile", "float.mlir", "-o", "float.o", "--integer-only")
