//===- QuantizeActivations.h - Integer inputs at run time -----------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_ACTIVATIONS_QUANTIZEACTIVATIONS_H
#define QUANT_OPS_LIB_TRANSFORMS_ACTIVATIONS_QUANTIZEACTIVATIONS_H

#include "mlir/IR/PatternMatch.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Transforms/Patterns.h"

namespace mlir::quant_ops {

/// Gives the weight-only product `op` a `quantize_dynamic` of its input, if its
/// products are then integer. Otherwise it changes nothing, and tells the
/// rewriter why.
LogicalResult quantizeActivations(RewriterBase &rewriter, ProductOpInterface op,
                                  ActivationBlocks blocks = {});

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_ACTIVATIONS_QUANTIZEACTIVATIONS_H
