//===- Products.h - What all lowerings of products share ------------------===//

#ifndef QUANT_OPS_LIB_LOWERING_PRODUCTS_H
#define QUANT_OPS_LIB_LOWERING_PRODUCTS_H

#include "Dialect/Shapes.h"
#include "Lowering/Operand.h"

namespace mlir::quant_ops {

/// A `conv`, `conv_transpose` or `matmul` with its operands taken apart, and
/// the way in which its products are to be summed.
struct Product {
  Product(ProductOpInterface op, Operand lhs, Operand rhs, Value bias);
  /// Chooses the method as a lowering does, but builds nothing. The parts of
  /// the operands must not be used.
  static Product analyze(ProductOpInterface op);

  enum class Method : uint8_t {
    /// One integer sum for each element of the result.
    Integer,
    /// Integer sums over blocks of the contracted channels, scaled and added.
    /// A weight's offset adds its product with the sum of the input's block.
    IntegerBlocks,
    /// Products of the decoded operands.
    Float,
  };

  bool isAccumulatorForm() const {
    return bool(getQuantizedType(op->getResult(0)));
  }
  /// Whether the parameters of two quantized operands are constant over each
  /// sum. Even with an offset, `sumType` then holds a whole sum.
  bool hasOneScalePerSum() const {
    return hasOneParameterPerSum(op, 0) && hasOneParameterPerSum(op, 1);
  }
  /// The dimension of an operand that holds the contracted channels.
  unsigned getDepthDim(unsigned operandNumber) const;

  ProductOpInterface op;
  Operand lhs, rhs;
  Value bias;
  /// The bytes that the weight is unpacked from, if they are known.
  Value packedRhs;
  Method method = Method::Float;
  /// Why the method is `Float`.
  StringRef reason;
  /// The number of consecutive contracted channels that share both operands'
  /// parameters, or 0 if all do.
  int64_t blockSize = 0;
  /// i32 or i64 if that provably holds an integer sum. Otherwise f32, to which
  /// each integer product is converted.
  Type sumType;
};

SmallVector<Index> getResultSizes(ImplicitLocOpBuilder &b,
                                  const Product &product);

/// Turns `sums` into the parts of the result, by applying scales and bias.
/// Under `Method::Integer` the sums are unscaled; otherwise they are real.
SmallVector<Value> finishProduct(ImplicitLocOpBuilder &b,
                                 const Product &product, Value sums);

/// One of the ordinary convolutions, of stride 1, that make up a transposed
/// one. It gives the output elements with one remainder modulo the stride, from
/// just the kernel elements that reach them. Each field is per dimension.
struct Phase {
  /// Kernel element `t` of the phase is `lastTap - t * tapStep` of the weight.
  SmallVector<Index> kernel, lastTap;
  SmallVector<int64_t, 3> tapStep, dilations;
  /// The input element that the first window starts at; it may be negative.
  SmallVector<Index> start;
  SmallVector<Index> outputSizes;
  SmallVector<int64_t> outputOffsets;

  /// Maps indices of the weight in the layout of `conv`, `O, C/groups,
  /// kernel...`, to those of the transposed `weight`.
  SmallVector<Index> getWeightIndices(ArrayRef<Index> indices,
                                      ArrayRef<Index> weightSizes,
                                      int64_t groups) const;
  /// Gathers this phase's part of `weight`, in the layout of `conv`.
  Value gatherWeight(ImplicitLocOpBuilder &b, Value weight,
                     int64_t groups) const;
};

/// Builds a transposed convolution of the given result sizes, by interleaving
/// what `convolve` builds for each phase.
Value interleavePhases(ImplicitLocOpBuilder &b, const ConvGeometry &conv,
                       ArrayRef<Index> weightSizes, ArrayRef<Index> resultSizes,
                       Type elementType,
                       function_ref<Value(const Phase &)> convolve);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_LOWERING_PRODUCTS_H
