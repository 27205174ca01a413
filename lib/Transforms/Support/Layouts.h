//===- Layouts.h - Parameters that follow their data ----------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_SUPPORT_LAYOUTS_H
#define QUANT_OPS_LIB_TRANSFORMS_SUPPORT_LAYOUTS_H

#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

namespace mlir::quant_ops {

/// Where the parameters of an input of an op are in its result.
struct ParameterLayout {
  GranularityAttrInterface granularity;
  /// Rearranges a tensor of scales or zero points. Empty if they stay as is.
  std::function<Value(ImplicitLocOpBuilder &, Value)> rearrange = {};
};

/// Follows the parameters of `input`, quantized as `type`, through `op`.
/// Returns nothing if no granularity describes the result.
std::optional<ParameterLayout> followParameters(Operation *op,
                                                const StorageInput &input,
                                                QuantizedTensorType type);

/// The granularity at which `input` uses the parameters that the op's result
/// has as `type`, unchanged; or null.
GranularityAttrInterface getInputGranularity(const StorageInput &input,
                                             QuantizedTensorType type);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_SUPPORT_LAYOUTS_H
