//===- Model.h - An ONNX file, checked and decoded ------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_MODEL_H
#define QUANT_OPS_LIB_IMPORT_ONNX_MODEL_H

#include "Import/Common/Tensor.h"
#include "Import/Onnx/Import.h"
#include "llvm/ADT/StringMap.h"

#include <variant>

namespace mlir::quant_ops::onnx {

using importer::ElementType;
using importer::TensorLiteral;

/// The type for a `TensorProto.DataType`, unless it is not supported.
llvm::Expected<ElementType> readElementType(MLIRContext *context, int64_t code);

struct Graph;

/// `std::monostate` stands for the kinds that no supported op has.
using AttributeValue = std::variant<std::monostate, int64_t, float, std::string,
                                    SmallVector<int64_t>, SmallVector<float>,
                                    SmallVector<std::string>, TensorLiteral,
                                    std::shared_ptr<Graph>>;

struct NodeDescription {
  /// With its domain, unless that is the default: "com.microsoft.QGemm".
  std::string opType;
  /// Its own name, or else that of its first output.
  std::string name;
  /// An empty name stands for one that is left out.
  SmallVector<std::string> inputs, outputs;
  llvm::StringMap<AttributeValue> attributes;
};

struct Graph {
  std::vector<Input> inputs;
  llvm::StringMap<TensorLiteral> initializers;
  /// Each comes after those whose results it uses.
  std::vector<NodeDescription> nodes;
  std::vector<std::string> outputs;
};

struct Model {
  Graph graph;
  /// That of the default domain.
  int64_t opset = 0;
};

/// `path` says where external data is.
llvm::Expected<Model> readModel(StringRef content, StringRef path,
                                MLIRContext &context);

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_MODEL_H
