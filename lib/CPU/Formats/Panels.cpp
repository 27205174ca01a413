//===- Panels.cpp - Weights in the order that a microkernel reads ---------===//

#include "CPU/Formats/Panels.h"

#include "Builder/Generics.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

Value cpu::padAndSplit(ImplicitLocOpBuilder &b, Value tensor, unsigned dim,
                       int64_t inner) {
  return splitInner(b, padToMultiple(b, tensor, dim, inner), dim, inner);
}

Value cpu::packPanels(ImplicitLocOpBuilder &b, Value matrix, unsigned depthDim,
                      int64_t columns, int64_t weightsPerLoad) {
  int64_t first = cast<ShapedType>(matrix.getType()).getRank() - 2;
  bool depthIsLast = depthDim > first;
  int64_t outer = depthIsLast ? columns : weightsPerLoad;
  int64_t inner = depthIsLast ? weightsPerLoad : columns;
  matrix = padToMultiple(b, matrix, first, outer);
  matrix =
      splitInner(b, padAndSplit(b, matrix, first + 1, inner), first, outer);
  int64_t column = depthIsLast ? first : first + 2;
  int64_t depth = depthIsLast ? first + 2 : first;
  auto order = llvm::to_vector(llvm::seq(first));
  order.append({column, depth, column + 1, depth + 1});
  return permuteDims(b, matrix, order);
}

PanelReader::PanelReader(VectorBuilder &b, KernelOp op, const Buffer &weights,
                         ArrayRef<Index> panel, int64_t depth)
    : b(b), instruction(op.getInstruction()),
      format(
          WeightFormat::get(op.getWeightType(), instruction, op.getUnmasked())),
      vectors(op.getTileColumns() / instruction.n), depth(depth),
      codeOffset(op.getWeightOffset()), codes(weights),
      scales(b, op.getWeightScales()), zeroPoints(b, op.getWeightZeroPoints()),
      firstCode(codes.atBroadcast(panel, panel.size())),
      firstParameter(
          (scales ? scales : zeroPoints).atBroadcast(panel, panel.size())),
      prefetches(op.getPrefetch()) {
  if (op.getUnmasked() || scales || zeroPoints)
    blocks = depth / op.getBlockSize();
}

ZeroPointVectors PanelReader::loadZeroPoint(Index block, int64_t vector) const {
  int64_t n = instruction.n;
  ZeroPointVectors z;
  if (codeOffset)
    z.integer =
        createInteger(b, VectorType::get(n, b.getI32Type()), codeOffset);
  if (zeroPoints)
    (zeroPoints.getElementType().isF32() ? z.real : z.integer) =
        zeroPoints.load(firstParameter + (block * vectors + vector) * n, n);
  if (!z.integer)
    return z;
  z.integer = instruction.isFloat
                  ? convertToF32(b, z.integer)
                  : resizeInteger(b, z.integer,
                                  instruction.getOperandType(b.getContext()));
  for (int64_t copies = 1; copies < instruction.k; copies *= 2)
    z.integer = vector::InterleaveOp::create(b, z.integer, z.integer);
  return z;
}

Value PanelReader::loadScale(Index block, int64_t vector) const {
  if (!scales)
    return {};
  Index offset = firstParameter + (block * vectors + vector) * instruction.n;
  return convertToF32(b, scales.load(offset, instruction.n));
}

Value PanelReader::read(Index load, int64_t vector, int64_t step,
                        ZeroPointVectors z) const {
  Index offset = firstCode + (load * vectors + vector) * format->loadSize;
  return format->decode(b, codes, offset, step, vector + 1 < vectors, z);
}

void PanelReader::prefetchNext(Index load, int64_t count) const {
  constexpr int64_t kMaxDistanceBytes = 16384;
  int64_t bytes = getCodeBytes(), size = vectors * format->loadSize;
  int64_t distance = std::min(depth / format->weightsPerLoad * size,
                              kMaxDistanceBytes / bytes);
  for (int64_t i = 0; i < count * size; i += b.target.cacheLineBytes / bytes)
    codes.prefetch(firstCode + load * size + (distance + i), /*level=*/1);
}

void PanelReader::prefetchShare(Index load, int64_t count, Index tile,
                                int64_t tiles, int64_t distance) const {
  int64_t loads = depth / format->weightsPerLoad,
          size = vectors * format->loadSize;
  int64_t share = llvm::divideCeilSigned(size, tiles);
  int64_t line = b.target.cacheLineBytes / getCodeBytes();
  Index first = firstCode + distance * loads * size + tile * (loads * share);
  for (int64_t i = 0; i < count * share; i += line)
    codes.prefetch(first + load * share + i, /*level=*/2);
}

void PanelReader::predecode(const Buffer &scratch, Index offset) {
  int64_t width = instruction.n * instruction.k, steps = getStepsPerLoad();
  bool foldsScales = instruction.isFloat && scales;
  b.forEach(blocks, [&](Index block) {
    SmallVector<ZeroPointVectors> z;
    SmallVector<Value> scale;
    for (int64_t vector = 0; vector < vectors; ++vector) {
      z.push_back(loadZeroPoint(block, vector));
      scale.push_back(foldsScales ? loadScale(block, vector) : Value());
    }
    b.forEach(getLoadsPerBlock(), [&](Index i) {
      Index load = block * getLoadsPerBlock() + i;
      if (prefetches)
        prefetchNext(load, 1);
      for (int64_t vector = 0; vector < vectors; ++vector) {
        auto decoded = llvm::map_to_vector(llvm::seq(steps), [&](int64_t step) {
          return read(load, vector, step, z[vector]);
        });
        for (auto [step, weights] : llvm::zip(llvm::seq(steps), decoded)) {
          if (foldsScales)
            weights = arith::MulFOp::create(b, weights, scale[vector]);
          Index position = (load * steps + step) * vectors + vector;
          scratch.store(weights, offset + position * width);
        }
      }
    });
  });

  codes = scratch;
  firstCode = offset;
  format = WeightFormat::get(scratch.getElementType(), instruction);
  codeOffset = 0;
  zeroPoints = {};
  if (foldsScales)
    scales = {};
  if (!scales)
    blocks = 1;
}
