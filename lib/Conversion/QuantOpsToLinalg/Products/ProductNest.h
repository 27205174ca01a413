//===- ProductNest.h - The loops of convolutions and matmuls --------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_PRODUCTNEST_H
#define QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_PRODUCTNEST_H

#include "Conversion/QuantOpsToLinalg/Products/LoopNest.h"
#include "Lowering/Products.h"

namespace mlir::quant_ops {

/// A chunk of columns is a whole number of vectors.
constexpr int64_t kColumnMultiple = 16;

/// The loops of a matmul, a convolution, or one phase of a transposed one, in
/// the form of upstream's named op for it.
struct ProductNest : LoopNest {
  ProductNest(ImplicitLocOpBuilder &b, const Product &product)
      : LoopNest(b), product(product) {}

  bool isMatmul() const { return isa<MatmulOp>(product.op); }
  Loops getSummed() const { return subtract(order, result); }

  /// As `split`, and also puts the new loop in the lists below.
  unsigned splitLoop(unsigned loop, int64_t size, ArrayRef<View *> views);
  /// Makes `depth` count blocks that share parameters, if there are several.
  /// Returns the loop within a block, which may be `depth` itself.
  std::optional<unsigned> splitBlocks(ArrayRef<View *> views);

  /// Views a scale or a zero point of the operand with this number, which must
  /// be the same throughout each block, or without blocks each step of `depth`.
  View viewParameter(unsigned operand, Value parameter) const;

  /// Views a vector with an entry for each output channel.
  View viewChannels(Value vector) const;

  /// Sums the products of `lhs` and `rhs` over all loops but `kept`. Only
  /// signed extension to `type` happens in the body, as in a named op.
  View contract(View lhs, View rhs, ArrayRef<unsigned> kept, Type type) const;

  /// Builds the result, of `type`, from what `sum` gives for up to `limit`
  /// columns at a time. It takes all at once if their number is dynamic.
  Value buildInChunks(int64_t limit, Type type,
                      function_ref<View(const ProductNest &)> sum) const;

  const Product &product;
  /// All the loops, and those of the result and the weight, in the order that
  /// the named op has them.
  Loops order, result, weight;
  /// The loops over the contracted and the output channels of a group. A
  /// depthwise convolution may have neither.
  std::optional<unsigned> depth, column;
  /// For each of the op's operands, the indices of the element that an
  /// iteration reads. A convolution's input has 0 for its spatial dimensions.
  std::array<SmallVector<AffineExpr>, 2> elements;
  /// Whether a window may reach past the input. The nest has bounds for that.
  bool hasPadding = false;

  /// These view a tensor that is shaped like an operand, apart from the number
  /// of contracted channels. The input is padded with `fill`, or with zeros.
  /// The weight is not yet transposed.
  std::function<View(Value tensor, Value fill)> viewLhs;
  std::function<View(Value tensor)> viewRhs;
};

/// Builds the sums of `product`, of `elementType`, from one or more nests.
/// `sum` returns the result of one, with a dimension for each of its `result`
/// loops.
Value buildProductNests(ImplicitLocOpBuilder &b, const Product &product,
                        Type elementType, function_ref<Value(ProductNest)> sum);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_PRODUCTNEST_H
