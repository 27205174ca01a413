"""Writes ONNX files without the onnx package, and runs the tools on them."""

import copy
import itertools
import re
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np

TYPES = {"float32": 1, "uint8": 2, "int8": 3, "int32": 6, "int64": 7, "bool": 9}
TYPES |= {"float16": 10, "float64": 11}
rng = np.random.default_rng(0)
numbers = itertools.count()


def varint(value):
    value &= 2**64 - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, value):
    if isinstance(value, list | tuple):
        return b"".join(field(number, entry) for entry in value)
    if isinstance(value, float):
        return varint(number << 3 | 5) + struct.pack("<f", value)
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def tensor(name, shape, code, data):
    """`data` is the bytes, or the entries of external data."""
    if isinstance(data, dict):
        body = field(13, [field(1, k) + field(2, v) for k, v in data.items()]) + field(14, 1)
    else:
        body = field(9, data)
    return field(1, shape) + field(2, code) + field(8, name) + body


def attribute(name, value):
    if isinstance(value, np.ndarray):
        number, kind, value = (
            5,
            4,
            tensor("", value.shape, TYPES[value.dtype.name], value.tobytes()),
        )
    elif isinstance(value, Graph):
        number, kind, value = 6, 5, value.encode()
    elif isinstance(value, list) and value and isinstance(value[0], str):
        number, kind = 9, 8
    else:
        number, kind = {float: (2, 1), int: (3, 2), str: (4, 3), list: (8, 7)}[type(value)]
    return field(1, name) + field(number, value) + field(20, kind)


class Graph:
    def __init__(self, opset=21, prefix="t"):
        self.opset, self.prefix = opset, prefix
        self.nodes, self.initializers = [], []
        self.arrays, self.shapes, self.expected = {}, {}, {}

    def input(self, name, array, shape=None):
        """A string in `shape` names a size that the model leaves open."""
        self.arrays[name], self.shapes[name] = array, list(shape or array.shape)
        return name

    def raw(self, shape, code, data):
        name = f"{self.prefix}c{len(self.initializers)}"
        self.initializers.append(tensor(name, shape, code, data))
        return name

    def name_of(self, value):
        if isinstance(value, str):
            return value
        array = np.asarray(value, np.float32 if isinstance(value, float) else None)
        return self.raw(array.shape, TYPES[array.dtype.name], array.tobytes())

    def op(self, op_type, *inputs, outputs=1, name="", **attributes):
        """An input is a name or a constant. Returns the names of the outputs."""
        names = [f"{self.prefix}{len(self.nodes)}_{i}" for i in range(outputs)]
        domain, _, op_type = op_type.rpartition(".")
        self.nodes.append(
            field(1, [self.name_of(value) for value in inputs])
            + field(2, names)
            + field(3, name)
            + field(4, op_type)
            + field(5, [attribute(*item) for item in attributes.items()])
            + field(7, domain)
        )
        return names[0] if outputs == 1 else names

    def expect(self, name, array):
        self.expected[name] = np.asarray(array)

    def encode(self):
        inputs = []
        for name, array in self.arrays.items():
            sizes = [field(2 if isinstance(s, str) else 1, s) for s in self.shapes[name]]
            type_ = field(1, TYPES[array.dtype.name]) + field(2, field(1, sizes))
            inputs.append(field(1, name) + field(2, field(1, type_)))
        outputs = [field(1, name) for name in self.expected]
        return (
            field(1, self.nodes)
            + field(5, self.initializers)
            + field(11, inputs)
            + field(12, outputs)
        )

    def save(self, path="model.onnx"):
        opsets = [field(2, self.opset), field(1, "unused.domain") + field(2, 1)]
        Path(path).write_bytes(field(1, 10) + field(7, self.encode()) + field(8, opsets))
        return path

    def flags(self):
        for number, array in enumerate(self.arrays.values()):
            np.save(f"in{number}.npy", array)
        return [f"--input={name}=in{number}.npy" for number, name in enumerate(self.arrays)][::-1]

    def open_sizes(self):
        """Returns a copy in which each size over 1 is open, unless it must be static."""
        other = copy.copy(self)
        other.shapes = {
            name: [f"{name}.{i}" if size not in (0, 1) else size for i, size in enumerate(shape)]
            if str not in map(type, shape)
            else shape
            for name, shape in self.shapes.items()
        }
        while True:
            command = ["quant-translate", "--import-onnx", "--dynamic-shapes", other.save()]
            message = subprocess.run(command, capture_output=True, text=True).stderr
            if not (needed := re.search(r"the size '.*?(\w+)\.(\d+).*' must be static", message)):
                return other
            name, axis = needed[1], int(needed[2])
            other.shapes[name][axis] = self.shapes[name][axis]

    def check(self, steps=0, flags=(), tolerance=1e-5):
        """Compares both back ends with the expected values, and then the tuned one with dynamic
        sizes. Codes may be `steps` off, and floats by `tolerance` times the largest."""
        for backend in ("cpu", "loops"):
            self.compare([f"--backend={backend}", *flags], steps, tolerance)
        if "--dynamic-shapes" not in flags:
            self.open_sizes().compare(["--dynamic-shapes", *flags], steps, tolerance)

    def compare(self, flags, steps=0, tolerance=1e-5):
        outputs = [f"--output={name}={name}.npy" for name in self.expected]
        path = self.save(f"model{next(numbers)}.onnx")
        subprocess.run(["quant-run", path, *self.flags(), *outputs, *flags], check=True)
        for name, want in self.expected.items():
            got, note = np.load(f"{name}.npy"), f"{name} of {path} with {flags}"
            is_float = want.dtype.kind == "f"
            assert got.shape == want.shape and (is_float or got.dtype == want.dtype), (note, got)
            allowed = (
                tolerance * np.abs(want[np.isfinite(want)]).max(initial=0)
                if is_float
                else steps * (want.itemsize == 1)
            )
            if not is_float and not allowed:
                np.testing.assert_array_equal(got, want, err_msg=note)
            np.testing.assert_allclose(got * 1.0, want * 1.0, 0, allowed, err_msg=note)

    def fails(self, message, flags=("--dynamic-shapes",)):
        """Checks that importing or running the model gives `message` and status 1."""
        command = ["quant-run", self.save(), *self.flags(), *flags]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 1 and message in done.stderr, (message, done.stderr)


def show(build):
    """Prints the name of `build`, and the IR for the outputs that it returns of a new graph."""
    graph = Graph()
    outputs = build(graph)
    graph.expected = dict.fromkeys([outputs] if isinstance(outputs, str) else outputs)
    print(f"// {build.__name__}", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        path = graph.save(f"{folder}/model.onnx")
        subprocess.run(["quant-translate", "--import-onnx", "--dynamic-shapes", path], check=True)


def normal(*shape):
    return rng.standard_normal(shape, np.float32)


def codes(dtype, *shape):
    return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max + 1, shape, dtype)


def quantize_dynamically(x):
    """The values that DynamicQuantizeLinear leaves of `x`."""
    x = np.float32(x)
    least = min(x.min(), np.float32(0))
    scale = (max(x.max(), np.float32(0)) - least) / np.float32(255) or np.float32(1)
    zero = np.rint(-least / scale)
    return (np.clip(np.rint(x / scale) + zero, 0, 255) - zero) * float(scale)


def windows(x, kernel, stride=1, pads=(0, 0), value=0):
    """Axes: batch, channel, row, column, and the window's row and column."""
    x = np.pad(x, [(0, 0), (0, 0), pads, pads], constant_values=value)
    view = np.lib.stride_tricks.sliding_window_view(x, (kernel, kernel), (2, 3))
    return view[:, :, ::stride, ::stride]


def convolve(x, w, stride=1, pads=(0, 0)):
    return np.einsum("nchwij,ocij->nohw", windows(x, w.shape[2], stride, pads), w)
