//===- Patterns.h - Rewrites within quant_ops, by family ------------------===//
//
// These patterns are for the greedy driver. They also work under
// `walkAndApplyPatterns`, which makes one rewrite of each op and leaves dead
// ops.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_TRANSFORMS_PATTERNS_H
#define QUANT_OPS_TRANSFORMS_PATTERNS_H

#include <cstdint>

namespace mlir {
class DialectRegistry;
class RewritePatternSet;

namespace quant_ops {

/// Adds the dialects and interface models that all the `populate` functions of
/// quant-ops need. Those load what is missing, but MLIR allows no loading while
/// passes run, so a pass calls this in `getDependentDialects`.
void registerPatternDependencies(DialectRegistry &registry);

/// The patterns of `--quant-ops-fuse-qdq`. They fold a `dequantize`, a padding,
/// a transpose or a bias into a product, give it the accumulator form, and fold
/// a clamp or a `dequantize` into a `quantize`.
void populateFuseQDQPatterns(RewritePatternSet &patterns);

/// What that pass's option `excess-precision` adds: a `dequantize` to f16 or
/// bf16 is folded into a product too.
void populateExcessPrecisionPatterns(RewritePatternSet &patterns);

/// The patterns of `--quant-ops-share-qparams`, without `unify`. They move the
/// ops that implement `StorageOpInterface` onto storage.
void populateShareQParamsPatterns(RewritePatternSet &patterns);

/// Which activations in a row of a `matmul` share a scale.
struct ActivationBlocks {
  /// So many, below 2^31. With 0, those that meet one block of the weight.
  int64_t size = 0;
  /// All of them, whatever `size` is.
  bool perRow = false;
};

/// The pattern of `--quant-ops-quantize-activations`, which changes values. It
/// takes a weight that is quantized or comes straight from a `dequantize`. The
/// pass finds more, by applying those of fusion too.
void populateQuantizeActivationsPatterns(RewritePatternSet &patterns,
                                         ActivationBlocks blocks = {});

} // namespace quant_ops
} // namespace mlir

#endif // QUANT_OPS_TRANSFORMS_PATTERNS_H
