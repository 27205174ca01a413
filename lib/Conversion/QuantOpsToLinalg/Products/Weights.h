//===- Weights.h - Reading the codes of a weight --------------------------===//

#ifndef QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_WEIGHTS_H
#define QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_WEIGHTS_H

#include "Conversion/QuantOpsToLinalg/Products/ProductNest.h"

namespace mlir::quant_ops {

/// The codes of a product's right operand, as a nest reads them. Codes narrower
/// than a byte are read from packed bytes where possible, so that nothing holds
/// all of them unpacked.
class Weights {
public:
  /// `codes` is the operand's storage, or a tensor computed from each element
  /// of it. This splits the blocks of `nest`, and of its `inputs`.
  Weights(ProductNest &nest, Value codes, ArrayRef<View *> inputs);

  /// Whether `nest.depth` now counts blocks.
  bool hasBlocks() const { return isSplit; }
  /// The loop over the contracted channels of a block, if there is one.
  Loops getInnerLoops() const { return inner ? Loops{*inner} : Loops(); }
  /// The codes themselves, which must not be packed.
  const View &getCodes() const { return llvm::getSingleElement(planes); }
  bool isPacked() const { return perGroup > 1; }

  /// Transposes the codes to the order of `nest.weight`, if they are constant.
  void arrange(const ProductNest &nest);

  /// Returns `nest` with a loop over the codes in a group, which `read` needs,
  /// and reshapes `views` to match.
  ProductNest splitGroups(ProductNest nest, ArrayRef<View *> views = {});
  Value read(ImplicitLocOpBuilder &b, NestBody &body) const;

  /// Sums what `fn` makes of an element of `input` and a code, of `type`, over
  /// all loops of `nest` but `kept`.
  View sumTerms(const ProductNest &nest, View input, ArrayRef<unsigned> kept,
                Type type, function_ref<Value(NestBody &, Value, Value)> fn);

  /// Builds what `fn` makes of each code that `nest` visits.
  View map(const ProductNest &nest, function_ref<Value(NestBody &, Value)> fn);

  /// Builds the result of `nest` from what `sum` gives for a few columns at a
  /// time. Their weights, as `type`, take no more memory than an operand or the
  /// result. Returns null if there are too few columns, or if sizes are
  /// dynamic.
  Value sumInChunks(const ProductNest &nest, Type type, Type resultType,
                    function_ref<View(const ProductNest &)> sum) const;

private:
  SmallVector<Value> readPlanes(NestBody &body) const;

  /// The codes or, if they are packed, a tensor for each byte of a group. Each
  /// is then an operand with a plain indexing map.
  SmallVector<View, 1> planes;
  Type type;
  std::optional<unsigned> inner;
  bool isSplit;
  /// An element of the planes holds this many steps of the `inner` loop.
  int64_t perGroup = 1;
  unsigned fieldLoop = 0;
};

/// The number of elements in `shape`, or NaN if a size is dynamic, so that no
/// comparison with it holds.
inline double countElements(ArrayRef<int64_t> shape) {
  return ShapedType::isStaticShape(shape) ? llvm::product_of(shape, 1.0) : NAN;
}

/// Whether `nest` uses each weight just once. It then gains nothing from
/// holding decoded weights.
bool hasOneRow(const ProductNest &nest);

/// Whether the generic that sums should also decode the weights: it uses each
/// just once, and needs no `tensor.extract` for that.
bool decodesInSum(const ProductNest &nest);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_CONVERSION_QUANTOPSTOLINALG_PRODUCTS_WEIGHTS_H
