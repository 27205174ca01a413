//===- Tables.cpp - Functions of one narrow value -------------------------===//

#include "Transforms/IntegerOnly/Tables.h"

#include "Dialect/Scalars.h"
#include "Dialect/Shapes.h"
#include "Transforms/IntegerOnly/FixedPoint.h"
#include "Transforms/Support/Elements.h"
#include "Transforms/Support/Evaluate.h"
#include "Transforms/Support/Parameters.h"

using namespace mlir;
using namespace mlir::quant_ops;

std::optional<Table> Table::of(DequantizeOp op) {
  QuantizedTensorType type = op.getInput().getType();
  unsigned width = type.getStorageWidth();
  auto parameters = getConstantParameters(op.getInput());
  if (width > 8 || !parameters || !hasPositiveScales(op.getInput()) ||
      !isa<PerTensorAttr, PerChannelAttr>(type.getGranularity()))
    return std::nullopt;
  // Codes that cannot occur must not make the function look unbounded.
  auto [qmin, qmax] = getCodeRange(op.getInput());
  Table table{op.getInput(), {}};
  for (Parameter parameter : *parameters)
    for (int64_t bits : llvm::seq(1 << width)) {
      int64_t code = type.isUnsigned() ? bits : llvm::SignExtend64(bits, width);
      table.entries.push_back(
          FloatAttr::get(op.getType().getElementType(),
                         parameter.dequantize(std::clamp(code, qmin, qmax))));
    }
  return table;
}

std::optional<Table> Table::of(linalg::LinalgOp op,
                               function_ref<const Table *(Value)> getTable) {
  if (!isElementwise(op))
    return std::nullopt;
  SmallVector<Attribute> arguments;
  SmallVector<std::pair<unsigned, Value>> varying;
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (arguments.emplace_back(getSplatConstant(input->get())))
      continue;
    if (!getMapFromResult(op, input).isIdentity() ||
        getShapeOf(input->get()) != getShapeOf(op->getResult(0)))
      return std::nullopt;
    varying.emplace_back(input->getOperandNumber(), input->get());
  }
  // An op of two tensors is common, and their tables would be built in vain.
  Value source;
  for (Value input : llvm::make_second_range(varying))
    if (Value next = getDequantizedSource(input))
      if (Value first = std::exchange(source, next); first && first != next)
        return std::nullopt;
  SmallVector<const Table *> tables;
  for (Value input : llvm::make_second_range(varying))
    if (!tables.emplace_back(getTable(input)) ||
        tables.back()->source != tables.front()->source)
      return std::nullopt;
  if (tables.empty())
    return std::nullopt;

  Table result{tables.front()->source, {}};
  for (size_t entry : llvm::seq(tables.front()->entries.size())) {
    for (auto [input, table] : llvm::zip(varying, tables))
      arguments[input.first] = table->entries[entry];
    if (!result.entries.emplace_back(evaluateBody(*op.getBlock(), arguments)))
      return std::nullopt;
  }
  return result;
}

Value Table::buildLookup(ImplicitLocOpBuilder &b, Value values) const {
  QuantizedTensorType type = getQuantizedType(source);
  auto perChannel = dyn_cast<PerChannelAttr>(type.getGranularity());
  auto body = [&](ImplicitLocOpBuilder &inner, ValueRange codes) {
    Type index = inner.getIndexType();
    Value position = arith::IndexCastUIOp::create(inner, index, codes[0]);
    if (perChannel) {
      Value channel = linalg::IndexOp::create(inner, perChannel.getAxis());
      Value length = createInteger(inner, index, 1 << type.getStorageWidth());
      position = arith::AddIOp::create(
          inner, arith::MulIOp::create(inner, channel, length), position);
    }
    return lookUp(inner, values, position);
  };
  return createMap(b, b.createOrFold<IntReprOp>(source),
                   getElementTypeOrSelf(values), body);
}
