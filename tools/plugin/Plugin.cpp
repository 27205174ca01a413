//===- Plugin.cpp - The dialect and passes for a stock mlir-opt -----------===//

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"
#include "quant-ops/Pipelines/Pipelines.h"

using namespace mlir;

/// The library may be loaded as either kind of plugin, or as both.
static void registerPassesOnce() {
  static llvm::once_flag once;
  llvm::call_once(once, quant_ops::registerPassesAndPipelines);
}

extern "C" LLVM_ATTRIBUTE_WEAK DialectPluginLibraryInfo
mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "QuantOps", QUANT_OPS_VERSION,
          [](DialectRegistry *registry) {
            quant_ops::registerDialects(*registry);
            registerPassesOnce();
          }};
}

extern "C" LLVM_ATTRIBUTE_WEAK PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "QuantOps", QUANT_OPS_VERSION,
          registerPassesOnce};
}
