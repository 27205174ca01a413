//===- Parameters.cpp - The scales and offsets of a panel's blocks --------===//

#include "CPU/Formats/Parameters.h"

#include "Builder/Generics.h"
#include "CPU/Formats/BitPlanes.h"
#include "CPU/Formats/WeightFormat.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Integers of more than half a byte get a whole one. That adds little to the
/// weights of a block, and saves reading several planes for each.
static bool liesInPlanes(Type codeType) {
  return codeType &&
         codeType.getIntOrFloatBitWidth() <= (codeType.isInteger() ? 4 : 7);
}

void cpu::packParameter(ImplicitLocOpBuilder &b, BlockParameter &parameter,
                        int64_t lanes,
                        function_ref<Value(Value, int64_t)> toPanels) {
  if (!parameter)
    return;
  Type type = parameter.codeType;
  Value &first = parameter.levels[0];
  if (type)
    parameter.levels[1] = toPanels(parameter.levels[1], 1);
  if (liesInPlanes(type)) {
    BitPlanes planes(type.getIntOrFloatBitWidth(), lanes, /*k=*/1);
    first = planes.pack(b, toPanels(first, planes.getSteps()));
    return;
  }
  if (type && type.getIntOrFloatBitWidth() < 8)
    first = mapElements(b, first, [&](ValueRange code) {
      return resizeInteger(b, code[0], b.getI8Type(), type.isUnsignedInteger());
    });
  first = toPanels(first, 1);
}

ParameterReader::ParameterReader(VectorBuilder &b,
                                 const BlockParameter &parameter,
                                 ArrayRef<Index> panel, int64_t vectors,
                                 int64_t lanes)
    : b(&b), codeType(parameter.codeType), vectors(vectors), lanes(lanes) {
  for (auto [memref, span] : llvm::zip(parameter.levels, parameter.spans)) {
    Buffer buffer(b, memref);
    levels.push_back({buffer, buffer.atBroadcast(panel, panel.size()), span});
  }
}

Value ParameterReader::loadLevel(const Level &level, Index block,
                                 int64_t vector) const {
  return level.buffer.load(
      level.first + (block / level.span * vectors + vector) * lanes, lanes);
}

Value ParameterReader::loadCodes(Index block, int64_t vector) const {
  const Level &codes = levels[0];
  if (!liesInPlanes(codeType))
    return loadLevel(codes, block, vector);
  unsigned width = codeType.getIntOrFloatBitWidth();
  BitPlanes planes(width, lanes, /*k=*/1);
  Index entry = block / codes.span;
  Index offset = codes.first + (entry / planes.getSteps() * vectors + vector) *
                                   planes.getBytes();
  Value bits = planes.load(*b, codes.buffer, offset, /*run=*/1,
                           entry % planes.getSteps(), /*step=*/0);
  if (codeType.isUnsignedInteger())
    return bits;
  return b->reinterpret(resizeInteger(*b, bits, b->getIntegerType(width)),
                        codeType);
}

Value ParameterReader::load(Index block, int64_t vector) const {
  Value scales = convertToF32(*b, loadLevel(levels.back(), block, vector));
  if (!codeType)
    return scales;
  Value codes = loadCodes(block, vector);
  if (codeType.isInteger())
    codes =
        resizeInteger(*b, codes, b->getI32Type(), codeType.isUnsignedInteger());
  return arith::MulFOp::create(*b, convertToF32(*b, codes), scales);
}
