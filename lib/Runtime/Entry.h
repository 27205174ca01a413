//===- Entry.h - The function that a tool calls ---------------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_ENTRY_H
#define QUANT_OPS_LIB_RUNTIME_ENTRY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/Pass/Pass.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops {

/// One array that goes into the entry function or comes out of it.
struct Port {
  /// Empty unless the program gives one.
  std::string name;
  TensorType type;
  bool isUnsigned = false;

  /// The type as a user thinks of it, with `ui8` for unsigned codes.
  Type getDisplayType() const;
};

/// Such as "argument 0 'image'".
std::string describePort(StringRef role, size_t number, const Port &port);

/// Takes the names that flags give, empty where they give none. Returns for
/// each port the flag that names it, or else the next one without a name.
llvm::Expected<SmallVector<std::optional<size_t>>>
matchPorts(ArrayRef<StringRef> flagNames, ArrayRef<Port> ports, StringRef role);

struct Signature {
  std::string name;
  SmallVector<Port> inputs, results;
};

/// Makes the function `name` (by default `main`, or the only public one) the
/// module's entry, and removes what it does not use. Afterwards it takes and
/// returns only ranked tensors: a scalar becomes a tensor of rank 0, and a
/// quantized tensor its storage, scale and zero point.
llvm::Expected<Signature> prepareEntry(ModuleOp module, StringRef name);

func::FuncOp getEntry(ModuleOp module);

/// Asserts the constraints of quant_ops, and those of other ops on dynamic
/// sizes, unless the check would run for each element. An importer asserts the
/// latter in its model's own terms, and with a small part of the code.
void insertRuntimeChecks(ModuleOp module, bool isImported);

/// Asserts that the bytes of each dynamic buffer can be counted in an index.
void checkAllocationSizes(ModuleOp module);

/// Gives the entry's arguments static shapes and propagates them. Leaves the
/// module as it was if it is not valid for them, since its own checks then say
/// why, or else guard the part that is not.
void specialize(OwningOpRef<ModuleOp> &module,
                ArrayRef<ArrayRef<int64_t>> shapes);

/// The message of the first assertion that is known to fail in every run.
std::optional<std::string> findCertainFailure(ModuleOp module);

/// The name of the layer at `loc`, or else its file, line and column.
std::string describeLocation(Location loc);

/// The top-level ops of `function` that do not follow from constants alone.
SmallVector<Operation *> getVaryingOps(func::FuncOp function);

/// Warns of float arithmetic that will run, other than in a quantize or a
/// dequantize.
std::unique_ptr<Pass> createWarnOfFloatsPass();

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_ENTRY_H
