//===- Packing.cpp - Reading and writing packed codes ---------------------===//

#include "Lowering/Packing.h"

#include "Builder/Tensors.h"
#include "Numerics/Scalars.h"

using namespace mlir;
using namespace mlir::quant_ops;

static IntegerType getTypeOfBytes(MLIRContext *context, uint64_t count) {
  return IntegerType::get(context, 8 * llvm::bit_ceil(count));
}

IntegerType quant_ops::getWordType(Type elementType) {
  return getTypeOfBytes(elementType.getContext(), Packing(elementType).bytes);
}

template <typename ShiftOp>
static Value shift(ImplicitLocOpBuilder &b, Value word, Index bits) {
  return b.createOrFold<ShiftOp>(
      word, b.createOrFold<arith::IndexCastOp>(word.getType(), bits.get(b)));
}

/// Builds the bits of `word` from `first` on, as an `elementType`.
static Value extractBits(ImplicitLocOpBuilder &b, Value word, Index first,
                         Type elementType) {
  Value bits = resizeInteger(b, shift<arith::ShRUIOp>(b, word, first),
                             b.getIntegerType(getScalarWidth(elementType)));
  return b.createOrFold<arith::BitcastOp>(elementType, bits);
}

Value quant_ops::joinBytes(ImplicitLocOpBuilder &b, ArrayRef<Value> bytes) {
  Type type = getTypeOfBytes(b.getContext(), bytes.size());
  Value word;
  for (auto [position, byte] : llvm::enumerate(bytes)) {
    Value part = withConstant<arith::ShLIOp>(
        b, resizeInteger(b, byte, type, /*isUnsigned=*/true), 8 * position);
    word = word ? arith::OrIOp::create(b, word, part) : part;
  }
  return word;
}

Value quant_ops::extractByte(ImplicitLocOpBuilder &b, Value word,
                             Index position) {
  return extractBits(b, word, position * 8, b.getI8Type());
}

Value quant_ops::extractField(ImplicitLocOpBuilder &b, Value word, Index field,
                              Type elementType) {
  return extractBits(b, word, field * Packing(elementType).width, elementType);
}

Value quant_ops::extractFieldOfBytes(ImplicitLocOpBuilder &b,
                                     ArrayRef<Value> bytes, Index field,
                                     Type elementType) {
  std::optional<int64_t> known = field.getStatic();
  if (!known)
    return extractField(b, joinBytes(b, bytes), field, elementType);
  int64_t width = Packing(elementType).width, first = *known * width;
  bytes = bytes.slice(first / 8, first % 8 + width > 8 ? 2 : 1);
  return extractBits(b, joinBytes(b, bytes), first % 8, elementType);
}

Value quant_ops::shiftIntoField(ImplicitLocOpBuilder &b, Value code,
                                Index field) {
  int64_t width = Packing(code.getType()).width;
  Value bits = b.createOrFold<arith::BitcastOp>(b.getIntegerType(width), code);
  return shift<arith::ShLIOp>(
      b,
      resizeInteger(b, bits, getWordType(code.getType()), /*isUnsigned=*/true),
      field * width);
}

Value quant_ops::extractPacked(ImplicitLocOpBuilder &b, Value bytes,
                               Index position, Type elementType) {
  Packing packing(elementType);
  if (packing.bytes == 1) {
    Value byte = extractElement(b, bytes, position / packing.codes);
    return extractField(b, byte, position % packing.codes, elementType);
  }
  // The last group may be cut short, so this reads only the bytes with the
  // first and the last bit of the code. They may be the same one.
  Index first = position * packing.width;
  Value low = extractElement(b, bytes, first / 8);
  Value high = extractElement(b, bytes, (first + (packing.width - 1)) / 8);
  Value pair = joinBytes(b, {low, high});
  return extractBits(b, pair, first % 8, elementType);
}
