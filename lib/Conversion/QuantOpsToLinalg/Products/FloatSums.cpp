//===- FloatSums.cpp - Products of decoded operands -----------------------===//
//
// No float copy of a whole weight is ever held. Either the generic that sums
// also decodes, or a loop decodes the weights of a few columns at a time.
//
//===----------------------------------------------------------------------===//

#include "Conversion/QuantOpsToLinalg/Products/Sums.h"
#include "Conversion/QuantOpsToLinalg/Products/Weights.h"
#include "Dialect/HostAttributes.h"
#include "Numerics/Scalars.h"

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// The parameters of an operand, as a nest reads them.
struct Decoder {
  Decoder(const ProductNest &nest, const Operand &operand, unsigned number)
      : operand(operand), scale(nest.viewParameter(number, operand.scale)),
        zeroPoint(nest.viewParameter(number, operand.getZeroPointOrOffset())) {}

  Value decode(ImplicitLocOpBuilder &b, NestBody &body, Value code) const {
    return operand.decode(b, {code, body.read(scale), body.read(zeroPoint)});
  }

  const Operand &operand;
  View scale, zeroPoint;
};
} // namespace

/// Merges the blocks of decoded weights, and drops what pads the last one.
static View mergeBlocks(const ProductNest &whole, unsigned inner, View view) {
  Loops loops = view.getLoops();
  unsigned dim = llvm::find(loops, inner) - loops.begin() - 1;
  Value merged = mergeDims(whole.b, view.tensor, dim);
  loops.erase(loops.begin() + dim + 1);
  SmallVector<Index> offsets(loops.size()), strides(loops.size(), 1);
  return whole.getView(
      sliceTensor(whole.b, merged, offsets, whole.getSizes(loops), strides),
      loops);
}

/// Whether a float copy of the input would be no larger than the weight or the
/// result.
static bool canDecodeInput(const Product &product) {
  auto getBits = [](Value value, unsigned width) {
    return countElements(getShapeOf(value)) * width;
  };
  double bits = getBits(product.lhs.storage, 32);
  return bits <= getBits(product.op->getResult(0), 32) ||
         bits <=
             getBits(product.rhs.storage, product.rhs.type.getStorageWidth());
}

static Value sumNest(ProductNest nest, const Operand &lhs, bool allowLoops) {
  ImplicitLocOpBuilder &b = nest.b;
  const Operand &rhs = nest.product.rhs;
  Type f32 = b.getF32Type();
  View input = nest.viewLhs(lhs.storage, {});
  if (!lhs.type && !rhs.type)
    return nest.contract(input, nest.viewRhs(rhs.storage), nest.result, f32)
        .tensor;

  const ProductNest whole = nest;
  View blocks = input;
  Weights weights(nest, rhs.storage, &blocks);
  weights.arrange(nest);
  Decoder lhsDecoder(nest, lhs, 0), rhsDecoder(nest, rhs, 1);

  // Each chunk is decoded once, for a product that a host has a kernel for.
  auto sumChunk = [&](const ProductNest &chunk) {
    View real = weights.map(chunk, [&](NestBody &body, Value code) {
      return rhsDecoder.decode(b, body, code);
    });
    ProductNest plain = whole;
    unsigned column = chunk.column.value_or(0);
    plain.narrow(column, 0, chunk.getSize(column));
    if (weights.hasBlocks())
      real = mergeBlocks(plain, weights.getInnerLoops().front(), real);
    return plain.contract(input, real, plain.result, f32);
  };
  if (allowLoops && !lhs.type && !decodesInSum(nest))
    if (Value sums = weights.sumInChunks(nest, f32, f32, sumChunk))
      return sums;

  View sums = weights.sumTerms(
      nest, blocks, nest.result, f32, [&](NestBody &body, Value x, Value code) {
        x = lhsDecoder.decode(b, body, x);
        Value term =
            arith::MulFOp::create(b, x, rhsDecoder.decode(b, body, code));
        // What pads a short block would make a NaN of an infinite scale.
        return body.zeroOutOfBounds(term, weights.getInnerLoops());
      });
  return withHostAttributes(nest.product.op, sums.tensor);
}

Value quant_ops::buildFloatSums(ImplicitLocOpBuilder &b, const Product &product,
                                const ProductLoweringOptions &options) {
  Operand lhs = product.lhs;
  if (lhs.type &&
      (!isa<MatmulOp>(product.op) ||
       (options.allowLoops && product.rhs.type && canDecodeInput(product)))) {
    Value real = decodeTensor(b, lhs, b.getF32Type());
    lhs = Operand(real, real);
  }
  Product decoded(product.op, lhs, product.rhs, product.bias);
  decoded.packedRhs = product.packedRhs;
  return buildProductNests(b, decoded, b.getF32Type(), [&](ProductNest nest) {
    return sumNest(std::move(nest), lhs, options.allowLoops);
  });
}
