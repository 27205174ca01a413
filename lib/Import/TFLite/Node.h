//===- Node.h - One operator, while it is imported ------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_TFLITE_NODE_H
#define QUANT_OPS_LIB_IMPORT_TFLITE_NODE_H

#include "Import/Common/Layers.h"
#include "Import/TFLite/FixedPoint.h"
#include "Import/TFLite/Model.h"

namespace mlir::quant_ops::tflite {

using importer::LayerBuilder;
using importer::Shape;
using importer::SlidingWindow;
using importer::Tensor;

/// Gives `variable` its value if it is a constant, and checks that it has one.
LogicalResult materialize(LayerBuilder &b, Variable &variable);

/// A tensor of codes, with their one scale and zero point.
struct Codes : Tensor, Parameter {
  unsigned getWidth() const { return type().getElementTypeBitWidth(); }
};

/// A function here that fails has reported why.
class Node {
public:
  Node(LayerBuilder &b, const Operator &op) : b(b), op(op) {}

  InFlightDiagnostic error() const {
    return emitError(b.getLoc()) << op.name << ": ";
  }
  bool has(size_t input) const {
    return input < op.inputs.size() && op.inputs[input];
  }
  Tensor input(size_t number) const { return op.inputs[number]->value; }
  const Variable &output() const { return *op.outputs[0]; }

  /// Returns the options if they are of this `kind`, and else their defaults.
  template <typename Table>
  const Table &getOptions(schema::Options kind) const {
    const void *table =
        op.table->options_type() == kind ? op.table->options() : nullptr;
    return *static_cast<const Table *>(table ? table : getEmptyTable());
  }

  LogicalResult checkRank(const Variable &variable, size_t rank) const;
  /// Reads the elements of an input that the model's inputs do not affect.
  FailureOr<Shape> getIntegers(size_t input) const;
  /// The same, for an input that must have `count` of them.
  FailureOr<Shape> getIntegers(size_t input, size_t count) const;
  /// Appends what an input gives for the two ends of each of `rank` axes.
  LogicalResult getPadding(size_t input, size_t rank, Shape &low,
                           Shape &high) const;
  /// Counts a negative axis from the end.
  FailureOr<int64_t> getAxis(int64_t axis, int64_t rank) const;
  FailureOr<Parameter> getParameter(const Variable &variable) const;
  /// Reads an input of 8 or 16 bits, which the output must have too.
  FailureOr<Codes> getCodes(size_t input);
  /// Narrows `range` to the codes that a fused activation leaves.
  LogicalResult activate(schema::Activation activation);
  FailureOr<SlidingWindow>
  getWindow(schema::Padding padding, ArrayRef<int64_t> sizes,
            ArrayRef<int64_t> kernel, ArrayRef<int64_t> strides,
            ArrayRef<int64_t> dilations = {1, 1}) const;

  /// The quantized tensor of these codes. Those of over 8 bits are symmetric if
  /// they can be.
  Value attach(Tensor codes, Parameter parameter);
  /// Builds the output from `source`, with TFLite's two roundings or with one.
  Tensor requantize(Value source, ArrayRef<Multiplier> multipliers,
                    Rounding rounding = Rounding::Double);
  /// Builds the output's code for `steps` from its zero point.
  Value toCode(Word steps) const;
  /// The same for a whole number of `steps` that is known.
  int64_t clampToRange(double steps) const;
  /// Applies `fn` to the elements of `inputs`, broadcast and widened to i32.
  Tensor map(ArrayRef<Tensor> inputs, function_ref<Value(ArrayRef<Word>)> fn);
  /// Pads with the output's zero point, if it has one.
  Tensor padWithZero(Tensor tensor, ArrayRef<int64_t> low,
                     ArrayRef<int64_t> high);
  /// Builds the output from its elements in another shape. They decide the
  /// size of its first open axis.
  Tensor reshapeToOutput(Tensor tensor);

  LayerBuilder &b;
  const Operator &op;
  /// The output's parameter and codes, which `getCodes` sets.
  Parameter target = {};
  CodeRange range;
  /// The outputs after the first.
  SmallVector<Tensor> moreOutputs;

private:
  static const void *getEmptyTable();
};

struct OpImporter {
  schema::OpCode code;
  /// The inputs that cannot be left out.
  size_t required;
  /// Returns the first output, or null after an error.
  Tensor (*import)(Node &n);
};

ArrayRef<OpImporter> getActivationImporters();
ArrayRef<OpImporter> getArithmeticImporters();
ArrayRef<OpImporter> getImageImporters();
ArrayRef<OpImporter> getMovementImporters();
ArrayRef<OpImporter> getProductImporters();
Tensor importSoftmax(Node &n);

/// The codes that an integer `element` has.
CodeRange getRange(importer::ElementType element);

} // namespace mlir::quant_ops::tflite

#endif // QUANT_OPS_LIB_IMPORT_TFLITE_NODE_H
