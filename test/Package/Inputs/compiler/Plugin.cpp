//===- Plugin.cpp - Someone else's plugin ---------------------------------===//

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "quant-ops/Dialect/GranularityHandler.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

using namespace mlir;
using namespace mlir::quant_ops;

namespace {
/// Hands per-channel dequantization to an op of another dialect.
struct Handler : GranularityHandler {
  Value lowerDequantize(OpBuilder &builder, DequantizeOp op) const override {
    QuantizedParts parts = getParts(builder, op.getLoc(), op.getInput());
    return builder
        .create(op.getLoc(), builder.getStringAttr("vendor.dequantize"),
                {parts.storage, parts.scale}, op.getType())
        ->getResult(0);
  }
};

/// An op that only moves elements, and so can run on storage.
struct ShuffleOp : Op<ShuffleOp, OpTrait::OneOperand, OpTrait::OneResult,
                      StorageOpInterface::Trait> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ShuffleOp)
  using Op::Op;
  static StringRef getOperationName() { return "vendor.shuffle"; }
  static ArrayRef<StringRef> getAttributeNames() { return {}; }
};

struct VendorDialect : Dialect {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(VendorDialect)
  explicit VendorDialect(MLIRContext *context)
      : Dialect(getDialectNamespace(), context, TypeID::get<VendorDialect>()) {
    addOperations<ShuffleOp>();
    allowUnknownOperations();
  }
  static StringRef getDialectNamespace() { return "vendor"; }
};
} // namespace

static void extend(MLIRContext *context, QuantOpsDialect *dialect) {
  context->loadDialect<VendorDialect>();
  if (failed(dialect->registerHandler<PerChannelAttr>(
          std::make_shared<Handler>())))
    llvm::report_fatal_error("per_channel has a handler already");
}

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "Vendor", "1",
          [](DialectRegistry *registry) {
            registry->insert<VendorDialect>();
            registry->addExtension(extend);
          }};
}
