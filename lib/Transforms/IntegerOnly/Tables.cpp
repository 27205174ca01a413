//===- Tables.cpp - Functions of one narrow value -------------------------===//

#include "Transforms/IntegerOnly/Converter.h"

#include "Analysis/Elements.h"
#include "Analysis/Parameters.h"
#include "Builder/Generics.h"
#include "Dialect/Shapes.h"
#include "Eval/Interpreter.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::quant_ops;

std::optional<LookupTable> LookupTable::of(DequantizeOp op) {
  QuantizedTensorType type = op.getInput().getType();
  unsigned width = type.getStorageWidth();
  auto parameters = getConstantParameters(op.getInput());
  if (width > 8 || !parameters || !hasPositiveScales(op.getInput()) ||
      !isa<PerTensorAttr, PerChannelAttr>(type.getGranularity()))
    return std::nullopt;
  // Codes that cannot occur must not make the function look unbounded.
  auto [qmin, qmax] = getCodeRange(op.getInput());
  SmallVector<Attribute> entries;
  for (Parameter parameter : *parameters)
    for (int64_t bits : llvm::seq(1 << width)) {
      int64_t code = type.isUnsigned() ? bits : llvm::SignExtend64(bits, width);
      entries.push_back(
          FloatAttr::get(op.getType().getElementType(),
                         parameter.dequantize(std::clamp(code, qmin, qmax))));
    }
  return LookupTable{op.getInput(),
                     {op.getType().clone(entries.size()), entries}};
}

std::optional<LookupTable>
LookupTable::of(linalg::LinalgOp op,
                function_ref<const LookupTable *(Value)> getTable) {
  if (!isElementwise(op) ||
      !llvm::all_of(op.getBlock()->without_terminator(), isScalarOp))
    return std::nullopt;
  Block &body = *op.getBlock();
  HostValues values;
  auto addSplat = [&](Value scalar) {
    TypedAttr splat = getSplatConstant(scalar);
    if (splat)
      values.try_emplace(scalar, splat.getType(), toLane(splat));
    return bool(splat);
  };
  SmallVector<OpOperand *> varying;
  Value source;
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (addSplat(op.getMatchingBlockArgument(input)))
      continue;
    if (!getMapFromResult(op, input).isIdentity() ||
        getShapeOf(input->get()) != getShapeOf(op->getResult(0)))
      return std::nullopt;
    // An op of two tensors is common, and their tables would be built in vain.
    if (Value next = getDequantizedSource(input->get()))
      if (Value first = std::exchange(source, next); first && first != next)
        return std::nullopt;
    varying.push_back(input);
  }
  const LookupTable *last = nullptr;
  for (OpOperand *input : varying) {
    const LookupTable *table = getTable(input->get());
    if (!table || (last && table->source != last->source))
      return std::nullopt;
    values.try_emplace(op.getMatchingBlockArgument(input), table->entries);
    last = table;
  }
  SetVector<Value> outer;
  getUsedValuesDefinedAbove(op->getRegions(), outer);
  if (!last || !llvm::all_of(outer, [&](Value value) {
        return !isa<ShapedType>(value.getType()) && addSplat(value);
      }))
    return std::nullopt;

  Value yielded = body.getTerminator()->getOperand(0);
  std::optional<HostTensor> entries = runElementwise(
      body.without_terminator(), yielded,
      RankedTensorType::get(last->entries.shape, yielded.getType()), values);
  return entries ? std::optional(LookupTable{last->source, *entries})
                 : std::nullopt;
}

Value LookupTable::buildLookup(ImplicitLocOpBuilder &b, Value values) const {
  QuantizedTensorType type = getQuantizedType(source);
  auto perChannel = dyn_cast<PerChannelAttr>(type.getGranularity());
  Value codes = b.createOrFold<IntReprOp>(source);
  return buildElementwise(
      b, getDestinationSizes(b, codes), [&](GenericBody &body) {
        Index position(b, arith::IndexCastUIOp::create(b, b.getIndexType(),
                                                       body.read(codes))
                              .getResult());
        if (perChannel)
          position = body.getIndex(perChannel.getAxis()) *
                         (1 << type.getStorageWidth()) +
                     position;
        return extractElement(b, values, position);
      });
}
