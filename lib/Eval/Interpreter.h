//===- Interpreter.h - Computing constants at compile time ----------------===//

#ifndef QUANT_OPS_LIB_EVAL_INTERPRETER_H
#define QUANT_OPS_LIB_EVAL_INTERPRETER_H

#include "Eval/HostTensor.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Builders.h"

namespace mlir::quant_ops {

/// Whether the interpreter knows `op`, whatever its size and its operands.
bool canInterpret(Operation *op);

/// The values whose elements `op` reads, as operands or from its regions.
SetVector<Value> getValuesRead(Operation *op);

/// Computes the values that linalg, tensor and scalar ops make from constants.
class Interpreter {
public:
  struct Options {
    /// It gives up on larger tensors, and on longer chains of ops.
    int64_t maxElements = INT64_MAX;
    size_t maxDepth = SIZE_MAX;
    /// Whether to keep each step for later calls, or free it once it is used.
    bool keepsSteps = false;
    /// Whether the elements of `tensor.empty` are zeros, or unknown.
    bool readsEmptyAsZeros = false;
  };
  explicit Interpreter(Options options) : options(options) {}

  std::optional<HostTensor> evaluate(Value root);
  /// Gives a value that is not a constant the elements of `tensor`.
  void define(Value value, const HostTensor &tensor) {
    known.insert_or_assign(value, tensor);
  }

private:
  bool isWithinLimits(Operation *op) const;
  SmallVector<Value> schedule(Value root, DenseMap<Value, int> &readers);

  Options options;
  HostValues known;
  DenseSet<Value> unknown;
};

/// The row-major elements of a small tensor that is computed from constants, or
/// the one element of such a scalar.
std::optional<SmallVector<Attribute>> evaluateElements(Value value);
std::optional<SmallVector<double>> evaluateFloats(Value value);

/// Returns `value` as a constant if `evaluateElements` knows it, else as it is.
Value foldToConstant(ImplicitLocOpBuilder &b, Value value);

/// Whether `op` makes one number from other numbers, or reads it from a tensor.
bool isScalarOp(Operation &op);

/// Whether `op` runs without folders, and so is fast enough for weights.
bool runsOnLanes(linalg::LinalgOp op);

// These take what they read from `values`. They return nothing if an op reads
// out of bounds, divides by zero or does not fold.

std::optional<HostTensor> runLinalgOp(linalg::LinalgOp op,
                                      const HostValues &values);

/// Runs `ops` once for each element of `type`, and collects `result`. Each
/// value that they use is a scalar or has the shape of `type`.
std::optional<HostTensor>
runElementwise(llvm::iterator_range<Block::iterator> ops, Value result,
               Type type, const HostValues &values);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EVAL_INTERPRETER_H
