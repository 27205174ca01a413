"""Writes TFLite files, with TFLite Micro's own schema."""

from dataclasses import dataclass
from pathlib import Path

import flatbuffers
import numpy as np
from tflite_micro.tensorflow.lite.micro.python import schema_py_generated as schema

SAME, VALID = 0, 1


def table(kind, /, **fields):
    result = getattr(schema, kind + "T")()
    assert fields.keys() <= vars(result).keys(), fields
    vars(result).update(fields)
    return result


@dataclass
class Tensor:
    number: int
    shape: tuple
    dtype: str
    scale: float
    zero: int


class Model:
    """Every op's result is an output, so that no later op can hide a fault."""

    def __init__(self, seed=0):
        self.rng = np.random.default_rng(seed)
        self.graph = table("SubGraph", tensors=[], inputs=[], outputs=[], operators=[])
        self.root = table(
            "Model", version=3, subgraphs=[self.graph], operatorCodes=[], buffers=[table("Buffer")]
        )
        self.inputs = []

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def sizes(self, low, high, count):
        return [int(n) for n in self.rng.integers(low, high + 1, count)]

    def random(self, shape, dtype):
        if dtype == "float32":
            # Quarters make ties.
            return (self.rng.integers(-2000, 2000, shape) / 4).astype(dtype)
        limits = np.iinfo(dtype)
        return self.rng.integers(limits.min, limits.max + 1, shape).astype(dtype)

    def tensor(self, shape, dtype, scale=None, zero=None, axis=0, buffer=0):
        if zero is None:
            zero = int(self.random((), dtype)) if dtype in ("int8", "uint8") else 0
        quantization = None
        if scale is not None:
            scales = np.ravel(scale).astype(np.float32)
            quantization = table("QuantizationParameters", quantizedDimension=axis, scale=scales)
            quantization.zeroPoint = [zero] * scales.size
        number = len(self.graph.tensors)
        fields = {"shape": list(shape), "type": getattr(schema.TensorType, dtype.upper())}
        self.graph.tensors.append(
            table("Tensor", name=f"t{number}", buffer=buffer, quantization=quantization, **fields)
        )
        return Tensor(number, tuple(shape), dtype, scale, zero)

    def like(self, x, shape=None):
        return self.tensor(x.shape if shape is None else shape, x.dtype, x.scale, x.zero)

    def scale(self, dtype, low=0.5, high=16):
        """A scale with which the codes span a range between these."""
        span = np.exp(self.rng.uniform(np.log(low), np.log(high)))
        return float(np.float32(span / 2 ** (8 * np.dtype(dtype).itemsize)))

    def input(self, shape, dtype, scale=None, zero=None):
        if scale is None and dtype != "float32":
            scale = self.scale(dtype)
        self.inputs.append(self.tensor(shape, dtype, scale, zero))
        self.graph.inputs.append(self.inputs[-1].number)
        return self.inputs[-1]

    def constant(self, array, scale=None, zero=0, axis=0):
        array = np.asarray(array, getattr(array, "dtype", np.int32))
        self.root.buffers.append(table("Buffer", data=np.frombuffer(array.tobytes(), np.uint8)))
        buffer = len(self.root.buffers) - 1
        return self.tensor(array.shape, array.dtype.name, scale, zero, axis, buffer)

    def op(self, name, inputs, outputs, options=None, **fields):
        code, codes = getattr(schema.BuiltinOperator, name), self.root.operatorCodes
        codes.append(table("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127)))
        numbers = [y.number for y in (outputs if isinstance(outputs, list) else [outputs])]
        operator = table("Operator", opcodeIndex=len(codes) - 1, outputs=numbers)
        operator.inputs = [x.number if x else -1 for x in inputs]
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            operator.builtinOptions = table(options + "Options", **fields)
        self.graph.operators.append(operator)
        self.graph.outputs += numbers
        return outputs

    def save(self, path):
        builder = flatbuffers.Builder()
        builder.Finish(self.root.Pack(builder), b"TFL3")
        Path(path).write_bytes(builder.Output())
