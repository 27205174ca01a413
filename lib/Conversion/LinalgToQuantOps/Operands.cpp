//===- Operands.cpp - The data and parameters of matched code -------------===//

#include "Conversion/LinalgToQuantOps/Raising.h"

#include "Builder/Generics.h"
#include "Conversion/Common/Broadcasts.h"
#include "Dialect/Shapes.h"
#include "Numerics/Formats.h"
#include "Numerics/Scalars.h"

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
  if (type.isInteger() && !type.isSignlessInteger())
    return {};
  if (type.isInteger() && isUnsigned)
    type = IntegerType::get(type.getContext(), type.getIntOrFloatBitWidth(),
                            IntegerType::Unsigned);
  const StorageFormat *format = StorageFormat::get(type);
  return format && (format->allowsZeroPoint || !hasZeroPoint) ? type : Type();
}

Value quant_ops::getData(ImplicitLocOpBuilder &b, Element element,
                         ArrayRef<int64_t> shape) {
  if (element.isTensor())
    return element.isInOrder() && getShapeOf(element.value) == shape &&
                   !cast<RankedTensorType>(element.value.getType())
                        .getEncoding()
               ? element.value
               : Value();
  Operation *def = element.value.getDefiningOp();
  auto owner = def ? dyn_cast<linalg::LinalgOp>(def->getParentOp()) : nullptr;
  if (!owner || !isMemoryEffectFree(owner) ||
      getShapeOf(owner->getResult(0)) != shape ||
      !owner.getIndexingMapsArray().back().compose(element.map).isIdentity())
    return {};
  return buildGenericLike(
      b, owner, owner.getDpsInputs(),
      createEmptyLike(b, owner.getDpsInits()[0], element.getType()),
      [&](ValueRange arguments) {
        IRMapping mapping;
        mapping.map(owner.getBlock()->getArguments(), arguments);
        for (Operation &op : *owner.getBlock())
          if (b.clone(op, mapping); &op == def)
            break;
        return mapping.lookup(element.value);
      });
}

static bool isInLoop(Value value) {
  return isa<linalg::LinalgOp>(value.getParentBlock()->getParentOp());
}

std::optional<Element> quant_ops::getParameter(ImplicitLocOpBuilder &b,
                                               Element element) {
  if (TypedAttr constant = getSplatConstant(element.value))
    return Element{arith::ConstantOp::create(b, constant), {}};
  element = element.skipCopies();
  auto fill = element.value.getDefiningOp<linalg::FillOp>();
  if (fill && fill.value().getType() == element.getType())
    element.value = fill.value();
  size_t rank = element.map.getNumDims();
  if (isInLoop(element.value) ||
      (rank > 1 && element.getVaryingAxes().size() == rank))
    return std::nullopt;
  return element;
}

std::optional<Element> quant_ops::getRealParameter(ImplicitLocOpBuilder &b,
                                                   Element element) {
  if (!getSplatConstant(element.value) && !skipNarrowing(element))
    skip<arith::ExtFOp>(element);
  return getParameter(b, element);
}

std::optional<ZeroPoint> ZeroPoint::match(ImplicitLocOpBuilder &b,
                                          Element element, bool negate) {
  Bounds allowed =
      element.getType().isInteger() ? Bounds::ofWidth(32) : Bounds::ofF32();
  bool isSplat = bool(getSplatConstant(element.value));
  if (!isSplat) {
    if (negate && !skip<arith::NegFOp>(element))
      return std::nullopt;
    skip<arith::SIToFPOp>(element);
    while (skip<arith::ExtSIOp>(element))
      continue;
  }
  std::optional<Element> parameter = getParameter(b, element);
  std::optional<Bounds> bounds = parameter ? Bounds::of(element) : std::nullopt;
  if (bounds && isSplat && negate)
    bounds = -*bounds;
  if (!bounds || !allowed.contains(*bounds))
    return std::nullopt;
  if (isSplat)
    parameter->value = createInteger(b, b.getI32Type(), bounds->least);
  else if (!element.getType().isInteger())
    parameter = convertParameter(b, *parameter, b.getI32Type());
  return ZeroPoint{*parameter, *bounds};
}
