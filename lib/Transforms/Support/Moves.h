//===- Moves.h - Moving quantize and dequantize ---------------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_SUPPORT_MOVES_H
#define QUANT_OPS_LIB_TRANSFORMS_SUPPORT_MOVES_H

#include "Transforms/Support/Parameters.h"
#include "Transforms/Support/Sweep.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

namespace mlir::quant_ops {

/// The inputs of `op` if it could run on storage and has a float result.
SmallVector<StorageInput> getStorageInputs(Operation *op);

/// The ops that only move the elements of one dequantized tensor on its way to
/// `value`, last first. Fails if that is not where `value` comes from.
FailureOr<SmallVector<StorageOpInterface>> traceMoves(Value value);

/// Runs `op` on the storage of its dequantized inputs, and dequantizes after
/// it. This changes no value.
LogicalResult sinkDequantize(Sweep &sweep, StorageOpInterface op);

/// Quantizes the inputs of `op` as its users do its result, and runs it on
/// their storage. This changes no code.
LogicalResult hoistQuantize(Sweep &sweep, StorageOpInterface op,
                            const Origins &origins);

/// Turns the clamps before `op` into its range. This changes no code.
LogicalResult foldClamp(Sweep &sweep, QuantizeOp op, const Origins &origins);

/// Turns `op`, if its input is dequantized, into a `requantize` or nothing.
LogicalResult foldToRequantize(Sweep &sweep, QuantizeOp op);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_SUPPORT_MOVES_H
