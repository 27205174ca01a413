//===- KernelEmitter.cpp - The steps that kernels share -------------------===//

#include "CPU/Kernels/KernelEmitter.h"

#include "Builder/Generics.h"
#include "CPU/Kernels/CostModel.h"
#include "CPU/Vectorization/Vectorize.h"
#include "Numerics/Scalars.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

KernelEmitter::KernelEmitter(VectorBuilder &b, KernelOp op)
    : b(b), op(op), instruction(op.getInstruction()),
      operandType(instruction.getOperandType(b.getContext())),
      sumType(instruction.getSumType(b.getContext())), input(b, op.getInput()),
      weights(b, op.getWeights()), result(b, op.getInit()) {
  for (Value extra : op.getExtras())
    extras.emplace_back(b, isa<MemRefType>(extra.getType()) ? extra : Value());
  for (Value buffer : op.getScratch())
    scratch.emplace_back(b, buffer);
  depth = *input.sizes.back().getStatic() / op.getGroups();
  columns = *result.sizes.back().getStatic() / op.getGroups();

  padding = createZero(b, operandType);
  if (op.getZeroPoint())
    shift = resizeInteger(b, op.getZeroPoint(), operandType);
  if (op.centresInput())
    return;
  if (shift)
    padding = std::exchange(shift, {});
  if (op.getUnsignedInput() != instruction.hasUnsignedInput) {
    shift =
        createInteger(b, operandType, llvm::minIntN(instruction.operandWidth));
    padding = b.createOrFold<arith::SubIOp>(padding, shift);
  }
}

std::pair<Index, Index> KernelEmitter::getTaskSize(Index rows, Index matrices,
                                                   int64_t chunk) {
  if (rows.getStatic())
    return {op.getTaskRows(), op.getTaskColumns()};
  return TaskLimits{matrices.getStatic().value_or(getWorkers()),
                    columns,
                    chunk,
                    op.getTileRows(),
                    op.getTaskRows() / op.getTileRows(),
                    getWorkers()}
      .cut(rows);
}

void KernelEmitter::forTasks(Index count, function_ref<void(Index, Index)> body,
                             function_ref<void(Index)> prepare) {
  b.forWorkers(count, getWorkers(), [&](Index worker, Index begin, Index end) {
    if (prepare)
      prepare(worker);
    b.forRange(begin, end, 1, [&](Index task) { body(worker, task); });
  });
}

//===----------------------------------------------------------------------===//
// Reading the input
//===----------------------------------------------------------------------===//

Value KernelEmitter::loadInput(Index offset, int64_t lanes, Index stride) {
  Value codes = input.load(offset, lanes, stride);
  if (operandType.isF32())
    return mapLanes(b, codes, [&](Value x) { return widenToF32(b, x); });
  Value operands = resizeInteger(b, codes, operandType, op.getUnsignedInput());
  return shift ? arith::SubIOp::create(b, operands, b.splat(shift, lanes))
               : operands;
}

Value KernelEmitter::loadPadded(ArrayRef<Index> place, Index offset,
                                int64_t lanes) {
  Value isInside = createInteger(b, b.getI1Type(), 1);
  for (auto [index, size] : llvm::zip(place, llvm::drop_begin(input.sizes)))
    isInside = b.createOrFold<arith::AndIOp>(
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, index.get(b),
                              size.get(b)),
        isInside);
  return b.selectLazily(
      isInside, [&] { return loadInput(offset, lanes, input.strides.back()); },
      b.splat(padding, lanes));
}

void KernelEmitter::copyInput(Index from, const Buffer &to, Index offset,
                              int64_t count) {
  Index stride = input.strides.back();
  b.forOverlappingVectors(
      count, b.target.getCopyLanes(instruction), [&](Index i, int64_t width) {
        to.store(loadInput(from + i * stride, width, stride), offset + i);
      });
}

void KernelEmitter::fillPadding(const Buffer &to, Index offset, Index count) {
  int64_t lanes = b.target.getCopyLanes(instruction);
  auto fill = [&](Index i, int64_t width) {
    to.store(b.splat(padding, width), offset + i);
  };
  if (count.getStatic().value_or(0) > 0)
    b.forOverlappingVectors(*count.getStatic(), lanes, fill);
  else
    b.forVectors(count, lanes, fill);
}

void KernelEmitter::copyRun(const Buffer &to, Index offset,
                            ArrayRef<Index> first, int64_t positions,
                            int64_t spacing, int64_t count) {
  auto locate = [&](Index x) {
    return (x - first[2]).max(0).ceilDiv(spacing).min(positions);
  };
  Index begin = locate(0), end = locate(input.sizes[2]);
  Index from = input.at(first), step = input.strides[2] * spacing;
  auto pad = [&](Index start, Index stop) {
    b.forRange(start, stop, 1,
               [&](Index i) { fillPadding(to, offset + i * count, count); });
  };
  auto copy = [&] {
    pad(0, begin);
    b.forRange(begin, end, 1, [&](Index i) {
      copyInput(from + i * step, to, offset + i * count, count);
    });
    pad(end, positions);
  };
  b.ifBelow(first[1], input.sizes[1], copy, [&] { pad(0, positions); });
}

void KernelEmitter::copyTaps(const SlidingWindow &window,
                             ArrayRef<Index> position, unsigned dim, Index from,
                             const Buffer &to, Index offset,
                             int64_t tapStride) {
  if (dim == window.sizes.size())
    return copyInput(from, to, offset, depth);
  int64_t taps = window.sizes[dim], start = op.getStart()[dim];
  int64_t span = (taps - 1) * window.dilations[dim];
  int64_t inner =
      llvm::product_of(ArrayRef(window.sizes).drop_front(dim + 1)) * tapStride;
  Index size = input.sizes[dim + 1], stride = input.strides[dim + 1];
  Index first = position[dim] * window.strides[dim] + start;
  std::optional<int64_t> count = window.counts[dim].getStatic();
  bool staysInside = start >= 0 && count &&
                     (*count - 1) * window.strides[dim] + start + span <
                         size.getStatic().value_or(0);

  auto copyEachTap = [&] {
    b.forEach(taps, [&](Index tap) {
      Index at = first + tap * window.dilations[dim];
      Index destination = offset + tap * inner;
      auto copy = [&] {
        copyTaps(window, position, dim + 1, from + at * stride, to, destination,
                 tapStride);
      };
      if (staysInside)
        return copy();
      b.ifBelow(at, size, copy, [&] { fillPadding(to, destination, inner); });
    });
  };
  // A row of taps with few channels is far cheaper as one run.
  bool isOneRun = taps > 1 && inner == depth && window.dilations[dim] == 1 &&
                  stride.is(depth) && input.strides.back().is(1) &&
                  dim + 1 == window.sizes.size();
  if (!isOneRun)
    return copyEachTap();
  auto copyAllTaps = [&] {
    copyInput(from + first * stride, to, offset, taps * depth);
  };
  if (staysInside)
    return copyAllTaps();
  b.ifBelow(first, (size - span).max(0), copyAllTaps, copyEachTap);
}

void KernelEmitter::copyWindow(const SlidingWindow &window,
                               ArrayRef<Index> position, Index firstChannel,
                               const Buffer &to, Index offset,
                               int64_t tapStride) {
  size_t rank = window.sizes.size();
  Index from = input.atBroadcast(position.drop_back(rank),
                                 input.sizes.size() - 1 - rank) +
               firstChannel * input.strides.back();
  copyTaps(window, position.take_back(rank), 0, from, to, offset, tapStride);
}

//===----------------------------------------------------------------------===//
// Writing the result
//===----------------------------------------------------------------------===//

bool KernelEmitter::keepsSumsInRegisters(int64_t depth) {
  constexpr size_t kMaxOps = 16;
  return CostModel::isShallow(b.target, instruction, depth) &&
         !op.getBlockSize() &&
         op.getEpilogue().front().getOperations().size() <= kMaxOps;
}

void KernelEmitter::withChunkSize(Index column, int64_t chunk,
                                  function_ref<void(int64_t)> body) {
  int64_t rest = columns % chunk;
  if (rest == 0 || rest == columns)
    return body(std::min(chunk, columns));
  b.ifBelow(column, columns - rest, [&] { body(chunk); }, [&] { body(rest); });
}
