"""A JAX dense layer with Intel Neural Compressor's own composites."""

import sys
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
from jax.interpreters import mlir
from jaxlib.mlir import ir, passmanager
from jaxlib.mlir.dialects import stablehlo
from neural_compressor.jax.utils import utility

from .common import Case, call


def trace(dtype: type, asymmetric: bool) -> Case:
    """The layer as StableHLO in generic form."""
    random = np.random.default_rng(0)
    # Inputs far from zero put an asymmetric zero point outside the storage range.
    x = (random.standard_normal((3, 8)) + 5 * asymmetric).astype(np.float32)
    kernel = random.standard_normal((8, 4)).astype(np.float32)
    bias = random.standard_normal(4).astype(np.float32)
    x_parameters = [
        p.reshape(1) for p in utility.get_q_params(x, dtype, asymmetric=asymmetric) if p is not None
    ]
    w_scale, _ = utility.get_q_params(kernel, dtype, axis=0)
    codes = utility.get_quantize_fun(dtype)(kernel, w_scale)

    def dense(x: jax.Array) -> jax.Array:
        x = utility.get_quantize_fun(dtype, asymmetric)(x, *x_parameters)
        x = utility.get_dequantize_fun(jnp.float32, asymmetric)(x, *x_parameters)
        return x @ utility.get_dequantize_fun(jnp.float32)(codes, w_scale) + bias

    module = jax.jit(dense).lower(x).compiler_ir("stablehlo")
    text = module.operation.get_asm(print_generic_op_form=True)
    return Case(text, [x], np.asarray(jax.jit(dense)(x)), ["matmul"])


def in_linalg(case: Case) -> Case:
    """StableHLO's own passes make calls of the composites, and linalg of the rest."""
    with mlir.make_ir_context():
        stablehlo.register_stablehlo_passes()
        module = ir.Module.parse(case.text)
        pipeline = "builtin.module(func.func(stablehlo-legalize-composite-to-call))"
        passmanager.PassManager.parse(pipeline).run(module.operation)
        calls = str(module)
    tool = Path(sys.executable).parent / "torch-mlir-opt"
    case.text = call(tool, "--stablehlo-legalize-to-linalg", text=calls)
    return case


def int8_composites() -> Case:
    return trace(jnp.int8, asymmetric=True)


def int8_dense() -> Case:
    return in_linalg(int8_composites())


def fp8_dense() -> Case:
    case = in_linalg(trace(jnp.float8_e4m3, asymmetric=False))
    case.layers = []
    return case
