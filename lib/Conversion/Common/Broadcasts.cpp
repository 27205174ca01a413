//===- Broadcasts.cpp - Parameters given by broadcasting ------------------===//

#include "Conversion/Common/Broadcasts.h"

#include "Analysis/Parameters.h"
#include "Builder/Generics.h"
#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// The shape of the scales and zero points, in terms of that of the data.
struct ParameterGrid {
  /// Builds the values of `element` in this shape, as numbers of `type`.
  Value build(ImplicitLocOpBuilder &b, Element element, Type type) const;

  SmallVector<Index> sizes;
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
  if (parameter.getType() != type)
    parameter.value = mapElements(b, parameter.value, [&](ValueRange x) {
      return convert(b, x[0], type);
    });
  return parameter;
}

Value ParameterGrid::build(ImplicitLocOpBuilder &b, Element element,
                           Type type) const {
  Value value = element.value;
  if (element.getVaryingAxes().empty()) {
    value =
        extractElement(b, value, SmallVector<Index>(getShapeOf(value).size()));
    value = foldToConstant(b, convert(b, value, type));
    return sizes.empty() ? value
                         : foldToConstant(b, createFilled(b, sizes, value));
  }
  AffineMap map = element.map.compose(toData);
  if (!map.isIdentity() || element.getType() != type)
    value = buildElementwise(b, sizes, [&](GenericBody &body) {
      return convert(b, body.read(element.value, map), type);
    });
  return foldToConstant(b, value);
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
  SmallVector<Index> sizes(shape.size(), 1);
  SmallVector<int64_t> blocks(shape.size(), PerBlockAttr::kWhole);
  for (Element element : {scale, symmetric ? Element() : zeroPoint})
    for (int64_t axis :
         element.value ? element.getVaryingAxes() : SmallVector<int64_t>()) {
      blocks[axis] = 1;
      sizes[axis] =
          getSize(b, element.value,
                  *element.map.getResultPosition(b.getAffineDimExpr(axis)));
    }

  MLIRContext *context = b.getContext();
  GranularityAttrInterface granularity = PerTensorAttr::get(context);
  ParameterGrid grid;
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
    // A narrow operand tells the lowerings the range of a run-time zero point.
    Type own = given.getType();
    bool staysNarrow = own.isSignlessInteger(8) &&
                       storageType.isSignlessInteger(8) &&
                       !evaluateElements(given.value);
    parts.zeroPoint = grid.build(b, given, staysNarrow ? own : zeroPointType);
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
