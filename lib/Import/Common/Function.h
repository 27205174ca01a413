//===- Function.h - The function that a model becomes ---------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_FUNCTION_H
#define QUANT_OPS_LIB_IMPORT_COMMON_FUNCTION_H

#include "Import/Common/LayerBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops::importer {

/// For each kind of op that cannot be imported, the names of its nodes.
using UnsupportedOps = llvm::MapVector<StringRef, SmallVector<StringRef>>;
/// Lists them all in one message, or succeeds if there are none.
llvm::Error refuse(const UnsupportedOps &ops);

/// Loads the dialects that importers build, and makes a module with a function
/// `main` that has no body yet.
std::pair<OwningOpRef<ModuleOp>, func::FuncOp>
startModule(StringRef path, MLIRContext &context);

/// The ops of `block` after `last`, or all if that is null.
inline auto getOpsAfter(Block &block, Operation *last) {
  return llvm::make_range(last ? std::next(last->getIterator()) : block.begin(),
                          block.end());
}
/// Checks those. The verifiers know rules that the importers do not repeat.
LogicalResult verifyAfter(Block &block, Operation *last);

struct Port {
  StringRef name;
  Tensor tensor;
};
/// Returns `outputs`, names the function's ports, and erases what is not used.
void finishFunction(LayerBuilder &b, func::FuncOp function,
                    ArrayRef<Port> inputs, ArrayRef<Port> outputs);

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_FUNCTION_H
