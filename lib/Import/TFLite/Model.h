//===- Model.h - A TFLite file whose indices are in range -----------------===//

#ifndef QUANT_OPS_LIB_IMPORT_TFLITE_MODEL_H
#define QUANT_OPS_LIB_IMPORT_TFLITE_MODEL_H

#include "Import/Common/Tensor.h"
#include "Import/TFLite/Schema_generated.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops::tflite {

/// The importer computes tables as large as a tensor, such as a pooling's
/// counts.
constexpr int64_t maxElements = 1 << 26;

/// One of the graph's tensors.
struct Variable {
  bool is(schema::ElementType other) const { return type == other; }
  /// The type as the file's format names it.
  std::string getTypeName() const;
  SmallVector<float> getScales() const;
  SmallVector<int64_t> getZeroPoints() const;

  std::string name;
  importer::Shape shape;
  /// The axes whose sizes the converter did not know, and wrote as 1.
  importer::Shape openAxes;
  schema::ElementType type;
  /// Its type is null unless it is one that is supported.
  importer::ElementType element;
  const schema::Quantization *quantization;
  /// The elements of a constant, which fill its shape.
  ArrayRef<char> bytes;
  /// Null until it is computed, or for a constant until it is used.
  importer::Tensor value;
};

struct Operator {
  schema::OpCode code;
  std::string name;
  /// An input that is left out is null.
  SmallVector<Variable *> inputs, outputs;
  const schema::Operator *table;
};

/// The first graph of a file, which it refers to.
struct Model {
  std::vector<Variable> variables;
  SmallVector<Variable *> inputs, outputs;
  std::vector<Operator> operators;
};

llvm::Expected<Model> readModel(StringRef content, MLIRContext &context);

} // namespace mlir::quant_ops::tflite

#endif // QUANT_OPS_LIB_IMPORT_TFLITE_MODEL_H
