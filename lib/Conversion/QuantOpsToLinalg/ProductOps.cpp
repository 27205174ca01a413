//===- ProductOps.cpp - Lowering of convolutions and matmuls --------------===//

#include "Conversion/QuantOpsToLinalg/Lowering.h"
#include "Dialect/Scalars.h"
#include "Utils/Arithmetic.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace mlir::quant_ops;

/// Sums the products of the first views of `nest`, which are signed integers.
/// Only sign extension happens in the loop, which is the form that upstream's
/// matchers and named ops agree on.
static Value sumIntegers(ImplicitLocOpBuilder &b, const LoopNest &nest,
                         Type sumType) {
  Type wide = sumType.isInteger() ? sumType : b.getI64Type();
  Value init = createFilled(b, nest.resultSizes, createZero(b, sumType));
  auto accumulate = [&](GenericBody &body, Value sum) -> Value {
    Value lhs = resizeInteger(b, body.read(nest.lhs[0], nest.lhsMap), wide);
    Value rhs = resizeInteger(b, body.read(nest.rhs[0], nest.rhsMap), wide);
    Value product = arith::MulIOp::create(b, lhs, rhs);
    if (sumType.isInteger())
      return arith::AddIOp::create(b, sum, product);
    return arith::AddFOp::create(b, sum,
                                 arith::SIToFPOp::create(b, sumType, product));
  };
  return buildReduction(b, init, nest.resultMap, accumulate);
}

static Value sumFloats(ImplicitLocOpBuilder &b, const LoopNest &nest,
                       function_ref<Value(GenericBody &)> buildTerm) {
  Value init = createFilled(b, nest.resultSizes, createZero(b, b.getF32Type()));
  return buildReduction(b, init, nest.resultMap,
                        [&](GenericBody &body, Value sum) -> Value {
                          return arith::AddFOp::create(b, sum, buildTerm(body));
                        });
}

static Value buildIntegerSums(ImplicitLocOpBuilder &b, const Product &product) {
  Value lhs = centreTensor(b, product.lhs), rhs = centreTensor(b, product.rhs);
  return buildLoopNests(b, product, lhs, rhs, product.sumType,
                        [&](const LoopNest &nest) {
                          return sumIntegers(b, nest, product.sumType);
                        });
}

//===----------------------------------------------------------------------===//
// Block by block
//===----------------------------------------------------------------------===//

/// Returns the centred codes of an operand in whole blocks, and a tensor of its
/// shape that has one scale in place of each block.
static SmallVector<Value, 2> getBlocks(ImplicitLocOpBuilder &b,
                                       const Operand &operand, unsigned dim,
                                       int64_t blockSize) {
  Value scales = spreadParameter(b, operand, operand.scale, dim, blockSize);
  return {padToMultiple(b, centreTensor(b, operand), dim, blockSize), scales};
}

/// Returns the nest that sums within each block, keeping all the loops of
/// `nest` as the dimensions of its result.
static LoopNest getNestWithinBlocks(ImplicitLocOpBuilder &b,
                                    const LoopNest &nest, int64_t blockSize) {
  unsigned numLoops = nest.resultMap.getNumDims();
  LoopNest inner = nest;
  auto split = [&](Value &codes, AffineMap &map) {
    unsigned dim =
        map.getResultPosition(b.getAffineDimExpr(nest.depthLoop)).value_or(0);
    codes = splitInner(b, codes, dim, blockSize);
    map = AffineMap::get(numLoops + 1, 0, map.getResults(), b.getContext())
              .insertResult(b.getAffineDimExpr(numLoops), dim + 1);
  };
  split(inner.lhs[0], inner.lhsMap);
  split(inner.rhs[0], inner.rhsMap);
  inner.resultMap = b.getMultiDimIdentityMap(numLoops + 1).dropResult(numLoops);
  for (unsigned loop = nest.resultSizes.size(); loop < numLoops; ++loop) {
    unsigned dim =
        nest.rhsMap.getResultPosition(b.getAffineDimExpr(loop)).value_or(0);
    inner.resultSizes.push_back(getSize(b, nest.rhs[1], dim));
  }
  return inner;
}

static Value buildBlockSums(ImplicitLocOpBuilder &b, const Product &product) {
  auto lhs =
      getBlocks(b, product.lhs, product.getDepthDim(0), product.blockSize);
  auto rhs =
      getBlocks(b, product.rhs, product.getDepthDim(1), product.blockSize);
  auto sum = [&](const LoopNest &nest) {
    Value partials = sumIntegers(
        b, getNestWithinBlocks(b, nest, product.blockSize), product.sumType);
    return sumFloats(b, nest, [&](GenericBody &body) -> Value {
      Value partial = body.read(partials);
      if (partial.getType().isInteger())
        partial = arith::SIToFPOp::create(b, b.getF32Type(), partial);
      Value lhsScale = widenToF32(b, body.read(nest.lhs[1], nest.lhsMap));
      Value rhsScale = widenToF32(b, body.read(nest.rhs[1], nest.rhsMap));
      return arith::MulFOp::create(
          b, partial, arith::MulFOp::create(b, lhsScale, rhsScale));
    });
  };
  return buildLoopNests(b, product, lhs, rhs, b.getF32Type(), sum);
}

//===----------------------------------------------------------------------===//
// In float
//===----------------------------------------------------------------------===//

/// Decodes inside the loop, so that no float copy of a weight is ever held.
static Value buildFloatSums(ImplicitLocOpBuilder &b, const Product &product) {
  Operand input = product.lhs;
  if (input.type && !isa<MatmulOp>(product.op)) {
    Value real = decodeTensor(b, input, b.getF32Type());
    input = Operand(real, real);
  }
  auto sum = [&](const LoopNest &nest) {
    return sumFloats(b, nest, [&](GenericBody &body) -> Value {
      auto decode = [&](const Operand &operand, Value code, auto &indices) {
        bool varies = operand.type && !operand.type.isPerTensor();
        return operand.decode(b, code,
                              varies ? indices(body) : SmallVector<Index>());
      };
      Value lhs = body.read(nest.lhs[0], nest.lhsMap);
      Value rhs = body.read(nest.rhs[0], nest.rhsMap);
      lhs = decode(input, lhs, nest.lhsIndices);
      return arith::MulFOp::create(b, lhs,
                                   decode(product.rhs, rhs, nest.rhsIndices));
    });
  };
  return buildLoopNests(b, product, input.storage, product.rhs.storage,
                        b.getF32Type(), sum);
}

SmallVector<Value> quant_ops::lowerProduct(ImplicitLocOpBuilder &b,
                                           const Product &product) {
  switch (product.method) {
  case Product::Method::Integer:
    return finishProduct(b, product, buildIntegerSums(b, product));
  case Product::Method::IntegerBlocks:
    return finishProduct(b, product, buildBlockSums(b, product));
  case Product::Method::Float:
    return finishProduct(b, product, buildFloatSums(b, product));
  }
  llvm_unreachable("unknown method");
}
