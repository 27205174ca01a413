//===- Context.h - A context that outlasts one input ----------------------===//

#ifndef TEST_FUZZ_CONTEXT_H
#define TEST_FUZZ_CONTEXT_H

#include "mlir/IR/MLIRContext.h"

#include <optional>

/// Loading dialects takes longer than most inputs do, but a context never frees
/// its types and attributes. So each one serves a limited number of inputs.
inline mlir::MLIRContext &
getFuzzingContext(const mlir::DialectRegistry &registry) {
  static std::optional<mlir::MLIRContext> context;
  static unsigned uses = 0;
  if (uses++ % 500 == 0)
    context.emplace(registry, mlir::MLIRContext::Threading::DISABLED);
  return *context;
}

#endif // TEST_FUZZ_CONTEXT_H
