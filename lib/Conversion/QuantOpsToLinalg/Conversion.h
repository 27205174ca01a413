//===- Conversion.h - The conversion as a whole ---------------------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_CONVERSION_H
#define QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_CONVERSION_H

#include "mlir/Transforms/DialectConversion.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"

namespace mlir::quant_ops {

/// Whether the types of the operands, results, block arguments and signature of
/// `op` are all legal.
bool hasLegalTypes(const TypeConverter &converter, Operation *op);

/// Adds the part of the control flow family that splits `ml_program` globals.
void populateGlobalPatterns(const TypeConverter &converter,
                            RewritePatternSet &patterns);

/// Moves element-wise generics into the phases of a transposed convolution.
void populatePhaseEpiloguePatterns(RewritePatternSet &patterns);

/// Reports a quantized global whose parts' names are taken, and an access to
/// one that is not itself under `root`.
LogicalResult checkGlobals(Operation *root);

/// Does what `--convert-quant-ops-to-linalg` does, and then may clean up the
/// ops that this built.
LogicalResult convertToLinalg(Operation *root,
                              const ProductLoweringOptions &options,
                              bool cleanUp);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_CONVERSION_H
