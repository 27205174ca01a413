//===- GraphImporter.h - From a graph to a function -----------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_GRAPHIMPORTER_H
#define QUANT_OPS_LIB_IMPORT_ONNX_GRAPHIMPORTER_H

#include "Import/Onnx/Model.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::quant_ops::onnx {

/// Gives `function` its type and its body. The inputs of `model` are ranked,
/// and all its ops are supported.
LogicalResult importGraph(const Model &model, func::FuncOp function,
                          ImportOptions options);

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_GRAPHIMPORTER_H
