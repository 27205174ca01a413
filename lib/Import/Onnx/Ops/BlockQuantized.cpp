//===- BlockQuantized.cpp - ONNX Runtime's ops on weights in blocks -------===//

#include "Eval/Folding.h"
#include "Import/Onnx/Ops/Operands.h"
#include "Lowering/Packing.h"
#include "Transforms/Activations/QuantizeActivations.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

/// Reads `bytes` as codes of `bits` each, which have the given shape.
static Tensor unpack(LayerBuilder &b, Tensor bytes, int64_t bits,
                     ArrayRef<int64_t> shape) {
  if (bits == 8)
    return {b.reshape(bytes, toIndices(shape)), true};
  auto type = RankedTensorType::get(shape, b.getIntegerType(bits));
  return {b.op<UnpackOp>(type, b.flatten(bytes), ValueRange()), true};
}

//===----------------------------------------------------------------------===//
// MatMulNBits
//===----------------------------------------------------------------------===//

/// Reads `bytes` as rows of unsigned codes, and keeps `columns` of each. The
/// rows are as long as `stored` codes, rounded up to whole bytes.
static Tensor unpackRows(Node &n, Tensor bytes, int64_t bits, int64_t rows,
                         int64_t stored, int64_t columns) {
  int64_t rowBytes = llvm::divideCeilSigned(stored * bits, int64_t(8));
  if (!bytes.scalarType().isInteger(8) || bytes.size() != rows * rowBytes) {
    n.error() << "expected " << rows << " rows of " << rowBytes
              << " bytes, not " << bytes.type();
    return {};
  }
  Tensor codes = unpack(n.b, bytes, bits, {rows, rowBytes * 8 / bits});
  return n.b.slice(codes, 1, 0, columns);
}

/// An empty weight stands for zeros, as an adapter that is switched off does.
/// It leaves just the bias.
static LogicalResult matmulWithoutWeight(Node &n, int64_t depth,
                                         int64_t columns) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0), bias = n.input(5);
  Sizes shape = b.sizes(x);
  if (failed(n.check(CmpIPredicate::eq, std::exchange(shape.back(), columns),
                     depth,
                     "the last size of " + n.describeShape(x) + " must be K, " +
                         Twine(depth))) ||
      failed(n.checkShape(shape)) ||
      (bias && failed(n.checkFits(bias, {columns}))))
    return failure();
  return n.addOutput(bias ? b.broadcast(b.cast(bias, x.element()), shape)
                          : b.fill(shape, createZero(b, x.scalarType())));
}

static LogicalResult matmulNBits(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0), scale = n.input(2), zeroPoint = n.input(3);
  int64_t depth = n.getInt("K", 0), columns = n.getInt("N", 0);
  int64_t bits = n.getInt("bits", 4), block = n.getInt("block_size", 0);
  // Level 4 permits int8 activations. The lower ones permit narrower floats,
  // which would gain nothing.
  bool mayQuantize =
      n.getInt("accuracy_level", 0) == 4 && !n.options.ignoreAccuracyLevel;
  if (int64_t layout = n.getInt("weight_prepacked", 0))
    return n.error() << "weight_prepacked must be 0, not " << layout
                     << ", which is a layout for CUDA";
  if (n.input(4) || !llvm::is_contained({2, 4, 8}, bits) || block < 8 ||
      !llvm::isUInt<16>(block))
    return n.error() << "needs 2, 4 or 8 bits, a block_size from 8 to 65535, "
                        "and no g_idx";
  if (failed(n.checkShape({columns, depth})) || failed(n.checkRank(x, 1)))
    return failure();
  if (n.input(1).rank() == 3 && n.input(1).size() == 0)
    return matmulWithoutWeight(n, depth, columns);
  int64_t blocks = llvm::divideCeilSigned(depth, block);
  bool isReal = zeroPoint && zeroPoint.isFloat();
  for (Tensor parameter : {scale, isReal ? zeroPoint : scale})
    if (parameter.size() != columns * blocks)
      return n.error() << "expected " << columns << " rows of " << blocks
                       << " parameters, not " << describe(parameter.shape());
  Tensor codes =
      unpackRows(n, n.input(1), bits, columns, blocks * block, depth);
  if (!zeroPoint)
    zeroPoint = b.constant({columns, blocks}, b.getI32Type(), 1 << (bits - 1));
  else if (isReal)
    zeroPoint =
        b.cast(b.reshape(zeroPoint, {columns, blocks}), {b.getF32Type()});
  else
    zeroPoint = unpackRows(n, zeroPoint, bits, columns, blocks, blocks);
  if (!codes || !zeroPoint)
    return failure();

  auto type = QuantizedTensorType::getChecked(
      [&] { return n.error(); }, b.getContext(), codes.shape(),
      Type(b.getIntegerType(bits, false)),
      GranularityAttrInterface(b.getAttr<PerBlockAttr>(Shape{1, block})),
      isReal ? Type(b.getF32Type()) : Type(b.getI32Type()),
      cast<FloatType>(scale.scalarType()));
  if (!type)
    return failure();
  Value weight =
      makeQuantized(b, b.getLoc(), type,
                    {codes, b.reshape(scale, {columns, blocks}), zeroPoint});
  MatrixOperands operands(b, x, codes);
  Value y =
      importMatmul(n, operands.lhs, weight, n.input(5), x.scalarType(), true);
  // With float zero points this does nothing, as in ONNX Runtime.
  if (y && mayQuantize) {
    IRRewriter rewriter(b);
    (void)quantizeActivations(rewriter, y.getDefiningOp<ProductOpInterface>());
  }
  return n.addOutput(operands.restore(b, y));
}

//===----------------------------------------------------------------------===//
// MatMulBnb4
//===----------------------------------------------------------------------===//

/// The values of bitsandbytes' codes, for each `quant_type`. Its FP4 is not
/// f4E2M1FN.
static constexpr float kBnb4Tables[2][16] = {
    {0, 1.0F / 192, 2.0F / 3, 1, 1.0F / 3, 0.5, 1.0F / 6, 0.25, -0.0F,
     -1.0F / 192, -2.0F / 3, -1, -1.0F / 3, -0.5, -1.0F / 6, -0.25},
    {-1, -0.6961928F, -0.52507305F, -0.3949175F, -0.28444138F, -0.18477343F,
     -0.091050036F, 0, 0.0795803F, 0.1609302F, 0.2461123F, 0.33791524F,
     0.44070983F, 0.562617F, 0.72295684F, 1}};

/// bitsandbytes has the first of two codes in the high half of a byte.
static Tensor swapNibbles(LayerBuilder &b, Tensor bytes) {
  return foldTensor(b, b.map(bytes, [&](ValueRange x) {
    Value four = createInteger(b, b.getI8Type(), 4);
    Value low = b.op<arith::ShRUIOp>(x[0], four);
    return b.op<arith::OrIOp>(low, b.op<arith::ShLIOp>(x[0], four));
  }));
}

/// The file's blocks run on from one row into the next. This gives the scale of
/// each `piece` of a row, where `piece` divides both the row and a block.
static Value getScalesOfPieces(LayerBuilder &b, Tensor scales, int64_t block,
                               ArrayRef<int64_t> shape, int64_t piece) {
  Shape grid{shape[0], shape[1] / piece};
  if (piece == block)
    return b.reshape(scales, toIndices(grid));
  scales = b.flatten(scales);
  return buildElementwise(b, toIndices(grid), [&](GenericBody &body) {
    Index position = linearize(body.getIndices(), toIndices(grid));
    return extractElement(b, scales, position / (block / piece));
  });
}

static LogicalResult matmulBnb4(Node &n) {
  LayerBuilder &b = n.b;
  Tensor x = n.input(0), bytes = n.input(1), scales = n.input(2);
  for (StringRef name : {"K", "N", "block_size", "quant_type"})
    if (failed(n.require(name)))
      return failure();
  Shape shape{n.getInt("N", 0), n.getInt("K", 0)};
  int64_t block = n.getInt("block_size", 0), kind = n.getInt("quant_type", 0);
  n.ignore("training_mode");
  if (kind != 0 && kind != 1)
    return n.error() << "quant_type must be 0 for FP4 or 1 for NF4, not "
                     << kind;
  if (block < 1 || block > INT32_MAX)
    return n.error() << "block_size (" << block
                     << ") must be positive and below 2^31";
  if (failed(n.checkShape(toIndices(shape))) || failed(n.checkRank(x, 1)))
    return failure();
  int64_t count = shape[0] * shape[1];
  int64_t size = llvm::divideCeilSigned(count, int64_t(2));
  int64_t blocks = llvm::divideCeilSigned(count, block);
  if (!bytes.scalarType().isInteger(8) || bytes.size() != size ||
      scales.size() != blocks)
    return n.error() << "a weight of " << describe(shape) << " in blocks of "
                     << block << " takes " << size << " bytes and " << blocks
                     << " scales, not " << bytes.type() << " and "
                     << scales.type();

  int64_t piece = std::gcd(shape[1], block);
  auto table = DenseElementsAttr::get(RankedTensorType::get(16, b.getF32Type()),
                                      ArrayRef(kBnb4Tables[kind]));
  auto type = QuantizedTensorType::getChecked(
      [&] { return n.error(); }, b.getContext(), ArrayRef(shape),
      Type(b.getIntegerType(4, false)),
      GranularityAttrInterface(b.getAttr<PerBlockAttr>(Shape{1, piece})),
      Type(), cast<FloatType>(scales.scalarType()), /*withOffset=*/false,
      table);
  if (!type)
    return failure();
  Tensor codes = unpack(b, swapNibbles(b, bytes), 4, shape);
  Value weight = makeQuantized(
      b, b.getLoc(), type,
      {codes, getScalesOfPieces(b, scales, block, shape, piece), {}});
  MatrixOperands operands(b, x, codes);
  Value y = importMatmul(n, operands.lhs, weight, {}, x.scalarType(),
                         n.getInt("transB", 1));
  return n.addOutput(operands.restore(b, y));
}

//===----------------------------------------------------------------------===//
// GatherBlockQuantized
//===----------------------------------------------------------------------===//

namespace {
/// Gathers from each part of a quantized table, so that only the result is
/// dequantized.
struct TableGather {
  /// Builds whether the scalar `index` is in the table.
  Value isInRange(Value index) const {
    Type wide = b.getI64Type();
    index = b.convert(index, indices.element(), {wide});
    return b.op<arith::CmpIOp>(
        arith::CmpIPredicate::ult,
        b.op<arith::AddIOp>(index, createInteger(b, wide, size)),
        createInteger(b, wide, 2 * size));
  }

  /// Reads the index for the current element of a result.
  Value readIndex(GenericBody &body, unsigned rank) const {
    return body.read(indices, b.getMultiDimIdentityMap(rank).getSliceMap(
                                  axis, indices.rank()));
  }

  /// Builds a tensor of `shape` from `part`, whose indices are those of the
  /// table over `divisors`. An index out of range reads the first entry.
  Tensor gather(Tensor part, ArrayRef<Index> shape,
                ArrayRef<int64_t> divisors) const {
    auto fn = [&](GenericBody &body) {
      Value index = readIndex(body, shape.size());
      index = b.op<arith::SelectOp>(isInRange(index), index,
                                    createZero(b, index.getType()));
      Index position(b, b.op<arith::IndexCastOp>(b.getIndexType(), index));
      SmallVector<Index> at = body.getIndices();
      auto *first = at.begin() + axis;
      at.insert(at.erase(first, first + indices.rank()),
                (position + size) % size);
      for (auto [entry, divisor] : llvm::zip_equal(at, divisors))
        entry = entry / divisor;
      // Reading the bytes keeps the table packed.
      if (auto packed = part.getDefiningOp<UnpackOp>())
        return extractPacked(b, packed.getInput(),
                             linearize(at, toIndices(part.shape())),
                             part.scalarType());
      return extractElement(b, part, at);
    };
    return part.with(b.generate(shape, fn));
  }

  /// The shape that gathering gives a tensor of `shape`.
  Sizes getResultShape(ArrayRef<int64_t> whole) const {
    Sizes shape = toIndices(whole), inner = b.sizes(indices);
    shape.insert(shape.erase(shape.begin() + axis), inner.begin(), inner.end());
    return shape;
  }

  LayerBuilder &b;
  Tensor indices;
  int64_t axis, size;
};
} // namespace

/// Unpacks uint8 along its last axis. It returns null after reporting a fault.
static Tensor unpackLastAxis(Node &n, Tensor bytes, int64_t bits) {
  Shape shape(bytes.shape());
  shape.back() *= 8 / bits;
  return succeeded(n.checkShape(toIndices(shape)))
             ? unpack(n.b, bytes, bits, shape)
             : Tensor();
}

/// Checks that the parameters have the shape `grid`. Float codes may share
/// their scales along any axis, and zero points are packed `perByte` in a byte.
static LogicalResult checkParameters(Node &n, Shape grid, int64_t blockAxis,
                                     int64_t perByte) {
  Tensor data = n.input(0), scale = n.input(2), zeroPoint = n.input(3);
  Shape expected = grid;
  if (data.isFloat() && scale.rank() == data.rank())
    for (auto [axis, size] : llvm::enumerate(expected))
      if (int64_t(axis) != blockAxis && scale.size(axis) == 1)
        size = 1;
  if (scale.shape() != ArrayRef(expected))
    return n.error() << "the scales must have shape " << describe(grid)
                     << ", not " << describe(scale.shape());
  if (!zeroPoint)
    return success();
  if (data.isFloat())
    return n.error() << "float data takes no zero points";
  grid.back() = llvm::divideCeilSigned(grid.back(), perByte);
  if (zeroPoint.shape() != ArrayRef(grid))
    return n.error() << "the zero points must have shape " << describe(grid)
                     << ", not " << describe(zeroPoint.shape());
  return success();
}

static LogicalResult gatherBlockQuantized(Node &n) {
  LayerBuilder &b = n.b;
  Tensor data = n.input(0), scale = n.input(2), zeroPoint = n.input(3);
  int64_t bits = n.getInt("bits", 4), block = n.getInt("block_size", 128);
  int64_t width = data.type().getElementTypeBitWidth();
  bool isBytes = data.element() == ElementType{b.getI8Type(), true};
  if (isBytes          ? !llvm::is_contained({2, 4, 8}, bits)
      : data.isFloat() ? width > 8
                       : width != 4 || bits != 4)
    return n.error()
           << "takes uint8 with 2, 4 or 8 bits, int4 or uint4 with 4, "
              "fp8 or fp4, but has "
           << data.scalarType() << " with " << bits << " bits";
  if (block < (data.isFloat() ? 0 : 1) || block > INT32_MAX)
    return n.error() << "block_size (" << block
                     << ") must be positive and below 2^31, or 0 for floats";
  std::optional<Shape> gatherAxis =
      n.normalizeAxes(n.getInt("gather_axis", 0), data.rank());
  std::optional<Shape> quantizeAxis =
      gatherAxis ? n.normalizeAxes(n.getInt("quantize_axis", 1), data.rank())
                 : std::nullopt;
  if (!quantizeAxis || (isBytes && !(data = unpackLastAxis(n, data, bits))))
    return failure();

  int64_t axis = gatherAxis->front(), blockAxis = quantizeAxis->front();
  TableGather table{b, n.input(1), axis, data.size(axis)};
  Sizes shape = table.getResultShape(data.shape());
  Shape grid(data.shape());
  block = block ? block : std::max<int64_t>(data.size(blockAxis), 1);
  grid[blockAxis] = llvm::divideCeilSigned(grid[blockAxis], block);
  if (failed(checkParameters(n, grid, blockAxis, isBytes ? 8 / bits : 1)) ||
      failed(n.checkShape(shape)) ||
      (isBytes && zeroPoint &&
       !(zeroPoint = unpackLastAxis(n, zeroPoint, bits))))
    return failure();
  Value zero = createZero(b, scale.scalarType());
  if (data.size() == 0)
    return n.addOutput(b.fill(shape, zero));

  // Gathering along the blocks gives each element its own parameters.
  Shape divisors(data.rank(), 1);
  Tensor codes = table.gather(data, shape, divisors);
  if (axis == blockAxis)
    divisors[axis] = std::exchange(block, 1);
  for (auto [dim, divisor] : llvm::enumerate(divisors))
    if (scale.size(dim) != grid[dim])
      divisor = data.size(dim);
  Sizes gathered = table.getResultShape(grid);
  scale = table.gather(scale, gathered, divisors);
  if (zeroPoint)
    zeroPoint = table.gather(zeroPoint, gathered, divisors);
  else if (isBytes)
    zeroPoint = codes.with(
        b.wrap(createInteger(b, codes.scalarType(), 1 << (bits - 1))));
  blockAxis = blockAxis == axis  ? 0
              : blockAxis < axis ? blockAxis
                                 : blockAxis + table.indices.rank() - 1;
  Tensor y =
      dequantize(b, attach(n, codes, {scale, zeroPoint, blockAxis, block}),
                 scale.scalarType());
  if (!y)
    return failure();
  // Unlike Gather, this op gives zeros for an index out of range.
  return n.addOutput(b.generate(shape, [&](GenericBody &body) {
    Value isInRange = table.isInRange(table.readIndex(body, shape.size()));
    return b.op<arith::SelectOp>(isInRange, body.read(y), zero);
  }));
}

ArrayRef<OpImporter> onnx::getBlockQuantizedOps() {
  static const OpImporter ops[] = {
      {"com.microsoft.GatherBlockQuantized", "tIs|t", gatherBlockQuantized},
      {"com.microsoft.MatMulBnb4", "Faf", matmulBnb4},
      {"com.microsoft.MatMulNBits", "Fas|aas", matmulNBits}};
  return ops;
}
