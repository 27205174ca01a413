//===- TensorReader.h - The data of an ONNX tensor ------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_TENSORREADER_H
#define QUANT_OPS_LIB_IMPORT_ONNX_TENSORREADER_H

#include "Import/Onnx/Model.h"

namespace onnx {
class TensorProto;
} // namespace onnx

namespace mlir::quant_ops::onnx {

class TensorReader {
public:
  TensorReader(MLIRContext &context, StringRef modelPath)
      : context(context), modelPath(modelPath) {}

  /// Frees the data in `tensor`, so that the weights are never held twice.
  llvm::Expected<TensorLiteral> read(::onnx::TensorProto &tensor);

private:
  llvm::Expected<TensorLiteral> decode(::onnx::TensorProto &tensor);
  TypedAttr makeAttribute(RankedTensorType type, StringRef bytes);

  MLIRContext &context;
  StringRef modelPath;
  unsigned numResources = 0;
};

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_TENSORREADER_H
