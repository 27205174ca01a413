//===- Example.cpp - A plugin with granularities and a handler ------------===//

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "quant-ops/Dialect/GranularityHandler.h"
#include "llvm/ADT/TypeSwitch.h"

#include "ExampleDialect.h.inc"
#define GET_ATTRDEF_CLASSES
#include "ExampleAttrs.h.inc"

#include "ExampleDialect.cpp.inc"
#define GET_ATTRDEF_CLASSES
#include "ExampleAttrs.cpp.inc"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace example;

void ExampleDialect::initialize() {
  addAttributes<InterleavedAttr, CodebookAttr>();
}

LogicalResult
InterleavedAttr::verifyShape(function_ref<InFlightDiagnostic()> emitError,
                             ArrayRef<int64_t> shape) const {
  if (shape.empty() || getPeriod() < 1)
    return emitError() << "the rank (" << shape.size() << ") and the period ("
                       << getPeriod() << ") must be positive";
  return success();
}

AffineMap InterleavedAttr::getShapeMap(unsigned rank) const {
  return AffineMap::get(rank, 0,
                        getAffineConstantExpr(getPeriod(), getContext()));
}

AffineMap InterleavedAttr::getIndexMap(unsigned rank) const {
  return AffineMap::get(rank, 0,
                        getAffineDimExpr(rank - 1, getContext()) % getPeriod());
}

AffineMap CodebookAttr::getShapeMap(unsigned rank) const {
  return AffineMap::get(rank, 0,
                        getAffineConstantExpr(getCount(), getContext()));
}

/// Calls the module's function `name`. Returns null if there is none with these
/// operands.
static Operation *callRuntime(OpBuilder &builder, Operation *op, StringRef name,
                              ValueRange operands) {
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
      op, builder.getStringAttr(name));
  if (!callee || !llvm::equal(callee.getArgumentTypes(), operands.getTypes()))
    return nullptr;
  return func::CallOp::create(builder, op->getLoc(), callee, operands);
}

namespace {
/// Lowers symmetric 16-bit tensors to calls, and declines all others.
struct RuntimeCalls : GranularityHandler {
  static bool accepts(QuantizedTensorType type) {
    return type.isSymmetric() && type.getStorageType().isSignlessInteger(16);
  }

  Value lowerQuantize(OpBuilder &builder, QuantizeOp op) const override {
    if (!accepts(op.getType()) || op.getQmin() || op.getQmax())
      return {};
    Operation *call =
        callRuntime(builder, op, "runtime_quantize", op.getOperands());
    return call ? makeQuantized(builder, op.getLoc(), op.getType(),
                                {call->getResult(0), op.getScale(), {}})
                : Value();
  }

  Value lowerQuantizeDynamic(OpBuilder &builder,
                             QuantizeDynamicOp op) const override {
    if (!accepts(op.getType()) || op.getQmin() || op.getQmax())
      return {};
    Operation *call =
        callRuntime(builder, op, "runtime_quantize_dynamic", op.getInput());
    return call ? makeQuantized(builder, op.getLoc(), op.getType(),
                                {call->getResult(0), call->getResult(1), {}})
                : Value();
  }

  Value lowerDequantize(OpBuilder &builder, DequantizeOp op) const override {
    if (!accepts(op.getInput().getType()))
      return {};
    QuantizedParts parts = getParts(builder, op.getLoc(), op.getInput());
    Operation *call = callRuntime(builder, op, "runtime_dequantize",
                                  {parts.storage, parts.scale});
    return call ? call->getResult(0) : Value();
  }
};
} // namespace

static void registerExample(DialectRegistry *registry) {
  registry->insert<ExampleDialect>();
  registry->addExtension(+[](MLIRContext *context, QuantOpsDialect *dialect) {
    context->loadDialect<func::FuncDialect>();
    auto handler = std::make_shared<RuntimeCalls>();
    // A failure is reported to the context.
    (void)dialect->registerHandler<CodebookAttr>(handler);
    (void)dialect->registerHandler<PerChannelAttr>(handler);
  });
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Example", "1", registerExample};
}
