"""A layer as an MLIR program and as an ONNX model."""

from collections.abc import Sequence

import numpy as np
import onnx
from onnx import helper, numpy_helper

from .layer import BLOCK, Array, Layer


def _shape(shape: Sequence[int], element: str) -> str:
    return "x".join([*map(str, shape), element])


def _pack(codes: Array) -> Array:
    pairs = codes.view(np.uint8).reshape(-1, 2) & 15
    return np.asarray(pairs[:, 0] | pairs[:, 1] << 4)


class _Function:
    """Collects the text of a function's body. A value is a name and a type."""

    def __init__(self) -> None:
        self.lines: list[str] = []

    def add(self, text: str, type_: str) -> tuple[str, str]:
        self.lines.append(f"  %{len(self.lines)} = {text}")
        return f"%{len(self.lines) - 1}", type_

    def constant(self, array: Array, element: str) -> tuple[str, str]:
        type_ = f"tensor<{_shape(array.shape, element)}>"
        return self.add(f'arith.constant dense<"0x{array.tobytes().hex()}"> : {type_}', type_)

    def parameters(self, scale: float, zero: int) -> list[tuple[str, str]]:
        return [
            self.add(f"arith.constant {scale:.9e} : f32", "f32"),
            self.add(f"arith.constant {zero} : i32", "i32"),
        ]

    def op(
        self, name: str, operands: list[tuple[str, str]], type_: str, attributes: str = ""
    ) -> tuple[str, str]:
        names, types = (", ".join(column) for column in zip(*operands, strict=True))
        return self.add(f"quant_ops.{name} {names} {attributes} : ({types}) -> {type_}", type_)


def _quantized(shape: Sequence[int], storage: str, *details: str) -> str:
    return f"!quant_ops.tensor<{', '.join([_shape(shape, storage), *details])}>"


def _weight(f: _Function, layer: Layer) -> tuple[str, str]:
    scale, shape = f.constant(layer.w_scale, "f32"), layer.w.shape
    if layer.is_int4:
        codes = f.op("unpack", [f.constant(_pack(layer.w), "i8")], f"tensor<{_shape(shape, 'i4')}>")
        type_ = _quantized(shape, "i4", f"per_block<1, {BLOCK}>", "symmetric")
        return f.op("make_per_block", [codes, scale], type_)
    axis = int(layer.kind == "conv_transpose")
    type_ = _quantized(shape, "i8", f"per_channel<{axis}>", "symmetric")
    return f.op("make_per_channel", [f.constant(layer.w, "i8"), scale], type_)


def to_mlir(layer: Layer, return_accumulators: bool = False) -> str:
    f, shape = _Function(), layer.real.shape
    x = argument = "%x", f"tensor<{_shape(layer.x.shape, 'f32' if layer.is_weight_only else 'i8')}>"
    if not layer.is_weight_only:
        parameters = f.parameters(layer.x_scale, layer.x_zero)
        x = f.op("make_per_tensor", [x, *parameters], _quantized(layer.x.shape, "ui8"))
    attributes = "{transpose_b}"
    if layer.kind != "matmul":
        attributes = (
            f"{{channels_last, groups = {layer.groups}, "
            f"strides = array<i64: {layer.stride}, {layer.stride}>, "
            f"padding = array<i64: {', '.join([str(layer.padding)] * 4)}>}}"
        )
    operands, type_ = [x, _weight(f, layer)], f"tensor<{_shape(shape, 'f32')}>"
    if layer.has_accumulator:
        operands.append(f.constant(layer.bias, "i32"))
        type_ = _quantized(shape, "i32", f"per_channel<{len(shape) - 1}>", "symmetric")
    y = f.op(layer.kind, operands, type_, attributes)
    if return_accumulators:
        y = f.op("int_repr", [y], f"tensor<{_shape(shape, 'i32')}>")
    elif not layer.is_weight_only:
        name = "requantize" if layer.has_accumulator else "quantize"
        y = f.op(name, [y, *f.parameters(layer.y_scale, layer.y_zero)], _quantized(shape, "ui8"))
        y = f.op("int_repr", [y], f"tensor<{_shape(shape, 'i8')}>")
    body = "\n".join(f.lines)
    return (
        f"func.func @main(%x: {argument[1]}) -> {y[1]} {{\n{body}\n  return {y[0]} : {y[1]}\n}}\n"
    )


def _int4_nodes(layer: Layer, constants: dict[str, Array], exact: bool) -> list[onnx.NodeProto]:
    columns, depth = layer.w.shape
    constants["w"] = _pack(layer.w + 8).reshape(columns, -1, BLOCK // 2)
    names = ("x", "y") if layer.is_weight_only else ("real_x", "real_y")
    # Accuracy level 4 quantizes the activations again, to use integer products.
    product = helper.make_node(
        "MatMulNBits",
        [names[0], "w", "w_scale"],
        [names[1]],
        domain="com.microsoft",
        **{"K": depth, "N": columns, "bits": 4, "block_size": BLOCK},
        accuracy_level=0 if exact else 4,
    )
    return [product] if layer.is_weight_only else _between_conversions([product], "x", "y")


def _between_conversions(nodes: list[onnx.NodeProto], x: str, y: str) -> list[onnx.NodeProto]:
    return [
        helper.make_node("DequantizeLinear", [x, "x_scale", "x_zero"], ["real_x"]),
        *nodes,
        helper.make_node("QuantizeLinear", ["real_y", "y_scale", "y_zero"], [y]),
    ]


def _int8_nodes(layer: Layer) -> list[onnx.NodeProto]:
    """The QDQ form, which each runtime fuses in its own way."""
    make = helper.make_node
    axis = int(layer.kind == "conv_transpose")
    weight = make("DequantizeLinear", ["w", "w_scale", "w_zero"], ["real_w"], axis=axis)
    if layer.is_weight_only:
        return [weight, make("Gemm", ["x", "real_w"], ["y"], transB=1)]
    nodes = [weight, make("DequantizeLinear", ["bias", "bias_scale"], ["real_bias"], axis=0)]
    operands = ["real_x", "real_w", "real_bias"]
    if layer.kind == "matmul":
        return _between_conversions(
            [*nodes, make("Gemm", operands, ["real_y"], transB=1)], "x", "y"
        )
    product = make(
        "Conv" if layer.kind == "conv" else "ConvTranspose",
        operands,
        ["real_y"],
        kernel_shape=layer.w.shape[2:],
        strides=[layer.stride] * 2,
        pads=[layer.padding] * 4,
        group=layer.groups,
    )
    # A runtime with channels-last kernels cancels these against its own transposes.
    return [
        make("Transpose", ["x"], ["first_x"], perm=[0, 3, 1, 2]),
        *_between_conversions([*nodes, product], "first_x", "first_y"),
        make("Transpose", ["first_y"], ["y"], perm=[0, 2, 3, 1]),
    ]


def to_onnx(layer: Layer, exact: bool = False) -> onnx.ModelProto:
    constants = {
        "x_scale": np.array(layer.x_scale, np.float32),
        "x_zero": np.array(layer.x_zero, np.uint8),
        "y_scale": np.array(layer.y_scale, np.float32),
        "y_zero": np.array(layer.y_zero, np.uint8),
        "w": layer.w,
        "w_scale": layer.w_scale,
        "w_zero": np.zeros(layer.w_scale.shape, np.int8),
        "bias": layer.bias,
        "bias_scale": layer.w_scale * np.float32(layer.x_scale),
    }
    nodes = _int4_nodes(layer, constants, exact) if layer.is_int4 else _int8_nodes(layer)
    used = {name for node in nodes for name in node.input}
    element = helper.np_dtype_to_tensor_dtype(layer.x.dtype)
    graph = helper.make_graph(
        nodes,
        "layer",
        [helper.make_tensor_value_info("x", element, layer.x.shape)],
        [helper.make_tensor_value_info("y", element, layer.real.shape)],
        [numpy_helper.from_array(array, name) for name, array in constants.items() if name in used],
    )
    opsets = [helper.make_opsetid("", 19), helper.make_opsetid("com.microsoft", 1)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=9)
