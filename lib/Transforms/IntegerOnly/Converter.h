//===- Converter.h - The integer form of each float op --------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_CONVERTER_H
#define QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_CONVERTER_H

#include "Transforms/IntegerOnly/FixedPoint.h"
#include "Transforms/IntegerOnly/Tables.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

namespace mlir::quant_ops {

/// Refuses parameters that integer arithmetic cannot work with.
LogicalResult checkParameters(Sweep &sweep, Value quantized);

/// Builds the integer form of each float op beside it, in order. Nothing is
/// replaced until all have one, so what is known of a value stays valid.
class Converter {
public:
  Converter(Sweep &sweep, Rounding rounding)
      : sweep(sweep),
        rounding(RoundingAttr::get(sweep.getContext(), rounding)) {}

  /// Refuses if `op` has no integer form.
  LogicalResult convert(Operation *op);

  /// Replaces the ops that were converted.
  void commit();

private:
  const Table *getTable(Value value);
  FailureOr<Fixed> getFixed(Value value);
  FailureOr<Fixed> buildFixed(ImplicitLocOpBuilder &b, Value value);
  FailureOr<Fixed> readQuantized(ImplicitLocOpBuilder &b, Value quantized);
  FailureOr<Fixed> buildOnStorage(ImplicitLocOpBuilder &b,
                                  StorageOpInterface op);
  FailureOr<Fixed> build(ImplicitLocOpBuilder &b, Operation *op);
  FailureOr<Value> makeQuantized(ImplicitLocOpBuilder &b, Fixed x);
  LogicalResult convertQuantize(ImplicitLocOpBuilder &b, QuantizeOp op);
  bool tabulate(ImplicitLocOpBuilder &b, Operation *op);

  Sweep &sweep;
  RoundingAttr rounding;
  DenseMap<Value, std::unique_ptr<Table>> tables;
  DenseMap<Value, Fixed> fixed;
  DenseMap<Operation *, Value> replacements;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_INTEGERONLY_CONVERTER_H
