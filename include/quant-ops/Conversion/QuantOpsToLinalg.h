//===- QuantOpsToLinalg.h - Patterns that lower quant_ops -----------------===//

#ifndef QUANT_OPS_CONVERSION_QUANTOPSTOLINALG_H
#define QUANT_OPS_CONVERSION_QUANTOPSTOLINALG_H

namespace mlir {
class RewritePatternSet;
class TypeConverter;

namespace quant_ops {

/// Converts a quantized tensor to its storage, its scale and, unless it is
/// symmetric, its zero point. Add this after the host's own conversions.
void populateQuantOpsTypeConversions(TypeConverter &converter);

/// Lowers every quant_ops op to `linalg`, `tensor`, `arith` and `math`. Only
/// `quantize_dynamic` with a granularity that is not made of blocks uses `scf`.
void populateQuantOpsToLinalgPatterns(const TypeConverter &converter,
                                      RewritePatternSet &patterns);

/// Passes the parts of quantized values through functions, calls, branches,
/// loops and `arith.select`. An argument's attributes stay with its storage.
void populateQuantOpsControlFlowPatterns(const TypeConverter &converter,
                                         RewritePatternSet &patterns);

} // namespace quant_ops
} // namespace mlir

#endif // QUANT_OPS_CONVERSION_QUANTOPSTOLINALG_H
