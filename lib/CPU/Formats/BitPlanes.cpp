//===- BitPlanes.cpp - Codes of any width up to a byte --------------------===//

#include "CPU/Formats/BitPlanes.h"

#include "Builder/Generics.h"
#include "Numerics/Scalars.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

BitPlanes::BitPlanes(unsigned width, int64_t lanes, int64_t k)
    : width(width), lanes(lanes), k(k) {
  for (unsigned first = 0; first < width; first += planes.back().bits)
    planes.push_back({first, llvm::bit_floor(width - first)});
  steps = 8 / planes.back().bits;
}

Value BitPlanes::pack(ImplicitLocOpBuilder &b, Value panels) const {
  // The dimensions become `vectors, lanes, steps, k`.
  unsigned first = cast<ShapedType>(panels.getType()).getRank() - 2;
  panels = splitInner(b, splitInner(b, panels, first + 1, k), first, lanes);
  SmallVector<Index> sizes = getSizes(b, panels);
  SmallVector<AffineExpr> indices(
      b.getMultiDimIdentityMap(sizes.size()).getResults());

  // A word has the bytes of one element, for the whole group.
  int64_t count = steps * width / 8;
  Type wordType = b.getIntegerType(8 * llvm::bit_ceil<uint64_t>(count));
  sizes[first + 2] = 1;
  Value words = buildElementwise(b, sizes, [&](GenericBody &body) {
    Value word = createInteger(b, wordType, 0);
    for (int64_t step = 0; step < steps; ++step) {
      indices[first + 2] = b.getAffineConstantExpr(step);
      Value code = b.createOrFold<arith::BitcastOp>(b.getIntegerType(width),
                                                    body.read(panels, indices));
      code = resizeInteger(b, code, wordType, /*isUnsigned=*/true);
      for (auto [firstBit, bits] : planes) {
        Value field = withConstant<arith::AndIOp>(
            b, withConstant<arith::ShRUIOp>(b, code, firstBit),
            llvm::maxIntN(bits + 1));
        word = b.createOrFold<arith::OrIOp>(
            withConstant<arith::ShLIOp>(b, field,
                                        steps * firstBit + step * bits),
            word);
      }
    }
    return word;
  });

  // The result is `vectors, bytes, lanes, k`, with the first three as one.
  sizes[first + 1] = count;
  sizes[first + 2] = lanes;
  indices[first + 1] = b.getAffineDimExpr(first + 2);
  indices[first + 2] = b.getAffineConstantExpr(0);
  Value bytes = buildElementwise(b, sizes, [&](GenericBody &body) {
    Value shift = arith::IndexCastOp::create(
        b, wordType, (body.getIndex(first + 1) * 8).get(b));
    return resizeInteger(
        b, arith::ShRUIOp::create(b, body.read(words, indices), shift),
        b.getI8Type());
  });
  return mergeDims(b, bytes, first, 3);
}

Value BitPlanes::load(VectorBuilder &b, const Buffer &bytes, Index offset,
                      int64_t run, Index part, int64_t step) const {
  // The shifts work on whole lanes, since few processors have any on bytes.
  Type i32 = b.getI32Type(), element = b.getIntegerType(32 / k);
  Index start = part * run;
  Value codes;
  for (auto [firstBit, bits] : planes) {
    int64_t fields = 8 / bits;
    Index byte = start / fields + (steps * firstBit / 8 + step / fields);
    Value word = bytes.load(offset + byte * (lanes * k), lanes * k);
    word = b.reinterpret(resizeInteger(b, word, element, /*isUnsigned=*/true),
                         i32);
    if (fields > run) {
      Value shift = b.createOrFold<arith::IndexCastOp>(
          i32, (start % fields * bits).get(b));
      word = b.createOrFold<arith::ShRUIOp>(word, b.splat(shift, lanes));
    }
    int64_t shift = step % fields * bits - firstBit;
    word = shift < 0 ? withConstant<arith::ShLIOp>(b, word, -shift)
                     : withConstant<arith::ShRUIOp>(b, word, shift);
    APInt mask = APInt::getSplat(
        32, APInt::getBitsSet(32 / k, firstBit, firstBit + bits));
    word = withConstant<arith::AndIOp>(b, word, mask.getSExtValue());
    codes = codes ? arith::OrIOp::create(b, codes, word) : word;
  }
  return b.reinterpret(codes, element);
}
