//===- Operands.cpp - The data and parameters of matched code -------------===//

#include "Conversion/LinalgToQuantOps/Raising.h"

#include "Builder/Generics.h"
#include "Conversion/Common/Broadcasts.h"
#include "Dialect/Shapes.h"
#include "Numerics/Formats.h"
#include "Numerics/Scalars.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

using namespace mlir;
using namespace mlir::quant_ops;

bool quant_ops::skipNarrowing(Element &element) {
  constexpr auto kNearest = arith::RoundingMode::to_nearest_even;
  auto op = dyn_cast_if_present<arith::TruncFOp>(element.getOp());
  return op && op.getRoundingmode().value_or(kNearest) == kNearest &&
         skip<arith::TruncFOp>(element);
}

bool quant_ops::hasNoSignedWrap(Element element) {
  return cast<arith::ArithIntegerOverflowFlagsInterface>(element.getOp())
      .hasNoSignedWrap();
}

unsigned quant_ops::getWidth(Element element) {
  Type type = element.getType();
  return type.isIntOrFloat() ? type.getIntOrFloatBitWidth() : 0;
}

Type quant_ops::getStorageType(Type type, bool isUnsigned, bool hasZeroPoint) {
  // In other compilers' code, a tensor of single bits is a mask.
  if (type.isInteger() && (!type.isSignlessInteger() || type.isInteger(1)))
    return {};
  if (type.isInteger() && isUnsigned)
    type = IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth(),
                            IntegerType::Unsigned);
  const StorageFormat *format = StorageFormat::get(type);
  return format && (format->allowsZeroPoint || !hasZeroPoint) ? type : Type();
}

Value quant_ops::cloneReshape(ImplicitLocOpBuilder &b, Operation *reshape,
                              Value source) {
  IRMapping mapping;
  mapping.map(reshape->getOperand(0), source);
  return quant_ops::detail::cloneOnStorage(b, reshape, mapping,
                                           getElementTypeOrSelf(source));
}

/// Whether `element` has a value of its own for each index of `shape`.
static bool isAsLargeAs(Element element, ArrayRef<int64_t> shape) {
  return llvm::all_of(llvm::seq(shape.size()), [&](size_t axis) {
    return shape[axis] == 1 || element.getBlockSize(axis) == 1;
  });
}

Value quant_ops::getData(ImplicitLocOpBuilder &b, Element element, Value root) {
  std::optional<Element> data = materialize(b, element);
  if (!data || !data->isTensor() ||
      cast<RankedTensorType>(data->value.getType()).getEncoding())
    return {};
  ArrayRef<int64_t> shape = getShapeOf(root);
  if (data->isInOrder())
    return castTensor(b, data->value,
                      RankedTensorType::get(shape, data->getType()));
  if (!isAsLargeAs(*data, shape))
    return {};
  return buildElementwise(
      b, getDestinationSizes(b, root),
      [&](GenericBody &body) { return body.read(data->value, data->map); });
}

std::optional<Element> quant_ops::getParameter(ImplicitLocOpBuilder &b,
                                               Element element) {
  if (TypedAttr constant = getSplatConstant(element.value))
    return Element{arith::ConstantOp::create(b, constant), {}};
  std::optional<Element> parameter = materialize(b, element);
  if (!parameter)
    return std::nullopt;
  element = parameter->skipCopies();
  auto fill = element.value.getDefiningOp<linalg::FillOp>();
  if (fill && fill.value().getType() == element.getType())
    element.value = fill.value();
  SmallVector<int64_t> anyShape(element.map.getNumDims(), ShapedType::kDynamic);
  if (anyShape.size() > 1 && isAsLargeAs(element, anyShape))
    return std::nullopt;
  return element;
}

std::optional<Element> quant_ops::getRealParameter(ImplicitLocOpBuilder &b,
                                                   Element element) {
  Element source = element;
  if (!getSplatConstant(source.value) && !skipNarrowing(source))
    skip<arith::ExtFOp>(source);
  // What is in a tensor already need not be computed again.
  bool isStored = element.isTensor() && isInLoop(source.value);
  return getParameter(b, isStored ? element : source);
}

std::optional<ZeroPoint> ZeroPoint::match(ImplicitLocOpBuilder &b,
                                          Element element, bool negate) {
  Type type = element.getType();
  bool isSplat = bool(getSplatConstant(element.value));
  if (!isSplat) {
    if (negate && !skip<arith::NegFOp>(element))
      return std::nullopt;
    skip<arith::SIToFPOp>(element);
    while (skip<arith::ExtSIOp>(element))
      continue;
  }
  std::optional<Bounds> bounds = Bounds::of(element);
  if (bounds && isSplat && negate)
    bounds = -*bounds;
  if (!bounds || !Bounds::ofWidth(32).contains(*bounds) ||
      (!type.isInteger() && !Bounds::ofFloat(type).contains(*bounds)))
    return std::nullopt;
  std::optional<Element> parameter = getParameter(b, element);
  if (!parameter)
    return std::nullopt;
  if (isSplat)
    parameter->value = createInteger(b, b.getI32Type(), bounds->least);
  else if (!element.getType().isInteger())
    parameter = convertParameter(b, *parameter, b.getI32Type());
  return ZeroPoint{*parameter, *bounds};
}
