//===- Lookups.h - Decoding only the elements that are read ---------------===//
//
// A lookup is a `tensor.extract`, `extract_slice` or `gather`, such as reads
// the rows of an embedding table. It gets code that decodes just those
// elements, so that the table is never held unpacked or in float.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_LOOKUPS_H
#define QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_LOOKUPS_H

#include "Builder/Index.h"
#include "mlir/Transforms/DialectConversion.h"
#include "quant-ops/Dialect/QuantOps.h"

namespace mlir::quant_ops {

/// Builds the element at the given indices of a table.
using ReadElementFn = function_ref<Value(ArrayRef<Index>)>;

/// Lowers a `dequantize` whose users are all lookups.
struct LookUpDequantized : OpConversionPattern<DequantizeOp> {
  using OpConversionPattern::OpConversionPattern;
  LogicalResult
  matchAndRewrite(DequantizeOp op, OneToNOpAdaptor adaptor,
                  ConversionPatternRewriter &rewriter) const override;
};

/// Replaces the lookups in the result of `op`, and in a `dequantize` of it,
/// with `readCode`, which builds with `b`. Returns whether those were all of
/// its users.
bool replacePackedLookups(RewriterBase &rewriter, ImplicitLocOpBuilder &b,
                          UnpackOp op, ArrayRef<Index> sizes,
                          ReadElementFn readCode);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_LOOKUPS_H
