//===- Weights.cpp - Reading the codes of a weight ------------------------===//

#include "Conversion/QuantOpsToLinalg/Products/Weights.h"

#include "Eval/Folding.h"
#include "Lowering/Packing.h"
#include "Numerics/Scalars.h"
#include "Numerics/Tables.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// Decoded weights are to stay in a second-level cache.
static constexpr int64_t kMaxChunkBytes = int64_t(1) << 20;

/// The number of codes to pack together, along a loop of this `size`.
static int64_t countPerGroup(Type type, Index size) {
  int64_t count = Packing(type).codes;
  return size.getStatic().value_or(1) % count == 0 ? count : 1;
}

/// Returns the planes of the bytes that a matmul's weight is unpacked from, in
/// its shape, if they are packed along whole blocks of the contracted channels.
static SmallVector<Value> slicePackedBytes(const ProductNest &nest, Type type) {
  const Product &product = nest.product;
  Packing packing(type);
  ArrayRef<int64_t> shape = getShapeOf(product.rhs.storage);
  if (!product.packedRhs || !nest.isMatmul() ||
      product.getDepthDim(1) + 1 != shape.size() ||
      ShapedType::isDynamicShape(shape) ||
      ShapedType::isDynamicShape(getShapeOf(product.packedRhs)) ||
      llvm::is_contained(shape, 0) || shape.back() % packing.codes != 0 ||
      product.blockSize % packing.codes != 0 ||
      (product.blockSize && shape.back() % product.blockSize != 0))
    return {};
  SmallVector<Index> sizes = toIndices(shape), offsets(sizes.size());
  SmallVector<Index> strides(sizes.size(), 1);
  sizes.back() = packing.countBytes(shape.back());
  Value bytes = reshapeTensor(nest.b, product.packedRhs, sizes);
  sizes.back() = shape.back() / packing.codes;
  strides.back() = packing.bytes;
  return llvm::map_to_vector(llvm::seq(packing.bytes), [&](int64_t byte) {
    offsets.back() = byte;
    return sliceTensor(nest.b, bytes, offsets, sizes, strides);
  });
}

Weights::Weights(ProductNest &nest, Value codes, ArrayRef<View *> inputs)
    : type(getElementTypeOrSelf(codes)) {
  if (codes == nest.product.rhs.storage && !isConstantExpression(codes))
    for (Value plane : slicePackedBytes(nest, type))
      planes.push_back(nest.viewRhs(plane));
  SmallVector<View *> views(inputs);
  if (planes.empty())
    views.push_back(&planes.emplace_back(nest.viewRhs(codes)));
  else
    perGroup = Packing(type).codes;
  inner = nest.splitBlocks(views);
  isSplit = inner != nest.depth;
  if (!isPacked() || !isSplit)
    return;
  for (View &plane : planes) {
    plane.tensor = splitInner(nest.b, plane.tensor, plane.indices.size() - 1,
                              nest.product.blockSize / perGroup);
    plane.indices.push_back(nest.b.getAffineDimExpr(inner.value_or(0)));
  }
}

void Weights::arrange(const ProductNest &nest) {
  ImplicitLocOpBuilder &b = nest.b;
  View codes = planes.front();
  if (!isConstantExpression(codes.tensor))
    return;
  // The codes of a group must share their parameters.
  if (inner && nest.product.blockSize != 1)
    perGroup = countPerGroup(type, nest.getSize(*inner));
  if (!isPacked()) {
    planes = {nest.transpose(codes, nest.weight)};
    return;
  }
  // With the columns last, a vector of bytes unpacks to whole vectors of codes.
  ProductNest fields = nest;
  unsigned field = fields.splitLoop(inner.value_or(0), perGroup, &codes);
  View words = fields.sum(
      fields.weight, nest.weight, getWordType(type), [&](NestBody &body) {
        Value code = body.read(codes);
        return shiftIntoField(b, code,
                              body.evaluate(b.getAffineDimExpr(field)));
      });
  words.tensor = foldTensor(b, words.tensor);
  planes.assign(Packing(type).bytes, words);
  if (planes.size() == 1)
    return;
  for (int64_t byte : llvm::seq(Packing(type).bytes))
    planes[byte].tensor =
        foldTensor(b, mapElements(b, words.tensor, [&](ValueRange word) {
                     return extractByte(b, word[0], byte);
                   }));
}

ProductNest Weights::splitGroups(ProductNest nest, ArrayRef<View *> views) {
  if (isPacked())
    fieldLoop = nest.splitLoop(inner.value_or(0), perGroup, views);
  return nest;
}

SmallVector<Value> Weights::readPlanes(NestBody &body) const {
  return llvm::map_to_vector(
      planes, [&](const View &plane) { return body.read(plane); });
}

Value Weights::read(ImplicitLocOpBuilder &b, NestBody &body) const {
  if (!isPacked())
    return body.read(getCodes());
  SmallVector<Value> bytes = readPlanes(body);
  return extractFieldOfBytes(
      b, bytes, body.evaluate(b.getAffineDimExpr(fieldLoop)), type);
}

View Weights::sumTerms(const ProductNest &nest, View input,
                       ArrayRef<unsigned> kept, Type sumType,
                       function_ref<Value(NestBody &, Value, Value)> fn) {
  ImplicitLocOpBuilder &b = nest.b;
  ProductNest fields = splitGroups(nest, &input);
  if (!isPacked() || fields.hasBounds())
    return fields.sum(fields.order, kept, sumType, [&](NestBody &body) {
      Value x = body.read(input);
      return fn(body, x, read(b, body));
    });

  // Each code of a group has a term and a slice of the input of its own, so its
  // shift is a constant. A loop over them takes IREE two to three times as
  // long.
  int64_t dim = llvm::find(input.indices, b.getAffineDimExpr(fieldLoop)) -
                input.indices.begin();
  SmallVector<Index> sizes = getSizes(b, input.tensor), offsets(sizes.size());
  sizes[dim] = 1;
  input.indices.erase(input.indices.begin() + dim);
  SmallVector<View> parts(perGroup, input);
  for (auto [field, part] : llvm::enumerate(parts)) {
    offsets[dim] = static_cast<int64_t>(field);
    part.tensor = dropUnitDims(b,
                               sliceTensor(b, input.tensor, offsets, sizes,
                                           SmallVector<Index>(sizes.size(), 1)),
                               dim);
  }
  auto addTerms = [&](NestBody &body) {
    auto elements = llvm::map_to_vector(
        parts, [&](const View &part) { return body.read(part); });
    SmallVector<Value> bytes = readPlanes(body);
    Value total;
    for (int64_t field = 0; field < perGroup; ++field) {
      Value term =
          fn(body, elements[field], extractFieldOfBytes(b, bytes, field, type));
      total = total ? createSum(b, total, term) : term;
    }
    return total;
  };
  return fields.sum(subtract(fields.order, fieldLoop), kept, sumType, addTerms);
}

View Weights::map(const ProductNest &nest,
                  function_ref<Value(NestBody &, Value)> fn) {
  ProductNest fields = splitGroups(nest);
  auto convert = [&](NestBody &body) { return fn(body, read(nest.b, body)); };
  // Upstream could fuse a generic that widens and transposes into a matmul, and
  // then drop the transposition.
  if (!isPacked())
    return nest.transpose(nest.compute(getCodes().getLoops(), convert),
                          nest.weight);
  View result = fields.compute(fields.weight, convert);
  Loops loops = nest.getFree(nest.weight);
  return nest.getView(mergeDims(nest.b, result.tensor,
                                llvm::find(loops, inner) - loops.begin()),
                      loops);
}

Value Weights::sumInChunks(const ProductNest &nest, Type decodedType,
                           Type resultType,
                           function_ref<View(const ProductNest &)> sum) const {
  SmallVector<int64_t> shape = getStaticShape(nest.getSizes(nest.weight));
  if (!nest.column || ShapedType::isDynamicShape(shape) ||
      llvm::is_contained(shape, 0))
    return {};
  unsigned column = *nest.column;
  int64_t columns = nest.getSize(column).getStatic().value_or(0);
  int64_t width = decodedType.getIntOrFloatBitWidth();
  int64_t columnBytes = llvm::product_of(shape) / columns * width / 8;
  // Each chunk makes a host pack the input again. So up to half of the columns
  // are taken at once, if the input or the result is as large.
  int64_t limit = columns * type.getIntOrFloatBitWidth() / width;
  for (Value value :
       {nest.product.lhs.storage, Value(nest.product.op->getResult(0))}) {
    auto tensor = dyn_cast<RankedTensorType>(value.getType());
    if (!tensor || !tensor.hasStaticShape())
      continue;
    double bytes =
        countElements(tensor.getShape()) * tensor.getElementTypeBitWidth() / 8;
    limit =
        std::max<int64_t>(limit, std::fmin(bytes / columnBytes, columns / 2));
  }
  limit =
      std::min(limit, std::max(kMaxChunkBytes / columnBytes, kColumnMultiple));
  if (limit < kColumnMultiple)
    return {};
  return nest.buildInChunks(limit, resultType, sum);
}

bool quant_ops::hasOneRow(const ProductNest &nest) {
  return llvm::all_of(subtract(nest.result, nest.weight),
                      [&](unsigned loop) { return nest.getSize(loop).is(1); });
}

bool quant_ops::decodesInSum(const ProductNest &nest) {
  QuantizedTensorType type = nest.product.rhs.type;
  return hasOneRow(nest) &&
         !(type && type.getTable() && needsGather(type.getTable()));
}
