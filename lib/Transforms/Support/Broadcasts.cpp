//===- Broadcasts.cpp - Parameters given by broadcasting ------------------===//

#include "Transforms/Support/Broadcasts.h"

#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Transforms/Support/Evaluate.h"
#include "Transforms/Support/Parameters.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// The dimensions of the parameters, in terms of those of the data.
struct Grid {
  Value build(ImplicitLocOpBuilder &b, Element element, Type type) const;

  SmallVector<OpFoldResult> sizes;
  /// From the indices of a parameter to those of an element that uses it.
  AffineMap toData;
};
} // namespace

static Value convert(ImplicitLocOpBuilder &b, Value scalar, Type type) {
  return convertScalarToDtype(b, b.getLoc(), scalar, type,
                              /*isUnsignedCast=*/false);
}

Element quant_ops::convertParameter(ImplicitLocOpBuilder &b, Element parameter,
                                    Type type) {
  if (parameter.getType() == type)
    return parameter;
  auto body = [&](ImplicitLocOpBuilder &inner, ValueRange elements) {
    return convert(inner, elements[0], type);
  };
  parameter.value = parameter.isTensor()
                        ? createMap(b, parameter.value, type, body)
                        : body(b, parameter.value);
  return parameter;
}

Value Grid::build(ImplicitLocOpBuilder &b, Element element, Type type) const {
  Value value = element.value;
  if (element.isTensor() && element.getVaryingAxes().empty()) {
    Value zero = arith::ConstantIndexOp::create(b, 0);
    value = tensor::ExtractOp::create(
        b, value, SmallVector(getShapeOf(value).size(), zero));
  }
  if (!isa<TensorType>(value.getType())) {
    value = foldToConstant(b, convert(b, value, type));
    if (!sizes.empty())
      value =
          createFilledLike(b, tensor::EmptyOp::create(b, sizes, type), value);
    return foldToConstant(b, value);
  }

  AffineMap map = element.map.compose(toData);
  if (map.isIdentity() && element.getType() == type)
    return foldToConstant(b, value);
  return foldToConstant(
      b, createGeneric(b, value, tensor::EmptyOp::create(b, sizes, type),
                       {map, b.getMultiDimIdentityMap(sizes.size())},
                       SmallVector(sizes.size(), utils::IteratorType::parallel),
                       [&](ImplicitLocOpBuilder &inner, ValueRange elements) {
                         return convert(inner, elements[0], type);
                       }));
}

static bool isZero(Value value) {
  auto elements = evaluateElements(value);
  return elements && llvm::all_of(*elements, [](Attribute element) {
           return matchPattern(element, m_Zero()) ||
                  matchPattern(element, m_AnyZeroFloat());
         });
}

QuantizedTensorType BroadcastParameters::build(ImplicitLocOpBuilder &b,
                                               ArrayRef<int64_t> shape,
                                               Type storageType,
                                               QuantizedParts &parts) const {
  bool symmetric = !storageType.isUnsignedInteger() &&
                   (!zeroPoint.value || isZero(zeroPoint.value));
  SmallVector<OpFoldResult> sizes(shape.size(), b.getIndexAttr(1));
  SmallVector<int64_t> blocks(shape.size(), PerBlockAttr::kWhole);
  for (Element element : {scale, symmetric ? Element() : zeroPoint})
    for (int64_t axis :
         element.value ? element.getVaryingAxes() : SmallVector<int64_t>()) {
      blocks[axis] = 1;
      sizes[axis] = tensor::getMixedSize(
          b, b.getLoc(), element.value,
          *element.map.getResultPosition(b.getAffineDimExpr(axis)));
    }

  MLIRContext *context = b.getContext();
  GranularityAttrInterface granularity = PerTensorAttr::get(context);
  Grid grid;
  if (int64_t varying = llvm::count(blocks, 1); varying == 1) {
    int64_t axis = llvm::find(blocks, 1) - blocks.begin();
    SmallVector<AffineExpr> indices(shape.size(), b.getAffineConstantExpr(0));
    indices[axis] = b.getAffineDimExpr(0);
    grid = {{sizes[axis]}, AffineMap::get(1, 0, indices, context)};
    granularity = PerChannelAttr::get(context, axis);
  } else if (varying) {
    grid = {sizes, b.getMultiDimIdentityMap(shape.size())};
    granularity = PerBlockAttr::get(context, blocks);
  }

  parts.scale = grid.build(b, scale, b.getF32Type());
  Type zeroPointType;
  if (!symmetric) {
    Element given = zeroPoint.value
                        ? zeroPoint
                        : Element{arith::ConstantIntOp::create(b, 0, 32), {}};
    zeroPointType =
        isa<FloatType>(given.getType()) ? Type(b.getF32Type()) : b.getI32Type();
    parts.zeroPoint = grid.build(b, given, zeroPointType);
  }
  return QuantizedTensorType::get(context, shape, storageType, granularity,
                                  zeroPointType, b.getF32Type());
}

Value quant_ops::createDequantize(ImplicitLocOpBuilder &b, Type resultType,
                                  QuantizedTensorType type,
                                  QuantizedParts parts) {
  Value quantized = makeQuantized(b, b.getLoc(), type, parts);
  auto storage = parts.storage.getDefiningOp<IntReprOp>();
  if (storage && storage.getInput().getType() == type &&
      haveSameParameters(storage.getInput(), quantized))
    quantized = storage.getInput();
  return DequantizeOp::create(b, resultType, quantized);
}
