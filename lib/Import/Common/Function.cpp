//===- Function.cpp - The function that a model becomes -------------------===//

#include "Import/Common/Function.h"

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Verifier.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

/// Exporters name a node by its whole path, whose end says the most.
static std::string abbreviate(StringRef name) {
  constexpr size_t maxLength = 48;
  if (name.size() <= maxLength)
    return escapeControls(name);
  auto continuesCharacter = [](char byte) { return (byte & 0xC0) == 0x80; };
  return "..." + escapeControls(
                     name.take_back(maxLength).drop_while(continuesCharacter));
}

llvm::Error importer::refuse(const UnsupportedOps &ops) {
  if (ops.empty())
    return llvm::Error::success();
  std::string list;
  for (const auto &[kind, names] : ops)
    list +=
        llvm::formatv("\n  {0}: {1} {2} '{3}'", abbreviate(kind), names.size(),
                      names.size() == 1 ? "node," : "nodes, the first",
                      abbreviate(names.front()));
  return llvm::createStringError("these ops are not supported:" + list);
}

std::pair<OwningOpRef<ModuleOp>, func::FuncOp>
importer::startModule(StringRef path, MLIRContext &context) {
  context
      .loadDialect<arith::ArithDialect, cf::ControlFlowDialect,
                   func::FuncDialect, linalg::LinalgDialect, math::MathDialect,
                   QuantOpsDialect, scf::SCFDialect, tensor::TensorDialect>();
  Location loc =
      NameLoc::get(StringAttr::get(&context, llvm::sys::path::filename(path)));
  auto module = ModuleOp::create(loc);
  OpBuilder b(module.getBodyRegion());
  return {module,
          func::FuncOp::create(b, loc, "main", b.getFunctionType({}, {}))};
}

LogicalResult importer::verifyAfter(Block &block, Operation *last) {
  return success(llvm::all_of(getOpsAfter(block, last), [](Operation &op) {
    return succeeded(limits::checkProgram(&op)) && succeeded(verify(&op));
  }));
}

void importer::finishFunction(LayerBuilder &b, func::FuncOp function,
                              ArrayRef<Port> inputs, ArrayRef<Port> outputs) {
  auto describe = [&](const Port &port) {
    NamedAttrList attributes;
    attributes.set("quant_ops.name", b.getStringAttr(port.name));
    if (port.tensor.isUnsigned && !port.tensor.scalarType().isInteger(1))
      attributes.set("quant_ops.unsigned", b.getUnitAttr());
    return attributes.getDictionary(b.getContext());
  };
  auto terminator = func::ReturnOp::create(
      b, llvm::map_to_vector(
             outputs, [](const Port &port) -> Value { return port.tensor; }));
  function.setType(b.getFunctionType(function.front().getArgumentTypes(),
                                     terminator.getOperandTypes()));
  function.setAllArgAttrs(llvm::map_to_vector(inputs, describe));
  function.setAllResultAttrs(llvm::map_to_vector(outputs, describe));

  // The bodies of generics stay as they were built.
  function->walk<WalkOrder::PostOrder, ReverseIterator>([](Operation *op) {
    if (!isa<linalg::LinalgOp>(op->getParentOp()) && isOpTriviallyDead(op))
      op->erase();
  });
}
