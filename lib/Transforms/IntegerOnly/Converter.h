//===- Converter.h - The integer form of each float op --------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_CONVERTER_H
#define QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_CONVERTER_H

#include "Transforms/IntegerOnly/Codes.h"
#include "Transforms/IntegerOnly/Products.h"
#include "Transforms/IntegerOnly/Tables.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

namespace mlir::quant_ops {

/// Builds the integer form of each float op beside it, in order. Nothing is
/// replaced until all have one, so what is known of a value stays valid.
class Converter {
public:
  /// `biases` is null if no accumulator that the ops read has a rounded bias.
  Converter(Sweep &sweep, unsigned width, Rounding rounding,
            const RoundedBiases *biases)
      : sweep(sweep), coder{sweep, FixedArithmetic(sweep.getIntegerType(width)),
                            RoundingAttr::get(sweep.getContext(), rounding)},
        biases(biases) {}

  /// Refuses if `op` has no integer form, or none that is close enough.
  LogicalResult convert(Operation *op);

  /// What is to replace `op` for the users that it still has, or null.
  Value getReplacement(Operation *op) const;

private:
  double getBiasError(Value value) const;
  const Table *getTable(Value value);
  FailureOr<Fixed> getFixed(Value value);
  FailureOr<Fixed> buildFixed(ImplicitLocOpBuilder &b, Value value);
  FailureOr<Fixed> buildOnStorage(ImplicitLocOpBuilder &b,
                                  StorageOpInterface op);
  FailureOr<Fixed> build(ImplicitLocOpBuilder &b, Operation *op);
  LogicalResult convertQuantize(ImplicitLocOpBuilder &b, QuantizeOp op);
  bool tabulate(ImplicitLocOpBuilder &b, Operation *op);

  Sweep &sweep;
  Coder coder;
  const RoundedBiases *biases;
  DenseMap<Value, std::unique_ptr<Table>> tables;
  DenseMap<Value, Fixed> fixed;
  DenseMap<Operation *, Value> replacements;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_CONVERTER_H
