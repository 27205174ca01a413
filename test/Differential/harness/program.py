"""Writes a function's text while keeping the value that each line must compute."""

import contextlib
import copy
from dataclasses import dataclass, replace

import numpy as np

from . import formats
from .oracle import Scheme


@dataclass(frozen=True)
class Value:
    name: str
    data: np.ndarray
    # The element type, with a leading u where the bits are read as unsigned.
    element: str
    # Which sizes the type leaves open; None for a scalar.
    dynamic: tuple | None
    # How far a correct result may be from `data`.
    slack: np.ndarray | float = 0.0
    scheme: Scheme | None = None
    scale: np.ndarray | None = None
    zero_point: np.ndarray | None = None

    @property
    def shape(self):
        return self.data.shape

    @property
    def parameters(self):
        return self.scale, self.zero_point, self.scheme

    @property
    def type(self):
        if self.dynamic is None:
            return formats.signless(self.element)
        sizes = zip(self.shape, self.dynamic, strict=True)
        shape = "".join(f"{'?' if is_open else size}x" for size, is_open in sizes)
        if self.scheme:
            return f"!quant_ops.tensor<{shape}{scheme_text(self.scheme)}>"
        return f"tensor<{shape}{formats.signless(self.element)}>"


def scheme_text(scheme):
    parts = [scheme.storage]
    if isinstance(scheme.granularity, tuple):
        parts.append(f"per_block<{', '.join(str(b or '*') for b in scheme.granularity)}>")
    elif scheme.granularity is not None:
        parts.append(f"per_channel<{scheme.granularity}>")
    if scheme.has_offset:
        parts.append(f"offset = {scheme.zero_point}")
    else:
        parts += {None: ["symmetric"], "f32": ["zero_point = f32"], "i32": []}[scheme.zero_point]
    if scheme.scale != "f32":
        parts.append(f"scale = {scheme.scale}")
    if table := scheme.table:
        entries = literal(table.values, table.element)
        parts.append(f"table = dense<{entries}> : tensor<{len(table.entries)}x{table.element}>")
    return ", ".join(parts)


def static(data):
    return (False,) * np.ndim(data)


def tensor(data, element="f32", dynamic=None, **fields):
    """A value that no line computes yet."""
    return Value("", np.asarray(data), element, dynamic or static(data), **fields)


def scalar(data, element="f32"):
    return Value("", np.asarray(data), element, None)


def names_of(values):
    return ", ".join(value.name for value in values)


def types_of(values):
    return ", ".join(value.type for value in values)


def literal(data, element):
    if data.ndim:
        return f"[{', '.join(literal(row, element) for row in data)}]"
    if element == "f32" and np.isfinite(data):
        return f"{float(data):.8e}"
    bits = formats.to_bits(data, element)
    if formats.is_float(element):
        return f"0x{int(bits):X}"
    if element in ("i64", "ui1"):
        return str(data)
    return str(formats.from_bits(bits, formats.signless(element)))


def carrier(element):
    """The type that holds `element` in a .npy file."""
    if element in ("f32", "f16") or element[0] != "f" and formats.width(element) > 16:
        return element
    return f"ui{max(formats.width(element), 8)}"


class Program:
    def __init__(self, choices):
        self.choices = choices
        self.lines, self.arguments, self.results, self.resources = [], [], [], []
        # The text of each function but main.
        self.functions = []
        # quant-opt flags that run before the program does.
        self.passes = []
        # Regular expressions that must not match after those passes.
        self.forbidden = []
        self.is_integer_only = False
        self.has_dynamic_sizes = choices.chance("dynamic", 3)
        # Flags for quant-run.
        self.flags = ["--threads=2"] * choices.chance("threads", 4)
        self.route = None
        if self.has_dynamic_sizes and not choices.chance("specialize", 4):
            self.flags.append("--no-specialize")

    def open_sizes(self, data):
        """Draws which of the sizes of `data` its type leaves open."""
        return tuple(self.has_dynamic_sizes and self.choices.chance("open") for _ in data.shape)

    def emit(self, text, value):
        value = replace(value, name=f"%{len(self.lines)}")
        self.lines.append(f"{value.name} = {text}")
        return value

    @contextlib.contextmanager
    def indented(self):
        first = len(self.lines)
        yield
        self.lines[first:] = ["  " + line.replace("\n", "\n  ") for line in self.lines[first:]]

    def callee(self):
        """Another function of the same module."""
        other = copy.copy(self)
        other.lines, other.arguments = [], []
        return other

    def op(self, name, operands, result, attributes=()):
        operands = [operand for operand in operands if operand is not None]
        names, types = names_of(operands), types_of(operands)
        attributes = f" {{{', '.join(attributes)}}}" if attributes else ""
        return self.emit(
            f"quant_ops.{name} {names}{attributes} : ({types}) -> {result.type}", result
        )

    def cast(self, name, source, result):
        if source.type == result.type:
            return replace(result, name=source.name)
        return self.emit(f"{name} {source.name} : {source.type} to {result.type}", result)

    def index(self, number):
        return self.emit(f"arith.constant {number} : index", scalar(number, "index"))

    def constant(self, value):
        data, element = value.data, value.element
        if value.dynamic is None:
            return self.emit(f"arith.constant {literal(data, element)} : {value.type}", value)
        value = replace(value, dynamic=static(data))
        if formats.width(element) < 8 and self.choices.chance("packed"):
            return self.unpack(value, self.constant)
        bits = formats.to_bits(data, element)
        # MLIR keeps eight elements of i1 in a byte.
        bits = np.packbits(bits, bitorder="little") if element == "ui1" else bits
        blob = bits.tobytes().hex()
        if data.size <= 16:
            text = f"dense<{literal(data, element) if data.size else ''}>"
        elif formats.width(element) >= 8 and self.choices.chance("resource", 3):
            text = f"dense_resource<blob{len(self.resources)}>"
            self.resources.append(f'blob{len(self.resources)}: "0x08000000{blob}"')
        else:
            text = f'dense<"0x{blob}">'
        return self.emit(f"arith.constant {text} : {value.type}", value)

    def unpack(self, value, define):
        data = formats.pack(value.data, value.element)
        packed = define(tensor(data, "ui8", (any(value.dynamic),)))
        sizes = zip(value.shape, value.dynamic, strict=True)
        return self.op(
            "unpack", [packed] + [self.index(n) for n, is_open in sizes if is_open], value
        )

    def argument(self, value):
        element = value.element
        if carrier(element) == element or formats.signless(carrier(element)) == element:
            self.arguments.append(replace(value, name=f"%arg{len(self.arguments)}"))
            return self.arguments[-1]
        narrow = formats.width(element) < 8
        if narrow and value.dynamic is not None and self.choices.chance("packed"):
            return self.unpack(value, self.argument)
        bits = replace(value, data=formats.to_bits(value.data, element), element=carrier(element))
        bits = self.argument(bits)
        bits = self.cast("arith.trunci", bits, replace(bits, element=f"i{formats.width(element)}"))
        return self.cast("arith.bitcast", bits, value)

    def source(self, value, is_constant):
        return self.constant(value) if is_constant else self.argument(value)

    def output(self, value):
        """Returns `value` from the function, in a type that a .npy file can hold."""
        element, bits = value.element, formats.width(value.element)
        packed = bits < 8 and value.dynamic is not None and self.choices.chance("packed")
        if packed and not np.any(value.slack):
            data = formats.pack(value.data, element)
            return self.output(self.op("pack", [value], tensor(data, "ui8", (any(value.dynamic),))))
        held = value
        if carrier(element) != element:
            held = self.cast("arith.bitcast", held, replace(held, element=f"i{bits}"))
            held = self.cast("arith.extui", held, replace(held, element=carrier(element)))
        self.results.append((held, value))

    def function(self, symbol, results, attributes=""):
        arguments = ", ".join(f"{a.name}: {a.type}" for a in self.arguments)
        names, types = names_of(results), types_of(results)
        body = "".join(f"  {line}\n" for line in [*self.lines, f"return {names} : {types}"])
        return f"func.func {symbol}({arguments}) -> ({types}){attributes} {{\n{body}}}\n"

    def text(self):
        main = self.function("@main", [held for held, _ in self.results])
        text = "".join([*self.functions, main])
        if self.resources:
            text += (
                f"{{-# dialect_resources: {{ builtin: {{ {', '.join(self.resources)} }} }} #-}}\n"
            )
        return text

    def arrays(self):
        for argument in self.arguments:
            bits = formats.to_bits(argument.data, argument.element)
            kind = "f" if formats.is_float(argument.element) else "i"
            yield bits.view(f"{kind}{bits.itemsize}")
