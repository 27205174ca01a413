//===- Normalization.cpp - Normalizing by statistics of the input ---------===//

#include "Import/Common/Layers.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

Normalized importer::normalize(LayerBuilder &b, Tensor x, int64_t firstAxis,
                               bool centres, float epsilon) {
  auto axes = llvm::to_vector(llvm::seq(firstAxis, x.rank()));
  ElementType element = x.element();
  x = widenFloats(b, x);
  Tensor mean;
  if (centres) {
    mean = reduceAxes(b, Reduction::Mean, x, axes);
    x = b.map<arith::SubFOp>({x, mean});
  }
  Tensor squares =
      b.map(x, [&](ValueRange v) { return b.op<arith::MulFOp>(v[0], v[0]); });
  Tensor variance = reduceAxes(b, Reduction::Mean, squares, axes);
  Tensor inverse = b.map(variance, [&](ValueRange v) {
    return b.op<math::RsqrtOp>(
        b.op<arith::AddFOp>(v[0], createNumber(b, x.scalarType(), epsilon)));
  });
  return {b.cast(b.map<arith::MulFOp>({x, inverse}), element), mean, inverse};
}

Tensor importer::applyAffine(LayerBuilder &b, Tensor x, Tensor scale,
                             Tensor bias) {
  x = b.map<arith::MulFOp>({x, scale});
  return bias ? b.map<arith::AddFOp>({x, bias}) : x;
}
