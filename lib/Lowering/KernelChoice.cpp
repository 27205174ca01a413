//===- KernelChoice.cpp - What the CPU's kernel for a product multiplies --===//

#include "Lowering/KernelChoice.h"

#include "Analysis/Bounds.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;

/// A sum that i32 cannot hold is made of partial sums that it can. If they had
/// fewer terms than this, floats would be faster.
static constexpr int64_t kMinPartialTerms = 64;

/// Whether the sizes of the weights of one sum, and the number of output
/// channels, are static, and nothing is statically empty.
static bool hasPlannableShapes(ProductOpInterface op) {
  ArrayRef<int64_t> weight = getShapeOf(op.getRhs());
  for (Value value : {op.getLhs(), op.getRhs(), Value(op->getResult(0))}) {
    QuantizedTensorType type = getQuantizedType(value);
    if (llvm::is_contained(getShapeOf(value), 0) ||
        (type && !type.getIndexMap()))
      return false;
  }
  return ShapedType::isStaticShape(isa<MatmulOp>(op) ? weight.take_back(2)
                                                     : weight);
}

/// A kernel subtracts only a scalar zero point. Any other would need a wider
/// copy of the input, and so a slower instruction. A matmul has no padding, so
/// it can do without.
static bool shouldDeferZeroPoints(const Product &product) {
  const Operand &lhs = product.lhs;
  if (!isa<MatmulOp>(product.op) || lhs.hasOneZeroCode() ||
      product.method != Product::Method::Integer ||
      !product.sumType.isInteger())
    return false;
  // Packed weights are decoded to i16 in any case.
  return product.rhs.type.getStorageWidth() >= 8 ||
         lhs.getCentredType().getWidth() > 16;
}

/// The most products whose sum fits i32, as a power of two.
static int64_t getMaxTerms(const Product &product, bool defersZeroPoints) {
  QuantizedTensorType type = product.lhs.type;
  int64_t input = getMagnitude(
      defersZeroPoints ? CodeRange(type.getStorageMin(), type.getStorageMax())
                       : product.lhs.getCentredRange());
  // An instruction on bytes may read any of them as unsigned.
  input = std::max<int64_t>(input, UINT8_MAX);
  // A table may hold only zeros.
  int64_t weight =
      std::max<int64_t>(getMagnitude(product.rhs.getCentredRange()), 1);
  return llvm::bit_floor<uint32_t>(INT32_MAX / input / weight);
}

/// Why no kernel forms the integer sums of `product`. Empty if one does.
static StringRef checkIntegerKernel(const Product &product, int64_t depth,
                                    int64_t maxTerms) {
  const Operand &lhs = product.lhs, &rhs = product.rhs;
  if (!product.sumType.isInteger(32) && maxTerms < kMinPartialTerms)
    return lhs.type.getStorageWidth() + rhs.type.getStorageWidth() > 24
               ? "its codes are too wide for sums in i32"
               : "its zero points may be too large for sums in i32";
  if (product.method == Product::Method::Integer)
    return {};
  if (!isa<MatmulOp>(product.op) && !lhs.type.isPerTensor())
    return "it sums in blocks, and the convolution's input is not per tensor";
  if (rhs.getCentredType().getWidth() > 16 ||
      (lhs.getCentredType().getWidth() > 16 && rhs.type.getStorageWidth() < 8))
    return "it sums in blocks, and a code less its zero point may not fit i16";
  if (product.blockSize % 2 && product.blockSize < depth)
    return "it sums in blocks of an odd size";
  if (rhs.offset && getMagnitude(lhs.getCentredRange()) >
                        INT32_MAX / std::min(product.blockSize, depth))
    return "the sum of a block of its input may not fit i32";
  return {};
}

KernelChoice::KernelChoice(const Product &product) {
  ProductOpInterface op = product.op;
  if (!hasPlannableShapes(op))
    return;
  ArrayRef<int64_t> shape = getShapeOf(op.getRhs());
  depth = shape[product.getDepthDim(1)];
  columns = shape[op.getRhsChannelAxis()];
  if (!isa<MatmulOp>(op)) {
    ConvGeometry conv(op);
    groups = conv.groups;
    (conv.transposed ? depth : columns) /= groups;
  }

  kind = Kind::Float;
  if (product.method != Product::Method::Float) {
    bool defers = shouldDeferZeroPoints(product);
    int64_t maxTerms = getMaxTerms(product, defers);
    reason = checkIntegerKernel(product, depth, maxTerms);
    if (reason.empty()) {
      kind = Kind::Integer;
      defersZeroPoints = defers;
      partialSize = product.sumType.isInteger(32) ? 0 : maxTerms;
    }
  }
  QuantizedTensorType weight = product.rhs.type;
  if (!weight)
    return;
  block = kind == Kind::Integer && product.blockSize
              ? product.blockSize
              : weight.getRunLength(product.getDepthDim(1)).value_or(depth);
  block = groups > 1 ? std::gcd(block, depth) : std::min(block, depth);

  // A lone channel would leave most of each vector of floats empty.
  if (kind == Kind::Float && groups > 1 && columns == 1) {
    kind = Kind::None;
    reason = {};
  }
}
