//===- WarnOfFloats.h - What --integer-only leaves in floats --------------===//

#ifndef QUANT_OPS_LIB_EXECUTION_WARNOFFLOATS_H
#define QUANT_OPS_LIB_EXECUTION_WARNOFFLOATS_H

#include "mlir/Pass/Pass.h"

namespace mlir::quant_ops {

/// Warns of float arithmetic that will run, other than in a quantize or a
/// dequantize.
std::unique_ptr<Pass> createWarnOfFloatsPass();

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_EXECUTION_WARNOFFLOATS_H
