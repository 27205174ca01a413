//===- QuantOpsToLinalg.h - Patterns that lower quant_ops -----------------===//
//
// These patterns are for full and partial dialect conversion. A pass that uses
// them calls `registerPatternDependencies`, from Transforms/Patterns.h.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_CONVERSION_QUANTOPSTOLINALG_H
#define QUANT_OPS_CONVERSION_QUANTOPSTOLINALG_H

namespace mlir {
class ConversionTarget;
class MLIRContext;
class RewritePatternSet;
class TypeConverter;

namespace quant_ops {

/// Converts a quantized tensor to its storage, its scale and, unless it is
/// symmetric, its zero point. Where an op is left unconverted, `make_*`,
/// `int_repr`, `scale` and `zero_point` ops are put around it. Add this after
/// the host's own conversions.
void populateQuantOpsTypeConversions(TypeConverter &converter);

/// Lowers every quant_ops op to `linalg`, `tensor`, `arith` and `math`. Only
/// `quantize_dynamic` with a granularity that is not made of blocks uses `scf`.
/// These are the three families below, with their default options.
void populateQuantOpsToLinalgPatterns(const TypeConverter &converter,
                                      RewritePatternSet &patterns);

/// Lowers `make_*`, `int_repr`, `scale`, `zero_point`, `quantize`,
/// `quantize_dynamic`, `dequantize` and `requantize`.
void populateQuantOpsElementPatterns(const TypeConverter &converter,
                                     RewritePatternSet &patterns);

/// Choices among forms of a product that give the same values.
struct ProductLoweringOptions {
  /// Subtract zero points before multiplying, from a wider copy of each
  /// operand, rather than take them out of the sums.
  bool centreOperands = false;
  /// Build `scf.for` loops over parts of a weight where that keeps each
  /// intermediate tensor small, or lets a host use its own kernels.
  bool allowLoops = false;
};

/// Lowers `conv`, `conv_transpose` and `matmul`.
void populateQuantOpsProductPatterns(
    const TypeConverter &converter, RewritePatternSet &patterns,
    const ProductLoweringOptions &options = {});

/// Lowers `pack` and `unpack`.
void populateQuantOpsPackingPatterns(const TypeConverter &converter,
                                     RewritePatternSet &patterns);

/// Passes the parts of quantized values through functions and calls of any
/// dialect, branches, loops, `arith.select` and `ml_program` globals. An
/// argument's attributes stay with its storage.
void populateQuantOpsControlFlowPatterns(const TypeConverter &converter,
                                         RewritePatternSet &patterns);

/// Makes the ops of that family legal just when their types are.
void populateQuantOpsControlFlowLegality(MLIRContext *context,
                                         const TypeConverter &converter,
                                         ConversionTarget &target);

} // namespace quant_ops
} // namespace mlir

#endif // QUANT_OPS_CONVERSION_QUANTOPSTOLINALG_H
