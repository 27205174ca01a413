//===- Tensors.h - Building tensors, constants and views ------------------===//

#ifndef QUANT_OPS_LIB_BUILDER_TENSORS_H
#define QUANT_OPS_LIB_BUILDER_TENSORS_H

#include "Builder/Index.h"
#include "Numerics/Scalars.h"
#include "mlir/IR/AsmState.h"

namespace mlir::quant_ops {

/// The sizes of `tensor`, taken from the destination of the op that computes it
/// if there is one. Unlike `getSizes`, this does not keep that op alive.
SmallVector<Index> getDestinationSizes(ImplicitLocOpBuilder &b, Value tensor);

/// The `Like` forms have the sizes that `getDestinationSizes` gives `like`.
Value createEmpty(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes, Type element);
Value createEmptyLike(ImplicitLocOpBuilder &b, Value like, Type element);
Value createFilled(ImplicitLocOpBuilder &b, ArrayRef<Index> sizes, Value fill);
Value createFilledLike(ImplicitLocOpBuilder &b, Value like, Value fill);

/// Builds a constant tensor of `values`, which are in row-major order.
template <typename Values>
Value createConstant(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape,
                     Type element, const Values &values) {
  return arith::ConstantOp::create(
      b, DenseElementsAttr::get(RankedTensorType::get(shape, element),
                                ArrayRef(values)));
}
/// The same, but a scalar if `shape` is empty, as a parameter then is.
template <typename Values>
Value createParameter(ImplicitLocOpBuilder &b, ArrayRef<int64_t> shape,
                      Type element, const Values &values) {
  return shape.empty() ? createNumber(b, element, values[0])
                       : createConstant(b, shape, element, values);
}

/// Builds `tensor.extract`. A scalar or null `value` is returned as it is.
Value extractElement(ImplicitLocOpBuilder &b, Value value,
                     ArrayRef<Index> indices);

/// Takes a slice of the same rank. The strides must be positive.
Value sliceTensor(ImplicitLocOpBuilder &b, Value tensor,
                  ArrayRef<Index> offsets, ArrayRef<Index> sizes,
                  ArrayRef<Index> strides);

/// Pads with `fill`, or with zero if that is null.
Value padTensor(ImplicitLocOpBuilder &b, Value tensor, ArrayRef<Index> low,
                ArrayRef<Index> high, Value fill = {});
/// Pads the end of one dimension up to a multiple of `multiple`.
Value padToMultiple(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                    int64_t multiple, Value fill = {});

/// Gives the elements other sizes, in row-major order. A constant is folded.
Value reshapeTensor(ImplicitLocOpBuilder &b, Value tensor,
                    ArrayRef<Index> sizes);
/// Reshapes to rank 1. A null `tensor` is returned as it is.
Value flattenTensor(ImplicitLocOpBuilder &b, Value tensor);
/// Splits a dimension in two, of which the outer or the inner size is given.
Value splitOuter(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                 int64_t outer);
Value splitInner(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                 int64_t inner);
/// Merges `count` dimensions, starting at `dim`.
Value mergeDims(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                unsigned count = 2);

/// Removes `dims`, which have the size 1.
Value dropUnitDims(ImplicitLocOpBuilder &b, Value tensor,
                   ArrayRef<int64_t> dims);

/// Casts a tensor to `type` if it differs, in which sizes are static.
Value castTensor(ImplicitLocOpBuilder &b, Value value, Type type);

/// Bytecode opens only in a buffer that is aligned as its blobs ask, and stock
/// tools align a small file or a pipe to 16 bytes. This makes `blob` ask for no
/// more than that. Its bytes stay where they are.
void relaxAlignment(AsmResourceBlob &blob);

/// Copies `bytes` to the start of a cache line, where compiled code can use
/// them in place, in a blob that does not ask for that.
AsmResourceBlob copyToBlob(ArrayRef<char> bytes);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_BUILDER_TENSORS_H
