//===- Raising.h - Recognizing quant_ops in linalg ------------------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_LINALGTOQUANTOPS_RAISING_H
#define QUANT_OPS_LIB_CONVERSION_LINALGTOQUANTOPS_RAISING_H

#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Sweep.h"

namespace mlir::quant_ops {

/// Each of these builds the quant_ops form of `result` and returns it, or
/// returns null. What they build in vain, the sweep erases.
Value raiseQuantize(ImplicitLocOpBuilder &b, Element result);
Value raiseDequantize(ImplicitLocOpBuilder &b, Element result);

/// Replaces `op` if it sums products of dequantized data.
void raiseProduct(Sweep &sweep, linalg::LinalgOp op);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_LINALGTOQUANTOPS_RAISING_H
