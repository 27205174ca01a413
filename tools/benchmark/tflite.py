"""A QDQ convolutional network in ONNX as a TFLite file, which is how XNNPACK gets to run it.

The codes become signed, as TFLite has scales for each channel only with those, and images become
channels-last.
"""

from dataclasses import dataclass
from typing import Any

import flatbuffers
import numpy as np
import onnx
from ai_edge_litert import schema_py_generated as schema
from onnx import helper, numpy_helper

from .layer import Array

TYPES = {
    "float32": schema.TensorType.FLOAT32,
    "int8": schema.TensorType.INT8,
    "int32": schema.TensorType.INT32,
}


@dataclass
class Constant:
    codes: Array
    scales: Array


def _make(name: str, /, **fields: Any) -> Any:
    table = getattr(schema, name + "T")()
    vars(table).update(fields)
    return table


def _same_pads(sizes: list[int], window: list[int], strides: list[int]) -> list[int]:
    totals = [
        max((n - 1) // s * s + k - n, 0) for n, k, s in zip(sizes, window, strides, strict=True)
    ]
    return [total // 2 for total in totals] + [total - total // 2 for total in totals]


class Converter:
    def __init__(self, model: onnx.ModelProto) -> None:
        self.graph = graph = onnx.shape_inference.infer_shapes(model).graph
        self.arrays = {t.name: numpy_helper.to_array(t) for t in graph.initializer}
        self.shapes = {
            value.name: [dim.dim_value for dim in value.type.tensor_type.shape.dim]
            for value in [*graph.input, *graph.value_info, *graph.output]
        }
        self.quantizers = {n.input[0]: n for n in graph.node if n.op_type == "QuantizeLinear"}
        self.constants: dict[str, Constant] = {}
        # The number of the tensor that stands for each of ONNX's values.
        self.values: dict[str, int] = {}
        self.subgraph = _make("SubGraph", tensors=[], operators=[])
        self.model = _make(
            "Model",
            version=3,
            subgraphs=[self.subgraph],
            operatorCodes=[],
            buffers=[_make("Buffer")],
        )

    def tensor(self, shape: Any, type_: str, quantization: Any = None, buffer: int = 0) -> int:
        tensors = self.subgraph.tensors
        fields = {"shape": list(shape), "type": TYPES[type_], "quantization": quantization}
        tensors.append(_make("Tensor", name=str(len(tensors)), buffer=buffer, **fields))
        return len(tensors) - 1

    def constant(self, array: Any, scales: Array | None = None, axis: int = 0) -> int:
        array = np.ascontiguousarray(array, getattr(array, "dtype", np.int32))
        self.model.buffers.append(_make("Buffer", data=array.ravel().view(np.uint8)))
        quantization = None
        if scales is not None:
            quantization = _make("QuantizationParameters", quantizedDimension=axis)
            quantization.scale, quantization.zeroPoint = scales.ravel(), [0] * scales.size
        return self.tensor(array.shape, array.dtype.name, quantization, len(self.model.buffers) - 1)

    def shape(self, name: str) -> list[int]:
        shape = self.shapes[name]
        return [shape[0], *shape[2:], shape[1]] if len(shape) == 4 else shape

    def parameters(self, node: onnx.NodeProto) -> Any:
        scale, zero = (self.arrays[name] for name in node.input[1:])
        if zero.dtype != np.uint8:
            raise NotImplementedError(f"activations of {zero.dtype}")
        return _make("QuantizationParameters", scale=[float(scale)], zeroPoint=[int(zero) - 128])

    def op(
        self, name: str, inputs: list[int], output: int, options: str = "", **fields: Any
    ) -> int:
        code, codes = getattr(schema.BuiltinOperator, name), self.model.operatorCodes
        codes.append(_make("OperatorCode", builtinCode=code, deprecatedBuiltinCode=min(code, 127)))
        operator = _make("Operator", opcodeIndex=len(codes) - 1, inputs=inputs, outputs=[output])
        if options:
            operator.builtinOptionsType = getattr(schema.BuiltinOptions, options + "Options")
            operator.builtinOptions = _make(options + "Options", **fields)
        self.subgraph.operators.append(operator)
        return output

    def like(self, source: int, shape: list[int]) -> int:
        """A tensor with the parameters of `source`."""
        return self.tensor(shape, "int8", self.subgraph.tensors[source].quantization)

    def requantize(self, source: int, wanted: Any) -> int:
        tensor = self.subgraph.tensors[source]
        if tensor.quantization and vars(tensor.quantization) == vars(wanted):
            return source
        return self.op("QUANTIZE", [source], self.tensor(tensor.shape, "int8", wanted))

    def pad(
        self, x: int, window: list[int], attributes: dict[str, Any]
    ) -> tuple[int, dict[str, int]]:
        """Returns the input and the options of an op with a window. XNNPACK fuses the PAD."""
        batch, *sizes, channels = self.subgraph.tensors[x].shape
        strides, pads = attributes.get("strides", [1, 1]), attributes.get("pads", [0] * 4)
        options = {"strideH": strides[0], "strideW": strides[1], "padding": schema.Padding.VALID}
        if pads == _same_pads(sizes, window, strides):
            return x, options | {"padding": schema.Padding.SAME}
        if not any(pads):
            return x, options
        padded = self.like(x, [batch, *(sizes[i] + sum(pads[i::2]) for i in (0, 1)), channels])
        amounts = self.constant([[0, 0], pads[0::2], pads[1::2], [0, 0]])
        return self.op("PAD", [x, amounts], padded), options

    def product(self, node: onnx.NodeProto, attributes: dict[str, Any], y: int) -> int:
        x, w = self.values[node.input[0]], self.constants[node.input[1]]
        bias = [
            self.constant(self.constants[n].codes, self.constants[n].scales) for n in node.input[2:]
        ]
        groups = attributes.get("group", 1)
        if node.op_type == "Gemm" and attributes.get("transB"):
            operands = [x, self.constant(w.codes, w.scales), *bias]
            return self.op("FULLY_CONNECTED", operands, y, "FullyConnected")
        if node.op_type == "Conv":
            x, options = self.pad(x, list(w.codes.shape[2:]), attributes)
            if groups > 1 and w.codes.shape[1] == 1:
                operands = [x, self.constant(w.codes.transpose(1, 2, 3, 0), w.scales, 3), *bias]
                options["depthMultiplier"] = len(w.codes) // groups
                return self.op("DEPTHWISE_CONV_2D", operands, y, "DepthwiseConv2D", **options)
            operands = [x, self.constant(w.codes.transpose(0, 2, 3, 1), w.scales), *bias]
            return self.op("CONV_2D", operands, y, "Conv2D", **options)
        shape, strides = self.shape(node.output[0]), attributes.get("strides", [1, 1])
        if groups > 1 or attributes.get("pads") != _same_pads(
            shape[1:3], w.codes.shape[2:], strides
        ):
            raise NotImplementedError(f"this form of {node.op_type}")
        operands = [self.constant(shape), self.constant(w.codes.transpose(1, 2, 3, 0), w.scales), x]
        options = {"strideH": strides[0], "strideW": strides[1]}
        return self.op("TRANSPOSE_CONV", operands + bias, y, "TransposeConv", **options)

    def compute(self, node: onnx.NodeProto, attributes: dict[str, Any]) -> int:
        """Converts an op whose result has parameters of its own."""
        kind, x = node.op_type, [self.values[name] for name in node.input if name in self.values]
        if node.output[0] not in self.quantizers:
            raise NotImplementedError(f"{kind} on floats")
        parameters = self.parameters(self.quantizers[node.output[0]])
        y = self.tensor(self.shape(node.output[0]), "int8", parameters)
        if kind in ("Conv", "ConvTranspose", "Gemm"):
            return self.product(node, attributes, y)
        if kind in ("Add", "Mul") and len(x) == 2:
            return self.op(kind.upper(), x, y, kind)
        if kind == "Sigmoid":
            # TFLite fixes the parameters of its result.
            tensor = self.subgraph.tensors[y]
            tensor.quantization = _make("QuantizationParameters", scale=[1 / 256], zeroPoint=[-128])
            self.values[self.quantizers[node.output[0]].output[0]] = y
            return self.op("LOGISTIC", x, y)
        if kind == "GlobalAveragePool":
            return self.op("MEAN", [*x, self.constant([1, 2])], y, "Reducer", keepDims=True)
        if kind == "Concat" and attributes["axis"] == 1:
            x = [self.requantize(part, parameters) for part in x]
            return self.op("CONCATENATION", x, y, "Concatenation", axis=3)
        raise NotImplementedError(kind)

    def convert(self, node: onnx.NodeProto) -> int:
        attributes = {a.name: helper.get_attribute_value(a) for a in node.attribute}
        x, shape = self.values.get(node.input[0], -1), self.shape(node.output[0])
        match node.op_type:
            case "QuantizeLinear":
                return self.requantize(x, self.parameters(node))
            case "DequantizeLinear":
                return x
            case "Flatten":
                return self.op("RESHAPE", [x, self.constant(shape)], self.like(x, shape))
            case "MaxPool" if not attributes.get("ceil_mode"):
                # Padding with zeros changes no maximum after a ReLU.
                height, width = window = attributes["kernel_shape"]
                x, options = self.pad(x, window, attributes)
                options |= {"filterHeight": height, "filterWidth": width}
                return self.op("MAX_POOL_2D", [x], self.like(x, shape), "Pool2D", **options)
            case "Resize" if attributes["mode"] == b"nearest":
                operands, y = [x, self.constant(shape[1:3])], self.like(x, shape)
                return self.op("RESIZE_NEAREST_NEIGHBOR", operands, y, "ResizeNearestNeighbor")
        return self.compute(node, attributes)

    def run(self) -> bytes:
        graph, source = self.graph, self.graph.input[0].name
        nodes = [node for node in graph.node if node.op_type != "Constant"]
        # A layer has transposes around it, since its own layout is channels-last.
        if nodes[0].op_type == "Transpose":
            source, nodes = nodes[0].output[0], nodes[1:-1]
        first = next(node for node in nodes if source in node.input)
        self.values[source] = (
            self.tensor(self.shape(source), "int8", self.parameters(first))
            if first.op_type == "DequantizeLinear"
            else self.tensor(self.shape(source), "float32")
        )
        for node in nodes:
            if node.input[0] in self.arrays:
                self.constants[node.output[0]] = Constant(
                    *map(self.arrays.__getitem__, node.input[:2])
                )
            elif node.output[0] not in self.values:
                self.values[node.output[0]] = self.convert(node)
        result = self.values[nodes[-1].output[0]]
        if nodes[-1].op_type == "DequantizeLinear":
            real = self.tensor(self.subgraph.tensors[result].shape, "float32")
            result = self.op("DEQUANTIZE", [result], real)
        self.subgraph.inputs, self.subgraph.outputs = [self.values[source]], [result]
        builder = flatbuffers.Builder()
        builder.Finish(self.model.Pack(builder), file_identifier=b"TFL3")
        return bytes(builder.Output())
