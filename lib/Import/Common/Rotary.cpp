//===- Rotary.cpp - Rotary position embeddings ----------------------------===//

#include "Import/Common/Layers.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

Tensor importer::buildRotation(LayerBuilder &b, Tensor x, Tensor cosines,
                               Tensor sines, bool isInterleaved) {
  Index pairs = b.sizes(cosines).back(), channels = b.size(x, 3);
  // A new axis holds the two channels of a pair.
  int64_t side = isInterleaved ? 4 : 3;
  auto addSide = [&](Tensor tensor, int64_t size) {
    Sizes shape = b.sizes(tensor);
    shape.back() = pairs;
    shape.insert(shape.end() - !isInterleaved, size);
    return b.reshape(tensor, shape);
  };
  Tensor rotated = b.slice(x, 3, 0, pairs * 2);
  Tensor paired = addSide(rotated, 2);
  Tensor result =
      b.map({b.slice(paired, side, 0, 1), b.slice(paired, side, 1, 1),
             addSide(cosines, 1), addSide(sines, 1)},
            b.sizes(paired), [&](ValueRange v) {
              auto times = [&](Value lhs, Value rhs) {
                return b.op<arith::MulFOp>(lhs, rhs);
              };
              Value first = times(v[0], v[2]), second = times(v[1], v[2]);
              first = b.op<arith::SubFOp>(first, times(v[1], v[3]));
              second = b.op<arith::AddFOp>(second, times(v[0], v[3]));
              Value isFirst = b.compare(arith::CmpIPredicate::eq,
                                        {b, b.op<linalg::IndexOp>(side)}, 0);
              return b.op<arith::SelectOp>(isFirst, first, second);
            });
  return b.concat({b.reshape(result, b.sizes(rotated)),
                   b.slice(x, 3, pairs * 2, channels - pairs * 2)},
                  3);
}
