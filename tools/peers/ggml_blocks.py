"""Takes GGUF's blocks apart into codes and scales, and writes the IR of such a weight.

It needs only NumPy:

    weight = take_apart("Q4_K", data)  # `data` has the bytes of one row of blocks in each row
    function = Function()
    x = function.argument(activations)
    w = function.weight(weight)
    y = function.op("quant_ops.matmul", [x, w], "tensor<1x4096xf32>", "{transpose_b}")
    text, inputs = function.text(y), function.inputs
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

E8M0, E4M3 = "f8E8M0FNU", "f8E4M3FN"
IQ4_TABLE = np.array(
    [-127, -104, -83, -65, -49, -35, -22, -10, 1, 13, 25, 38, 53, 69, 89, 113], np.int8
)


def width(element: str) -> int:
    return int(element.lstrip("uif").split("E")[0])


def element_of(array: np.ndarray) -> str:
    return f"{'f' if array.dtype.kind == 'f' else 'i'}{array.itemsize * 8}"


def shaped(shape: tuple[int, ...], element: str) -> str:
    return "".join(f"{size}x" for size in shape) + element


def pack(codes: np.ndarray, bits: int) -> np.ndarray:
    """The bytes that `quant_ops.unpack` reads as `codes`."""
    stream = np.unpackbits(codes.astype(np.uint8).reshape(-1, 1), 1, bits, "little")
    return np.packbits(stream, bitorder="little")


@dataclass(frozen=True)
class Quantized:
    """A matrix of codes in blocks along its rows, or with one scale if `block` is None."""

    storage: str
    # The integers, or the bits of the floats.
    codes: np.ndarray
    block: int | None
    scale: "np.ndarray | Quantized"
    offset: "np.ndarray | Quantized | None" = None
    table: np.ndarray | None = None
    # The type of a scale that is given as bytes.
    scale_type: str | None = None

    def scheme(self, entries: bool = True) -> str:
        """The type without its shape, and perhaps without the entries of its table."""

        def element(part: "np.ndarray | Quantized") -> str:
            return "f32" if isinstance(part, Quantized) else element_of(part)

        parts = [self.storage] + [f"per_block<1, {self.block}>"] * bool(self.block)
        parts.append("symmetric" if self.offset is None else f"offset = {element(self.offset)}")
        if (scale := self.scale_type or element(self.scale)) != "f32":
            parts.append(f"scale = {scale}")
        if self.table is not None:
            listed = self.table.tolist() if entries else "..."
            entry = shaped(self.table.shape, element_of(self.table))
            parts.append(f"table = dense<{listed}> : tensor<{entry}>")
        return ", ".join(parts)


# The readers below take the bytes as rows x blocks x bytes, and give matrices.


def joined(blocks: np.ndarray) -> np.ndarray:
    return blocks.reshape(len(blocks), -1)


def half(blocks: np.ndarray, at: int) -> np.ndarray:
    return joined(np.ascontiguousarray(blocks[..., at : at + 2]).view(np.float16))


def fields(data: np.ndarray, bits: int, run: int) -> np.ndarray:
    """Each `run` bytes hold `run` elements in their lowest bits, then `run` more, and so on."""
    shifts = np.arange(0, 8, bits, dtype=np.uint8)[:, None]
    return joined(data.reshape(len(data), -1, 1, run) >> shifts & 2**bits - 1).astype(np.int8)


def q4_0(b: np.ndarray) -> Quantized:
    return Quantized("i4", fields(b[..., 2:], 4, 16) - 8, 32, half(b, 0))


def q4_1(b: np.ndarray) -> Quantized:
    return Quantized("ui4", fields(b[..., 4:], 4, 16), 32, half(b, 0), half(b, 2))


def five_bits(b: np.ndarray) -> np.ndarray:
    return fields(b[..., :4], 1, 1) << 4 | fields(b[..., 4:], 4, 16)


def q5_0(b: np.ndarray) -> Quantized:
    return Quantized("i5", five_bits(b[..., 2:]) - 16, 32, half(b, 0))


def q5_1(b: np.ndarray) -> Quantized:
    return Quantized("ui5", five_bits(b[..., 4:]), 32, half(b, 0), half(b, 2))


def q8_0(b: np.ndarray) -> Quantized:
    return Quantized("i8", joined(b[..., 2:]).view(np.int8), 32, half(b, 0))


def q2_k(b: np.ndarray) -> Quantized:
    scale = Quantized("ui4", joined(b[..., :16] & 15), 16, half(b, 80))
    offset = Quantized("ui4", joined(b[..., :16] >> 4), 16, -half(b, 82))
    return Quantized("ui2", fields(b[..., 16:80], 2, 32), 16, scale, offset)


def q3_k(b: np.ndarray) -> Quantized:
    codes = fields(b[..., :32], 1, 32) << 2 | fields(b[..., 32:96], 2, 32)
    scales = fields(b[..., 104:108], 2, 4) << 4 | fields(b[..., 96:104], 4, 8)
    return Quantized("i3", codes - 4, 16, Quantized("i6", scales - 32, 16, half(b, 108)))


def scale_and_offset(b: np.ndarray) -> tuple[Quantized, Quantized]:
    """What Q4_K and Q5_K have in their first 16 bytes."""

    def level(first: np.ndarray, low: np.ndarray, scale: np.ndarray) -> Quantized:
        codes = np.concatenate([first & 63, first >> 6 << 4 | low], axis=-1)
        return Quantized("ui6", joined(codes), 8, scale)

    # The file's minimum is subtracted, and an offset is added.
    return (
        level(b[..., 4:8], b[..., 12:16] & 15, half(b, 0)),
        level(b[..., 8:12], b[..., 12:16] >> 4, -half(b, 2)),
    )


def q4_k(b: np.ndarray) -> Quantized:
    return Quantized("ui4", fields(b[..., 16:], 4, 32), 32, *scale_and_offset(b))


def q5_k(b: np.ndarray) -> Quantized:
    codes = fields(b[..., 16:48], 1, 32) << 4 | fields(b[..., 48:], 4, 32)
    return Quantized("ui5", codes, 32, *scale_and_offset(b))


def q6_k(b: np.ndarray) -> Quantized:
    codes = fields(b[..., 128:192], 2, 32) << 4 | fields(b[..., :128], 4, 64)
    scale = Quantized("i8", joined(b[..., 192:208]).view(np.int8), 16, half(b, 208))
    return Quantized("i6", codes - 32, 16, scale)


def iq4_nl(b: np.ndarray) -> Quantized:
    return Quantized("ui4", fields(b[..., 2:], 4, 16), 32, half(b, 0), table=IQ4_TABLE)


def fp4(data: np.ndarray, run: int) -> np.ndarray:
    """ggml decodes fp4 through integers, so it reads the code of -0 as 0."""
    codes = fields(data, 4, run)
    return np.where(codes == 8, 0, codes)


def mxfp4(b: np.ndarray) -> Quantized:
    return Quantized("f4E2M1FN", fp4(b[..., 1:], 16), 32, b[..., 0], scale_type=E8M0)


def nvfp4(b: np.ndarray) -> Quantized:
    return Quantized("f4E2M1FN", fp4(b[..., 4:], 8), 16, joined(b[..., :4]), scale_type=E4M3)


class Format(NamedTuple):
    elements: int
    size: int
    read: Callable[[np.ndarray], Quantized]
    # Where the block's f16 fields start.
    halves: tuple[int, ...] = ()
    # The least and the greatest valid byte of the 8-bit scales that it starts with.
    scale_bytes: tuple[tuple[int, int], ...] = ()


FORMATS = {
    "Q4_0": Format(32, 18, q4_0, (0,)),
    "Q4_1": Format(32, 20, q4_1, (0, 2)),
    "Q5_0": Format(32, 22, q5_0, (0,)),
    "Q5_1": Format(32, 24, q5_1, (0, 2)),
    "Q8_0": Format(32, 34, q8_0, (0,)),
    "Q2_K": Format(256, 84, q2_k, (80, 82)),
    "Q3_K": Format(256, 110, q3_k, (108,)),
    "Q4_K": Format(256, 144, q4_k, (0, 2)),
    "Q5_K": Format(256, 176, q5_k, (0, 2)),
    "Q6_K": Format(256, 210, q6_k, (208,)),
    "IQ4_NL": Format(32, 18, iq4_nl, (0,)),
    "MXFP4": Format(32, 17, mxfp4, scale_bytes=((0, 254),)),
    "NVFP4": Format(64, 36, nvfp4, scale_bytes=((0, 126),) * 4),
}


def take_apart(name: str, data: np.ndarray) -> Quantized:
    """The weight whose rows are the rows of bytes in `data`."""
    return FORMATS[name].read(data.reshape(len(data), -1, FORMATS[name].size))


def random_blocks(name: str, rows: int, columns: int, random: np.random.Generator) -> np.ndarray:
    """The bytes of a weight with any codes. Its f16 fields have either sign, and are under 1/8."""
    form = FORMATS[name]
    grid = rows, columns // form.elements
    blocks = random.integers(0, 256, (*grid, form.size), np.uint8)
    for at in form.halves:
        values = random.choice([-1, 1], grid) * 2 ** random.uniform(-16, -3, grid)
        blocks[..., at : at + 2] = values.astype(np.float16)[..., None].view(np.uint8)
    for at, (least, most) in enumerate(form.scale_bytes):
        blocks[..., at] = random.integers(least, most + 1, grid)
    return joined(blocks)


class Value(NamedTuple):
    name: str
    type: str


class Function:
    """The text of a function `main`. Its weights are resources, or else further arguments."""

    def __init__(self, constant_weights: bool = True) -> None:
        self.constant_weights = constant_weights
        self.inputs: list[np.ndarray] = []
        self.arguments: list[Value] = []
        self.lines: list[str] = []
        self.resources: list[str] = []

    def emit(self, text: str, result: str) -> Value:
        self.lines.append(f"%{len(self.lines)} = {text}")
        return Value(f"%{len(self.lines) - 1}", result)

    def op(self, name: str, operands: list[Value], result: str, attributes: str = "") -> Value:
        names, types = (", ".join(column) for column in zip(*operands, strict=True))
        return self.emit(f"{name} {names} {attributes} : ({types}) -> {result}", result)

    def argument(self, array: np.ndarray) -> Value:
        text = shaped(array.shape, element_of(array))
        self.arguments.append(
            Value(f"%arg{len(self.inputs)}", f"tensor<{text}>" if array.ndim else text)
        )
        self.inputs.append(array)
        return self.arguments[-1]

    def data(self, array: np.ndarray, element: str) -> Value:
        """A part of a weight, whose bits are those of `array`."""
        result = f"tensor<{shaped(array.shape, element)}>" if array.ndim else element
        if not self.constant_weights:
            given = self.argument(array)
            if given.type == result:
                return given
            return self.emit(f"arith.bitcast {given.name} : {given.type} to {result}", result)
        if not array.ndim:
            return self.emit(f"arith.constant 0x{array.tobytes()[::-1].hex()} : {result}", result)
        name = f"blob{len(self.resources)}"
        self.resources.append(f'{name}: "0x40000000{array.tobytes().hex()}"')
        return self.emit(f"arith.constant dense_resource<{name}> : {result}", result)

    def parameter(self, part: np.ndarray | Quantized, element: str | None = None) -> Value:
        if isinstance(part, Quantized):
            return self.dequantized(part)
        return self.data(part, element or element_of(part))

    def weight(self, q: Quantized) -> Value:
        element = q.storage.removeprefix("u")
        if width(element) < 8:
            packed = self.data(pack(q.codes, width(element)), "i8")
            storage = f"tensor<{shaped(q.codes.shape, element)}>"
            parts = [self.op("quant_ops.unpack", [packed], storage)]
        else:
            parts = [self.data(q.codes, element)]
        parts.append(self.parameter(q.scale, q.scale_type))
        if q.offset is not None:
            parts.append(self.parameter(q.offset))
        name = f"quant_ops.make_per_{'block' if q.block else 'tensor'}"
        return self.op(name, parts, f"!quant_ops.tensor<{shaped(q.codes.shape, q.scheme())}>")

    def dequantized(self, q: Quantized) -> Value:
        result = f"tensor<{shaped(q.codes.shape, 'f32')}>"
        return self.op("quant_ops.dequantize", [self.weight(q)], result)

    def text(self, result: Value) -> str:
        arguments = ", ".join(f"{name}: {of}" for name, of in self.arguments)
        lines = [*self.lines, f"return {result.name} : {result.type}"]
        text = f"func.func @main({arguments}) -> {result.type} {{\n"
        text += "".join(f"  {line}\n" for line in lines) + "}\n"
        if self.resources:
            blobs = ", ".join(self.resources)
            text += f"{{-# dialect_resources: {{ builtin: {{ {blobs} }} }} #-}}\n"
        return text
