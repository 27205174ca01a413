//===- Passes.td - The CPU kernels, for a host's pipeline -----------------===//

#ifndef QUANT_OPS_PIPELINES_PASSES_TD
#define QUANT_OPS_PIPELINES_PASSES_TD

include "mlir/Pass/PassBase.td"

def ProductsToKernelsPass : Pass<"quant-ops-products-to-kernels"> {
  let summary = "Replace quantized products with tuned code for a CPU";
  let description = [{
    Replaces each `conv`, `conv_transpose` and `matmul` that has a quantized
    operand with the code that the CPU pipeline gives it, in the `scf`, `memref`,
    `vector`, `arith`, `math` and `llvm` dialects. That code also does the work of
    a chain of `requantize`, `dequantize` and `quantize` ops that is the result's
    only use. Constant weights are packed at compile time.

    Every other op and every signature stays as it is. The code takes its operands
    by `bufferization.to_buffer`, and gives its result by `to_tensor`, so one-shot
    bufferization can take it from there. It allocates that result and, once for
    each block, a workspace. Freeing them is left to the host, as it is for the
    buffers that bufferization makes. With more than one thread, the outer loops
    are `scf.parallel`.

    On a symbol table, the pass declares the LLVM intrinsics that the code calls.
    Nested on a function it cannot, and uses `llvm.call_intrinsic`, which
    upstream's buffer deallocation refuses.

    A product stays as it is if the sizes of its weight are dynamic, or if no
    kernel decodes its format. A remark says so. Run this after fusion and
    `--quant-ops-channels-last`, and lower the remaining quant_ops after it.
  }];
  let options = [
    Option<"triple", "triple", "std::string", "", "Target triple (default: the host's)">,
    Option<"processor", "cpu", "std::string", "",
           "Target CPU (default: the host's, or with a triple its baseline)">,
    Option<"features", "features", "std::string", "",
           "Features to add to the CPU's or remove: +a,-b">,
    Option<"threads", "threads", "unsigned", "1", "Number of threads">
  ];
}

#endif // QUANT_OPS_PIPELINES_PASSES_TD
