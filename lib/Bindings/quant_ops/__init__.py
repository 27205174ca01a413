"""Runs quantized ONNX, TFLite and MLIR models on the CPU, and quant-ops' passes on MLIR text."""

import operator
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._native import Error

__all__ = ["Error", "Port", "Session", "optimize"]

_ONNX_NAMES = {"float32": "float", "float64": "double"}


@dataclass(frozen=True)
class Port:
    """An input or an output of a model."""

    name: str
    shape: list[int | str | None]
    """A size that is not fixed is its name, or else None."""
    dtype: np.dtype[Any]
    """The type of its arrays. A float that NumPy lacks is the unsigned integer with its bits."""
    _element: str = field(repr=False)

    @property
    def type(self) -> str:
        """The type as ONNX Runtime writes it, such as "tensor(float)"."""
        return f"tensor({_ONNX_NAMES.get(self._element, self._element).replace('_', '')})"


def _warn(diagnostics: str) -> None:
    if diagnostics:
        warnings.warn(diagnostics.rstrip(), stacklevel=3)


def _with_dtype(array: NDArray[Any], port: Port, role: str) -> NDArray[Any]:
    """Views an array of ml_dtypes as its bits, and refuses any other type."""
    if array.dtype == port.dtype:
        return array
    if array.dtype.name == port._element and array.dtype.isnative:
        return array.view(port.dtype)
    raise Error(f"{role} {port.name!r} must be {port._element}, but the array is {array.dtype}")


def _as_input(value: ArrayLike, port: Port) -> NDArray[Any]:
    try:
        array = np.asarray(value)
    except (TypeError, ValueError) as error:
        raise Error(f"input {port.name!r} is not an array: {error}") from error
    if not array.dtype.isnative:
        array = array.astype(array.dtype.newbyteorder("="))
    array = _with_dtype(array, port, "input")
    flags = array.flags
    return array if flags.c_contiguous and flags.aligned else array.copy()


def _as_output(array: object, port: Port) -> NDArray[Any]:
    if not isinstance(array, np.ndarray):
        raise Error(f"output {port.name!r} needs a NumPy array, not {type(array).__name__}")
    flags = array.flags
    if not (flags.c_contiguous and flags.aligned and flags.writeable):
        raise Error(f"output {port.name!r} needs an array that is writable, aligned and in C order")
    return _with_dtype(array, port, "output")


def _check_names(names: Iterable[str], known: Mapping[str, int], role: str) -> None:
    for name in names:
        if name not in known:
            raise Error(f"no {role} is named {name!r}; the names are {list(known)}")


def _number(ports: Sequence[Port]) -> dict[str, int]:
    return {port.name: number for number, port in enumerate(ports)}


def _encode_path(path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise Error(f"the path {path!r} has a null character")
    # To the tools, this name is standard input.
    return b"./-" if encoded == b"-" else encoded


class Session:
    """A model that is compiled for this processor, for all the shapes that it allows."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        threads: int = 1,
        *,
        cache: str | os.PathLike[str] | None = None,
    ) -> None:
        """Compiles an ONNX, TFLite or MLIR file, or takes the compile from the folder `cache`."""
        threads = operator.index(threads)
        if not 0 <= threads < 2**32:
            raise Error(f"threads ({threads}) must be from 1 to 1024")
        self._model, diagnostics = _native.open_model(
            _encode_path(path), threads, b"" if cache is None else _encode_path(cache)
        )
        self._inputs, self._outputs = (
            [Port(name, shape, np.dtype(dtype), element) for name, shape, dtype, element in ports]
            for ports in self._model.describe_ports()
        )
        self._input_numbers = _number(self._inputs)
        self._output_numbers = _number(self._outputs)
        _warn(diagnostics)

    def get_inputs(self) -> list[Port]:
        return list(self._inputs)

    def get_outputs(self) -> list[Port]:
        return list(self._outputs)

    def run(
        self,
        output_names: Sequence[str] | None,
        feeds: Mapping[str, ArrayLike],
        *,
        out: Mapping[str, NDArray[Any]] | None = None,
    ) -> list[NDArray[Any]]:
        """Returns the outputs that are named, or all of them, for the inputs in `feeds`.

        An output that `out` has an array for is written to that array, which may be an input too.
        """
        out = out or {}
        if isinstance(output_names, str):
            raise Error(f"output_names must be a list or None, not the string {output_names!r}")
        _check_names(feeds, self._input_numbers, "input")
        _check_names(output_names or (), self._output_numbers, "output")
        _check_names(out, self._output_numbers, "output")
        if missing := [port.name for port in self._inputs if port.name not in feeds]:
            raise Error(f"the feeds lack the inputs {missing}")

        inputs = [_as_input(feeds[port.name], port) for port in self._inputs]
        given: list[NDArray[Any] | None] = [None] * len(self._outputs)
        for name, array in out.items():
            number = self._output_numbers[name]
            given[number] = _as_output(array, self._outputs[number])
        made = self._model.run(inputs, given)
        for name, array in out.items():
            made[self._output_numbers[name]] = array
        return [made[self._output_numbers[name]] for name in output_names] if output_names else made


def optimize(text: str, pipeline: str) -> str:
    """Runs passes, such as "quant-ops-to-linalg-pipeline{raise}", on MLIR text."""
    result, diagnostics = _native.optimize(text.encode(), pipeline.encode())
    _warn(diagnostics)
    return result
