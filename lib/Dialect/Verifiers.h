//===- Verifiers.h - Steps that verifiers share ---------------------------===//

#ifndef QUANT_OPS_LIB_DIALECT_VERIFIERS_H
#define QUANT_OPS_LIB_DIALECT_VERIFIERS_H

#include "mlir/IR/Operation.h"

namespace mlir::quant_ops {

/// The last step of each verifier, once types and attributes are known to be
/// valid: checks the static sizes, and looks for misspelt attributes.
LogicalResult verifySizesAndSpelling(Operation *op);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_DIALECT_VERIFIERS_H
