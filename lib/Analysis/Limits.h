//===- Limits.h - What the tools refuse to take on ------------------------===//

#ifndef QUANT_OPS_LIB_ANALYSIS_LIMITS_H
#define QUANT_OPS_LIB_ANALYSIS_LIMITS_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <cstdint>

namespace mlir {
class Operation;

namespace quant_ops::limits {

constexpr int64_t maxRank = 32;
/// How deep types, attributes and locations may nest, which aliases and
/// bytecode let them do without brackets.
constexpr int64_t maxAttributeNesting = 4096;
constexpr int64_t maxElements = int64_t(1) << 34;
/// The size of one file, one buffer or the workspace.
constexpr uint64_t maxBytes = uint64_t(1) << 34;
constexpr unsigned maxThreads = 1024;

/// Checks the rank and the element count. Dynamic sizes count as 1.
llvm::Error checkShape(ArrayRef<int64_t> shape);

/// The message for what is past `maxAttributeNesting`.
std::string describeDeepNesting();

/// Checks the shape of every value under `root`, and reports the first fault.
LogicalResult checkShapes(Operation *root);

/// Also checks that each resource fills its shape, and how deep types and
/// attributes nest.
LogicalResult checkProgram(Operation *root);

} // namespace quant_ops::limits
} // namespace mlir

#endif // QUANT_OPS_LIB_ANALYSIS_LIMITS_H
