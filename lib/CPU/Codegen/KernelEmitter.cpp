//===- KernelEmitter.cpp - The steps that kernels share -------------------===//

#include "CPU/Codegen/KernelEmitter.h"

#include "CPU/Codegen/Lanes.h"
#include "Dialect/Scalars.h"
#include "Utils/Arithmetic.h"
#include "Utils/Generics.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

KernelEmitter::KernelEmitter(Emitter &e, KernelOp op)
    : e(e), op(op), plan(op.getPlan()),
      factorType(getFactorType(e.getContext(), plan.getStep())),
      sumType(getSumType(e.getContext(), plan.getStep())),
      input(e, op.getInput()), weights(e, op.getWeights()),
      result(e, op.getInit()) {
  for (Value extra : op.getExtras())
    extras.emplace_back(e, isa<MemRefType>(extra.getType()) ? extra : Value());
  for (Value buffer : op.getScratch())
    scratch.emplace_back(e, buffer);
  auto groups = static_cast<int64_t>(op.getGroups());
  depth = op.getInput().getType().getShape().back() / groups;
  columns = op.getInit().getType().getShape().back() / groups;

  padding = createZero(e, factorType);
  if (op.getZeroPoint())
    shift = resizeInteger(e, op.getZeroPoint(), factorType);
  if (plan.getStep() != Step::Quads)
    return;
  if (shift)
    padding = std::exchange(shift, {});
  if (op.getUnsignedInput() != e.target.quadsTakeUnsigned) {
    shift = createInteger(e, factorType, 128);
    padding = e.createOrFold<arith::SubIOp>(padding, shift);
  }
}

void KernelEmitter::forTasks(Index count, function_ref<void(Index, Index)> body,
                             function_ref<void(Index)> prepare) {
  int64_t workers =
      cast<MemRefType>(op.getScratch()[0].getType()).getDimSize(0);
  e.forShares(count, workers, [&](Index worker, Index begin, Index end) {
    if (prepare)
      prepare(worker);
    e.forRange(begin, end, 1, [&](Index task) { body(worker, task); });
  });
}

Index cpu::broadcastAt(const Buffer &buffer, ArrayRef<Index> indices,
                       size_t rank) {
  SmallVector<Index> own(indices.take_back(rank));
  for (auto [index, size] : llvm::zip(own, buffer.sizes))
    if (size.is(1))
      index = 0;
  return buffer.at(own);
}

//===----------------------------------------------------------------------===//
// Reading the input
//===----------------------------------------------------------------------===//

Value KernelEmitter::loadFactors(Index offset, int64_t lanes, Index stride) {
  Value codes = input.load(offset, lanes, stride);
  if (factorType.isF32())
    return mapLanes(e, codes, [&](Value x) { return widenToF32(e, x); });
  Value factors = e.resize(codes, factorType, op.getUnsignedInput());
  return shift ? arith::SubIOp::create(e, factors, e.splat(shift, lanes))
               : factors;
}

/// Covers `count` elements with equal vectors, of which the last may overlap.
static void coverWithVectors(Emitter &e, int64_t count, int64_t maxLanes,
                             function_ref<void(Index, int64_t)> body) {
  auto lanes = static_cast<int64_t>(
      llvm::bit_floor<uint64_t>(std::min(count, maxLanes)));
  constexpr int64_t kUnrolled = 4;
  int64_t looped = count > 2 * kUnrolled * lanes
                       ? count / (kUnrolled * lanes) * (kUnrolled * lanes)
                       : 0;
  e.forRange(0, looped, kUnrolled * lanes, [&](Index offset) {
    for (int64_t i = 0; i < kUnrolled; ++i)
      body(offset + i * lanes, lanes);
  });
  for (int64_t offset = looped; offset < count; offset += lanes)
    body(std::min(offset, count - lanes), lanes);
}

void KernelEmitter::copyFactors(Index from, const Buffer &to, Index offset,
                                int64_t count) {
  Index stride = input.strides.back();
  int64_t lanes = e.target.lanes * getDepth(plan.getStep());
  coverWithVectors(
      e, count, e.target.hasVectors ? lanes : 1, [&](Index i, int64_t width) {
        to.store(loadFactors(from + i * stride, width, stride), offset + i);
      });
}

void KernelEmitter::fillPadding(const Buffer &to, Index offset, Index count) {
  int64_t lanes = e.target.lanes * getDepth(plan.getStep());
  e.forChunks(count, lanes, [&](Index i, int64_t width) {
    to.store(e.splat(padding, width), offset + i);
  });
}

void KernelEmitter::copyTaps(const Window &window, ArrayRef<Index> position,
                             unsigned dim, Index from, const Buffer &to,
                             Index offset, int64_t tapStride) {
  if (dim == window.sizes.size())
    return copyFactors(from, to, offset, depth);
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
    e.forEach(taps, [&](Index tap) {
      Index at = first + tap * window.dilations[dim];
      Index target = offset + tap * inner;
      auto copy = [&] {
        copyTaps(window, position, dim + 1, from + at * stride, to, target,
                 tapStride);
      };
      if (staysInside)
        return copy();
      e.ifBelow(at, size, copy, [&] { fillPadding(to, target, inner); });
    });
  };
  // A row of taps with few channels is far cheaper as one run.
  bool isOneRun = taps > 1 && inner == depth && window.dilations[dim] == 1 &&
                  stride.is(depth) && input.strides.back().is(1) &&
                  dim + 1 == window.sizes.size();
  if (!isOneRun)
    return copyEachTap();
  auto copyRun = [&] {
    copyFactors(from + first * stride, to, offset, taps * depth);
  };
  if (staysInside)
    return copyRun();
  e.ifBelow(first, (size - span).max(0), copyRun, copyEachTap);
}

void KernelEmitter::copyWindow(const Window &window, ArrayRef<Index> position,
                               Index firstChannel, const Buffer &to,
                               Index offset, int64_t tapStride) {
  size_t rank = window.sizes.size();
  Index from = broadcastAt(input, position.drop_back(rank),
                           input.sizes.size() - 1 - rank) +
               firstChannel * input.strides.back();
  copyTaps(window, position.take_back(rank), 0, from, to, offset, tapStride);
}

//===----------------------------------------------------------------------===//
// Writing the result
//===----------------------------------------------------------------------===//

void KernelEmitter::finish(ArrayRef<Index> position, Index firstChannel,
                           int64_t count, const Buffer &sums, Index offset) {
  SmallVector<Index> first(position);
  first.push_back(firstChannel);
  SmallVector<std::pair<Index, Index>> places;
  for (auto [buffer, map] :
       llvm::zip(extras, op.getExtraMaps().getAsValueRange<AffineMapAttr>()))
    places.emplace_back(buffer.at(map, first),
                        buffer.getStride(map, position.size()));
  Index target = result.at(first), targetStride = result.strides.back();

  Block &body = op.getEpilogue().front();
  auto finishChunk = [&](Index i, int64_t width) {
    Lanes lanes(e, width);
    lanes.bindLoad(body.getArgument(0), sums, offset + i, 1);
    for (auto [argument, value, buffer, place] :
         llvm::zip(body.getArguments().drop_front(), op.getExtras(), extras,
                   places)) {
      if (buffer)
        lanes.bindLoad(argument, buffer, place.first + i * place.second,
                       place.second);
      else
        lanes.bind(argument, value);
    }
    lanes.run(body);
    lanes.store(body.getTerminator()->getOperand(0), result,
                target + i * targetStride, targetStride);
  };
  e.forChunks(count, e.getWideLanes(), finishChunk);
}

void KernelEmitter::withChunkSize(Index column, int64_t chunk,
                                  function_ref<void(int64_t)> body) {
  int64_t rest = columns % chunk;
  if (rest == 0 || rest == columns)
    return body(std::min(chunk, columns));
  e.ifBelow(column, columns - rest, [&] { body(chunk); }, [&] { body(rest); });
}
