//===- Evaluator.h - Shapes that the graph computes -----------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_EVALUATOR_H
#define QUANT_OPS_LIB_IMPORT_ONNX_EVALUATOR_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Value.h"

namespace mlir::quant_ops::onnx {

/// Interprets the IR that the converters emit, on small tensors. So no ONNX op
/// needs a second implementation for when its inputs are known.
class Evaluator {
public:
  /// The elements in row-major order; one for a scalar.
  using Elements = SmallVector<Attribute, 1>;

  /// The elements of `value`, unless they are unknown or many.
  std::optional<Elements> evaluate(Value value);

  void define(Value value, Elements elements) {
    known[value] = std::move(elements);
  }

  static constexpr int64_t maxElements = 1 << 14;

private:
  DenseMap<Value, std::optional<Elements>> known;
};

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_EVALUATOR_H
