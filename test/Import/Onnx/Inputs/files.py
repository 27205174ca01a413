"""Models as they are saved, and as they go wrong."""

import hashlib
import itertools
import os
import subprocess
from pathlib import Path

import numpy as np
from graph import Graph, normal

X, IMAGE = normal(2, 3), normal(1, 1, 4)
CODES = np.ones((2, 2), np.uint8), 1.0, np.uint8(0)
NO_WEIGHT = "com.microsoft.MatMulNBits", "x", np.ones((0, 1, 8), np.uint8), normal(0)


def translate(path, *flags):
    command = ["quant-translate", "--import-onnx", path, *flags]
    return subprocess.run(command, capture_output=True, text=True)


def refused(path, *messages, flags=()):
    Path("old.mlir").write_text("old")
    done = translate(path, "-o", "old.mlir", *flags)
    assert done.returncode == 1 and all(m in done.stderr for m in messages), (messages, done)
    assert Path("old.mlir").read_text() == "old"


def single(op_type, *inputs, shape=None, **attributes):
    g = Graph()
    g.input("x", X, shape)
    inputs = [value(g) if callable(value) else value for value in inputs]
    g.expect(g.op(op_type, *inputs, name="layer", **attributes), X + 1)
    return g


def external(location, **entries):
    return single("Add", "x", lambda g: g.raw((2, 3), 1, {"location": location, **entries}))


model = single("Add", "x", 1.0, shape=["batch", 3]).save("Modèle 1.ONNX")
for flag in ("--shape=5x3", "--shape=x=5,3", "--shape=batch=5"):
    text = translate(model, flag).stdout
    assert 'tensor<5x3xf32> {quant_ops.name = "x"}' in text and 'loc("layer")' in text, text
assert "taking [1, 3], since --shape gives no other" in translate(model).stderr
refused(
    model, "--shape gives [5, 4] for input 0 'x' of type tensor<?x3xf32>", flags=["--shape=5x4"]
)
refused(model, "no input is named 'y'; the names are [x]", flags=["--shape=y=5x3"])
refused(model, "--shape=big is not of the form", flags=["--shape=big"])

saved = Path(model).read_bytes()
for content, message in [
    (b"", "the file is empty"),
    (saved[: len(saved) // 2], "the file is cut off, or is not an ONNX model"),
    (b"version https://git-lfs.github.com/spec/v1\n", "this is a Git LFS pointer"),
]:
    Path("bad.onnx").write_bytes(content)
    refused("bad.onnx", "bad.onnx: " + message)

os.mkdir("folder")
for path in ("weights.bin", "folder/weights.bin"):
    Path(path).write_bytes(bytes(8) + np.ones(6, np.float32).tobytes())
os.symlink("../weights.bin", "folder/link.bin")
external("weights.bin", offset="8").check()
external("weights.bin", offset="8", length="0").check()
refused(external("weights.bin", length="8").save(), "takes 24 bytes, but it has 8")
for location in ("../weights.bin", os.path.abspath("weights.bin"), "link.bin"):
    refused(external(location).save("folder/m.onnx"), "is outside the model's folder")
refused(external("none.bin").save(), "its external data 'none.bin' is missing")
refused(
    external("weights.bin", offset="12").save(), "has 32 bytes, but 24 are needed from offset 12"
)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(os.path.relpath(target, path.parent))
    return path


def download(cache, name, content, is_shared, repository="models--acme--net"):
    """Lays a file out as huggingface_hub does, and returns its path in the snapshot."""
    digest = hashlib.sha256(content).hexdigest()
    blob = cache / repository / "blobs" / digest
    stored = cache / "blobs" / digest[:2] / digest if is_shared else blob
    stored.parent.mkdir(parents=True, exist_ok=True)
    stored.write_bytes(content)
    if is_shared:
        link(blob, stored)
    return link(cache / repository / "snapshots" / "0123abcd" / name, blob)


ONES, MODEL = np.ones(6, np.float32).tobytes(), Path(external("data").save()).read_bytes()
for number, (folder, *shared) in enumerate(itertools.product(["", "onnx/"], [0, 1], [0, 1])):
    cache = Path(f"hub{number}")
    model = download(cache, folder + "m.onnx", MODEL, shared[0])
    data = download(cache, folder + "data", ONES, shared[1])
    assert "arith.constant 1.000000e+00 : f32" in translate(model).stdout, model
    (cache / "token").write_bytes(ONES)
    foreign = download(cache, "data", ONES, False, "models--other--net")
    for target in ("weights.bin", cache / "token", foreign):
        data.unlink()
        link(data, target)
        refused(model, "is outside the model's folder")

# An archive can bring the layout of a cache with it, and a link in place of the shared blobs.
model = download(Path("archive"), "m.onnx", MODEL, False)
link(Path("archive/blobs"), "folder")
link(model.with_name("data"), "archive/blobs/weights.bin")
refused(model, "is outside the model's folder")

g = single("Neg", "x")
g.input("t0_0", X)
refused(g.save(), "output 't0_0' has the name of an input")

g = single("Shrink", "x")
g.op("Shrink", "x", name="second"), g.op("vendor.Magic", "x", name="third\n")
g.op("Det", "x", name="/model" * 50 + "/Det")
refused(
    g.save(),
    "\n  Shrink: 2 nodes, the first 'layer'\n  vendor.Magic: 1 node, 'third\\x0A'\n",
    f"\n  Det: 1 node, '...el{'/model' * 7}/Det'\n",
)

for g, message in [
    (single("Add", "x", lambda g: g.raw((2, 3), 1, bytes(20))), "takes 24 bytes, but it has 20"),
    (single("Add", "x", lambda g: g.raw((2**40, 2**40), 1, b"")), "the element count is over"),
    (single("Add", "x", lambda g: g.raw((1,), 8, b"a")), "element type 8 is not supported"),
    (single("Add", "x", "t0_0"), "the graph has a cycle, which node 'layer' is in"),
    (single("Add", "x", "y"), "nothing defines 'y'"),
    (single("Add", "x"), "error: layer: Add: input 1 is missing"),
    (single("Add", "x", 1), "input 1 must be f32 like the others, not i64"),
    (single("Add", "x", normal(4)), "the shapes [2, 3] and [4] do not broadcast"),
    (single("Relu", "x", slope=1), "attribute 'slope' is not supported"),
    (single("Softmax", "x", axis=2), "axis 2 is out of range for rank 2"),
    (single("Reshape", "x", [4, -1]), "cannot reshape [2, 3] to [4, -1]"),
    (single("Squeeze", "x", lambda g: g.input("s", np.int64([0]))), "input 1 decides a shape"),
    (single("Expand", "x", [2**20, 2**20, 1, 1]), "the element count is over the limit"),
    (single("Gather", "x", 2), "index 2 is out of range for size 2"),
    (single("MatMul", "x", normal(4, 4)), "error: layer: "),
    (single("QuantizeLinear", "x", normal(2)), "along axis 1 must have shape [3], not [2]"),
    (single("Conv", normal(1, 1, 4), normal(1, 1, 2), strides=[0]), "strides [0] must be"),
    (single("Conv", normal(1, 1, 4), normal(1, 1, 2), kernel_shape=[3]), "of the weight, [2]"),
    (single("ConvTranspose", IMAGE, IMAGE, output_shape=[0]), "output_shape [0] must be"),
    (single("MaxPool", IMAGE), "attribute 'kernel_shape' is missing"),
    (single("Concat", "x", "x"), "attribute 'axis' is missing"),
    (single("Unsqueeze", "x"), "the axes are missing"),
    (single("Split", "x", num_outputs=2), "an output for each of 2 parts, but has 1"),
    (single("Split", "x", [1, 1]), "an output for each of 2 parts, but has 1"),
    (single("ArgMax", normal(0, 2)), "axis 0 of [0, 2] must not be empty"),
    (single("Range", 0, 5, 0), "the step must not be 0"),
    (single("LayerNormalization", "x", X, stash_type=6), "stash_type must be a float"),
    (single("QuantizeLinear", "x", normal(3, 1)), "must have shape [3], not [3, 1]"),
    (single("QuantizeLinear", "x", normal(3), block_size=-1), "block_size (-1) must be"),
    (single("QuantizeLinear", "x", normal(2, 1), block_size=2**31), "block_size (2147483648)"),
    (single("DequantizeLinear", np.int32(5), 1.0, np.int32(1)), "zero point of i32 must be 0"),
    (single("QLinearMatMul", *CODES, *CODES, normal(2, 1), CODES[2]), "scalars, not [2, 1]"),
    (single("com.microsoft.QGemm", *CODES, *CODES, "", normal(2)), "scalars, not [2]"),
    (single(*NO_WEIGHT, K=3, N=2, block_size=16, weight_prepacked=1), "must be 0, not 1"),
    (single(*NO_WEIGHT, K=4, N=2, block_size=16), "the last size of [2, 3] must be K, 4"),
    (single("BatchNormalization", "x", *[normal(3)] * 4, spatial=0), "spatial = 0 is not"),
]:
    refused(g.save(), message)

for g, message in [
    (single("Gather", "x", lambda g: g.input("i", np.int64([0, 2]))), "layer: an index is outside"),
    (
        single("DequantizeLinear", np.int32(5), 1.0, lambda g: g.input("z", np.int32(1))),
        "layer: the zero point of i32 must be 0",
    ),
    (
        single("QuantizeLinear", "x", 1.0, lambda g: g.op("Cast", g.input("z", X[0]), to=17)),
        "layer: the zero point of f8E4M3FN must be 0",
    ),
    (
        single("Add", "x", lambda g: g.input("y", normal(1, 3), ["n", 3]), shape=["n", 3]),
        "size 'n' is 2 in input 'x', but 1 in 'y'",
    ),
]:
    done = subprocess.run(["quant-run", g.save(), *g.flags()], capture_output=True, text=True)
    assert done.returncode == 1 and message in done.stderr, done
