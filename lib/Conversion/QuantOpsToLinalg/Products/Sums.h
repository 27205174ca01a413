//===- Sums.h - The ways to sum a product's terms -------------------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_SUMS_H
#define QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_SUMS_H

#include "Lowering/Products.h"
#include "quant-ops/Conversion/QuantOpsToLinalg.h"

namespace mlir::quant_ops {

/// Builds the sums under `Method::Integer` or `IntegerBlocks`, as
/// `finishProduct` takes them. If it adds the bias too, it takes that out of
/// `product`.
Value buildIntegerSums(ImplicitLocOpBuilder &b, Product &product,
                       const ProductLoweringOptions &options);

/// Builds the sums under `Method::Float`.
Value buildFloatSums(ImplicitLocOpBuilder &b, const Product &product,
                     const ProductLoweringOptions &options);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_SUMS_H
