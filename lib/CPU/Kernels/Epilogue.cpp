//===- Epilogue.cpp - From a kernel's sums to its result ------------------===//

#include "CPU/Kernels/Epilogue.h"

#include "CPU/Kernels/CostModel.h"
#include "CPU/Vectorization/Vectorize.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

Epilogue::Epilogue(KernelEmitter &kernel, ArrayRef<Index> position,
                   unsigned rowDim, Index firstChannel, int64_t channels)
    : b(kernel.b), op(kernel.op), channels(channels) {
  allowsUnusedLanes =
      llvm::all_of(op.getEpilogue().front(), [](Operation &inner) {
        return isSpeculatable(&inner) || BodyVectorizer::isLookup(inner);
      });
  SmallVector<Index> first(position);
  first.push_back(firstChannel);
  auto locate = [&](const Buffer &buffer, AffineMap map) -> Place {
    return {&buffer, buffer.at(map, first), buffer.getStride(map, rowDim),
            buffer.getStride(map, position.size())};
  };
  result = locate(kernel.result, b.getMultiDimIdentityMap(first.size()));
  for (auto [buffer, map] : llvm::zip(
           kernel.extras, op.getExtraMaps().getAsValueRange<AffineMapAttr>()))
    extras.push_back(locate(buffer, map));
}

Epilogue::Piece Epilogue::getPiece(int64_t count) {
  int64_t wide = b.getWideLanes();
  count = std::min(count, wide);
  if (!allowsUnusedLanes)
    return {0, 0, 1, count, count};
  auto width = static_cast<int64_t>(llvm::PowerOf2Ceil(count));
  return {0, 0, wide / width, count, width};
}

/// Returns a vector, or a scalar that serves all lanes.
Value Epilogue::load(const Place &place, const Piece &piece) {
  Index first = place.offset + piece.row * place.rowStride +
                piece.channel * place.channelStride;
  bool isShared = piece.rows == 1 || place.rowStride.is(0);
  bool isScalar = piece.width == 1 || place.channelStride.is(0);
  if (isShared && isScalar)
    return place.buffer->loadScalar(first);
  if (place.channelStride.is(1) && place.rowStride.is(piece.width) &&
      piece.channels == piece.width)
    return place.buffer->loadPart(first, piece.rows * piece.width,
                                  piece.getLanes());

  auto loadRow = [&](int64_t row) {
    Index at = first + place.rowStride * row;
    if (isScalar)
      return b.splat(place.buffer->loadScalar(at), piece.width);
    return place.buffer->loadPart(at, piece.channels, piece.width,
                                  place.channelStride);
  };
  if (isShared)
    return b.shuffle(loadRow(0), piece.getLanes(),
                     [&](int64_t lane) { return lane % piece.width; });
  return b.concat(llvm::map_to_vector(llvm::seq(piece.rows), loadRow));
}

void Epilogue::store(Value values, const Piece &piece) {
  Index first = result.offset + piece.row * result.rowStride +
                piece.channel * result.channelStride;
  if (!isa<VectorType>(values.getType()))
    return result.buffer->storeScalar(values, first);
  if (result.channelStride.is(1) && result.rowStride.is(piece.channels)) {
    auto select = [&](int64_t lane) {
      return std::min(lane / piece.channels * piece.width +
                          lane % piece.channels,
                      piece.getLanes() - 1);
    };
    return result.buffer->storePart(b.shuffle(values, piece.getLanes(), select),
                                    0, piece.rows * piece.channels, first);
  }
  for (int64_t row = 0; row < piece.rows; ++row)
    result.buffer->storePart(values, row * piece.width, piece.channels,
                             first + result.rowStride * row,
                             result.channelStride);
}

void Epilogue::run(Value sums, const Piece &piece, ArrayRef<Value> known) {
  Block &body = op.getEpilogue().front();
  BodyVectorizer vectorizer(b, piece.getLanes());
  vectorizer.bind(body.getArgument(0), sums);
  for (auto [i, place] : llvm::enumerate(extras)) {
    Value value = known.empty() ? Value() : known[i];
    if (!value)
      value = *place.buffer ? load(place, piece) : op.getExtras()[i];
    vectorizer.bind(body.getArgument(i + 1), value);
  }
  vectorizer.run(body);
  store(vectorizer.get(body.getTerminator()->getOperand(0)), piece);
}

void Epilogue::runOnScratch(const Buffer &sums, Index offset, Index rows,
                            int64_t multiple) {
  if (rows.is(0))
    return;
  Place source = {&sums, offset, sums.strides.end()[-2], 1};
  auto runOnRows = [&](Piece piece, Index begin, Index end) {
    auto invariants = llvm::map_to_vector(extras, [&](const Place &place) {
      return *place.buffer && place.rowStride.is(0) ? load(place, piece)
                                                    : Value();
    });
    b.forRange(begin, end, piece.rows, [&](Index row) {
      piece.row = row;
      // The sums of a row are padded, which spares loading them in parts.
      Piece whole = piece;
      whole.channels = std::min<int64_t>(
          {piece.width, roundUp(piece.channels, b.target.lanes),
           *sums.sizes.back().getStatic() - channels + piece.channels});
      run(load(source, whole), piece, invariants);
    });
  };
  auto runOnChannels = [&](Index channel, int64_t count) {
    // More rows would take longer to gather than they save.
    constexpr int64_t kMaxRows = 4;
    Piece piece = getPiece(count);
    piece.channel = channel;
    piece.rows =
        std::min({piece.rows, kMaxRows, rows.getStatic().value_or(kMaxRows)});
    if (multiple % piece.rows == 0)
      return runOnRows(piece, 0, rows);
    Index done = rows / piece.rows * piece.rows;
    runOnRows(piece, 0, done);
    piece.rows = 1;
    runOnRows(piece, done, rows);
  };
  int64_t wide = b.getWideLanes(), whole = channels / wide * wide;
  b.forRange(0, whole, wide, [&](Index i) { runOnChannels(i, wide); });
  if (whole < channels)
    runOnChannels(whole, channels - whole);
}

void Epilogue::runOnRegisters(ArrayRef<Value> vectors, int64_t rows,
                              int64_t rowLanes) {
  int64_t lanes = getLanes(vectors[0]);
  for (int64_t channel = 0; channel < channels; channel += b.getWideLanes()) {
    Piece piece = getPiece(channels - channel);
    piece.channel = channel;
    for (int64_t row = 0; row < rows; row += piece.rows) {
      piece.row = row;
      piece.rows = std::min(piece.rows, rows - row);
      auto locate = [&](int64_t lane) {
        return (row + lane / piece.width) * rowLanes + channel +
               lane % piece.width;
      };
      // The lanes that have no sum take zeros, which LLVM need not compute.
      int64_t count = piece.getLanes(), first = locate(0) / lanes;
      int64_t last =
          locate((piece.rows - 1) * piece.width + piece.channels - 1) / lanes;
      Value sums = b.concat(vectors.slice(first, last + 1 - first));
      auto mask = llvm::map_to_vector(llvm::seq(count), [&](int64_t lane) {
        bool hasSum = channel + lane % piece.width < rowLanes &&
                      locate(lane) / lanes <= last;
        return hasSum ? locate(lane) - first * lanes : getLanes(sums);
      });
      sums = vector::ShuffleOp::create(b, sums, createZero(b, sums.getType()),
                                       mask);
      run(count == 1 ? vector::ExtractOp::create(b, sums, 0) : sums, piece);
    }
  }
}
