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

std::unique_ptr<WeightFormat> cpu::getWeightFormat(KernelOp op) {
  return WeightFormat::get({op.getWeightType(), op.getBlockSize(),
                            bool(op.getTable()), op.getUnmasked()},
                           op.getInstruction());
}

PanelReader::PanelReader(VectorBuilder &b, KernelOp op, const Buffer &weights,
                         ArrayRef<Index> panel, int64_t depth, bool predecodes)
    : b(b), instruction(op.getInstruction()), format(getWeightFormat(op)),
      vectors(op.getTileColumns() / instruction.n), depth(depth),
      zeroPoint(op.getWeightZeroPoint()), codes(weights),
      firstCode(codes.atBroadcast(panel, panel.size())),
      table(b, op.getTable()), prefetches(op.getPrefetch()),
      readsRawCodes(op.multipliesRawCodes()),
      appliesScales(instruction.isFloat &&
                    (predecodes || !op.getOffsets().empty())) {
  auto getReader = [&](ValueRange levels, ArrayRef<int64_t> spans, Type type) {
    return ParameterReader(b, {levels, llvm::to_vector<2>(spans), type}, panel,
                           vectors, instruction.n);
  };
  scales = getReader(op.getScales(), op.getScaleSpans(),
                     op.getScaleCodes().value_or(nullptr));
  offsets = getReader(op.getOffsets(), op.getOffsetSpans(),
                      op.getOffsetCodes().value_or(nullptr));
  if (Value given = op.getWeightZeroPoints())
    zeroPoints = getReader(given, scales ? op.getScaleSpans()[0] : 1, {});
  if (op.getBlockSize() &&
      (op.getUnmasked() || readsRawCodes || scales || zeroPoints))
    blocks = depth / op.getBlockSize();
}

/// Loads a vector's zero points, with integers converted to `type`.
ZeroPointVectors PanelReader::loadZeroPoints(Index block, int64_t vector,
                                             Type type) const {
  ZeroPointVectors z;
  if (zeroPoint)
    z.integer = createInteger(b, VectorType::get(instruction.n, b.getI32Type()),
                              zeroPoint);
  if (zeroPoints) {
    Value stored = zeroPoints.loadStored(block, vector);
    (hasFloats(stored.getType()) ? z.real : z.integer) = stored;
  }
  if (z.integer)
    z.integer = type.isF32() ? convertToF32(b, z.integer)
                             : resizeInteger(b, z.integer, type);
  return z;
}

PanelReader::Decoding PanelReader::loadDecoding(Index block,
                                                int64_t vector) const {
  Decoding decoding;
  if (readsRawCodes)
    return decoding;
  decoding.z =
      loadZeroPoints(block, vector, instruction.getOperandType(b.getContext()));
  Value &z = decoding.z.integer;
  for (int64_t copies = 1; z && copies < instruction.k; copies *= 2)
    z = vector::InterleaveOp::create(b, z, z);
  if (appliesScales && scales)
    decoding.scale = scales.load(block, vector);
  if (appliesScales && offsets)
    decoding.offset = offsets.load(block, vector);
  return decoding;
}

Value PanelReader::loadZeroPoint(Index block, int64_t vector) const {
  return readsRawCodes ? loadZeroPoints(block, vector, b.getI32Type()).integer
                       : Value();
}

Value PanelReader::loadScale(Index block, int64_t vector) const {
  return hasScales() ? scales.load(block, vector) : Value();
}

Value PanelReader::loadOffset(Index block, int64_t vector) const {
  return hasScales() && offsets ? offsets.load(block, vector) : Value();
}

Value PanelReader::read(Index load, int64_t vector, int64_t step,
                        const Decoding &decoding) const {
  Index group = load / format->loadsPerGroup;
  CodePosition at = {firstCode + (group * vectors + vector) * format->groupSize,
                     load % format->loadsPerGroup, step, vector + 1 < vectors};
  Value weights = format->decode(b, codes, at, decoding.z);
  if (table)
    weights = table.lookUp(weights);
  if (decoding.scale)
    weights = arith::MulFOp::create(b, weights, decoding.scale);
  if (decoding.offset)
    weights = arith::AddFOp::create(b, weights, decoding.offset);
  return weights;
}

void PanelReader::prefetchNext(Index load, int64_t count) const {
  constexpr int64_t kMaxDistanceBytes = 16384;
  int64_t bytes = getCodeBytes(), size = getLoadSize();
  int64_t distance = std::min(depth / format->weightsPerLoad * size,
                              kMaxDistanceBytes / bytes);
  for (int64_t i = 0; i < count * size; i += b.target.cacheLineBytes / bytes)
    codes.prefetch(firstCode + load * size + (distance + i), /*level=*/1);
}

void PanelReader::prefetchShare(Index load, int64_t count, Index tile,
                                int64_t tiles, int64_t distance) const {
  int64_t loads = depth / format->weightsPerLoad, size = getLoadSize();
  int64_t share = llvm::divideCeilSigned(size, tiles);
  int64_t line = b.target.cacheLineBytes / getCodeBytes();
  Index first = firstCode + distance * loads * size + tile * (loads * share);
  for (int64_t i = 0; i < count * share; i += line)
    codes.prefetch(first + load * share + i, /*level=*/2);
}

void PanelReader::predecode(const Buffer &scratch, Index offset) {
  int64_t width = instruction.n * instruction.k, steps = getStepsPerLoad();
  b.forEach(blocks, [&](Index block) {
    auto decodings =
        llvm::map_to_vector(llvm::seq(vectors), [&](int64_t vector) {
          return loadDecoding(block, vector);
        });
    b.forEach(getLoadsPerBlock(), [&](Index i) {
      Index load = block * getLoadsPerBlock() + i;
      if (prefetches)
        prefetchNext(load, 1);
      for (int64_t vector = 0; vector < vectors; ++vector) {
        auto decoded = llvm::map_to_vector(llvm::seq(steps), [&](int64_t step) {
          return read(load, vector, step, decodings[vector]);
        });
        for (auto [step, weights] : llvm::zip(llvm::seq(steps), decoded)) {
          Index position = (load * steps + step) * vectors + vector;
          scratch.store(weights, offset + position * width);
        }
      }
    });
  });

  codes = scratch;
  firstCode = offset;
  format = WeightFormat::get({scratch.getElementType()}, instruction);
  table = {};
  if (readsRawCodes)
    return;
  zeroPoint = 0;
  zeroPoints = {};
  if (appliesScales)
    scales = offsets = {};
  if (!scales)
    blocks = 1;
}
