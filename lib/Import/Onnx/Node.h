//===- Node.h - A node as its importer sees it ----------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_NODE_H
#define QUANT_OPS_LIB_IMPORT_ONNX_NODE_H

#include "Eval/Interpreter.h"
#include "Import/Common/Layers.h"
#include "Import/Onnx/Model.h"
#include "llvm/ADT/StringSet.h"

namespace mlir::quant_ops::onnx {

using arith::CmpIPredicate;
using importer::LayerBuilder;
using importer::Shape;
using importer::Sizes;
using importer::SlidingWindow;
using importer::Tensor;

/// The most elements of a shape or parameter that the graph computes. Their
/// values come from interpreting the imported IR, so no op is written twice.
inline constexpr int64_t maxEvaluated = 1 << 14;

class Node;

/// One supported op.
struct OpImporter {
  StringRef opType;
  /// A letter for each input. The one after a `?` and all after `|` are
  /// optional, and `*` repeats the one before it.
  ///   T, N, F: any type, a number, a float; all of these must have one type
  ///   A, S: any type, a float; each of its own
  ///   B, I: bool; int32 or int64
  /// A small letter means the same, with a static shape.
  StringRef inputs;
  LogicalResult (*convert)(Node &);
};

ArrayRef<OpImporter> getActivationOps();
ArrayRef<OpImporter> getAttentionOps();
ArrayRef<OpImporter> getBlockQuantizedOps();
ArrayRef<OpImporter> getEinsumOps();
ArrayRef<OpImporter> getElementwiseOps();
ArrayRef<OpImporter> getFourierOps();
ArrayRef<OpImporter> getGroupQueryOps();
ArrayRef<OpImporter> getIndexingOps();
ArrayRef<OpImporter> getMovementOps();
ArrayRef<OpImporter> getNormalizationOps();
ArrayRef<OpImporter> getPoolingOps();
ArrayRef<OpImporter> getProductOps();
ArrayRef<OpImporter> getQuantizationOps();
ArrayRef<OpImporter> getQuantizedOps();
ArrayRef<OpImporter> getRecurrentOps();
ArrayRef<OpImporter> getReductionOps();
ArrayRef<OpImporter> getResizeOps();
ArrayRef<OpImporter> getRotaryOps();
ArrayRef<OpImporter> getSelectionOps();
ArrayRef<OpImporter> getShapeOps();

/// Returns null for an op that is not supported.
const OpImporter *findImporter(StringRef opType);

/// A node with its inputs. An attribute that its importer does not ask for is
/// an error, so none can be ignored by mistake.
class Node {
public:
  Node(const NodeDescription &description, int64_t opset, ImportOptions options,
       LayerBuilder &b, Interpreter &constants, Interpreter &shapes,
       DenseMap<Value, StringRef> &origins)
      : b(b), opset(opset), options(options), origins(origins),
        description(description), constants(constants), shapes(shapes) {}

  /// Checks the inputs against `op`, and runs it.
  LogicalResult importWith(const OpImporter &op);
  /// Checks that the attributes were all read, and were of the right kinds.
  LogicalResult checkAttributes();

  Tensor input(size_t i) const {
    return i < inputs.size() ? inputs[i] : Tensor();
  }
  StringRef getOpType() const { return description.opType; }
  /// Whether ONNX Runtime defines the op, which may differ from its namesake.
  bool isMicrosoft() const { return getOpType().starts_with("com.microsoft."); }
  size_t getNumOutputs() const { return description.outputs.size(); }
  /// Whether the model gives output `i` a name.
  bool hasOutput(size_t i) const {
    return i < getNumOutputs() && !description.outputs[i].empty();
  }
  /// Fails if `tensor` is null, as it is once a fault has been reported.
  LogicalResult addOutput(Tensor tensor) {
    return success(bool(outputs.emplace_back(tensor)));
  }

  template <typename T>
  std::optional<T> get(StringRef name) {
    auto entry = description.attributes.find(name);
    if (entry == description.attributes.end() ||
        !std::holds_alternative<T>(entry->second))
      return std::nullopt;
    used.insert(name);
    return std::get<T>(entry->second);
  }
  int64_t getInt(StringRef name, int64_t fallback) {
    return get<int64_t>(name).value_or(fallback);
  }
  float getFloat(StringRef name, float fallback) {
    return get<float>(name).value_or(fallback);
  }
  /// The attribute must be one of `choices`, of which the first is the default.
  std::optional<StringRef> getChoice(StringRef name,
                                     ArrayRef<StringRef> choices);
  /// The element type with the code in attribute `name`, else `fallback`.
  std::optional<ElementType> getElementType(StringRef name,
                                            ElementType fallback);
  /// Checks that an attribute without a default is there.
  LogicalResult require(StringRef name);
  /// For an attribute that does not change what inference computes.
  void ignore(StringRef name) { used.insert(name); }

  /// Makes a small tensor a constant if it follows from constants alone.
  Tensor fold(Tensor tensor, int64_t maxElements = 64);

  /// Whether the values of an input follow from constants and static sizes.
  bool isKnown(size_t i) { return shapes.evaluate(input(i)).has_value(); }

  // These report a fault and return nothing.

  /// The values of an input that holds sizes, which may be dynamic.
  std::optional<Sizes> getSizes(size_t input);
  std::optional<Sizes> getSizes(size_t input, StringRef attribute);
  /// The values of an input that must be known now, or else `fallback`.
  std::optional<Shape> getInts(size_t input, ArrayRef<int64_t> fallback = {});
  /// The same, where older opsets have an attribute for that input.
  std::optional<Shape> getInts(size_t input, StringRef attribute);
  std::optional<SmallVector<double>> getFloats(size_t input);
  /// Counts negative axes from the end, and refuses repeated ones.
  std::optional<Shape> normalizeAxes(ArrayRef<int64_t> axes, int64_t rank);
  std::optional<int64_t> getAxis(int64_t fallback, int64_t rank);
  /// Only a size that is known to be 1 is stretched. Others must be equal.
  std::optional<Sizes> broadcast(ArrayRef<Sizes> shapes, const Twine &rule);
  std::optional<Sizes> broadcast(ArrayRef<Tensor> tensors);

  // What these cannot decide now, they make the program check when it runs.
  // The sizes of later ops then rely on it.

  LogicalResult check(CmpIPredicate predicate, Index lhs, Index rhs,
                      const Twine &rule);
  LogicalResult checkEqual(ArrayRef<Index> lhs, ArrayRef<Index> rhs,
                           const Twine &rule);
  /// Checks that `tensor`, which messages call `name`, is null or has `shape`.
  LogicalResult checkSizes(Tensor tensor, StringRef name,
                           ArrayRef<Index> shape);
  LogicalResult checkShape(ArrayRef<Index> shape);
  /// Checks that `tensor` stretches to `shape`.
  LogicalResult checkFits(Tensor tensor, ArrayRef<Index> shape);

  LogicalResult checkStatic(ArrayRef<Index> sizes);
  /// Checks the size of a table that is to be computed now.
  LogicalResult checkTable(int64_t size);
  LogicalResult checkRank(Tensor tensor, int64_t least, int64_t most = INT_MAX);
  InFlightDiagnostic error();
  /// Makes the program stop unless `test` holds for each element of `tensor`.
  void assertAll(Tensor tensor, function_ref<Value(Value)> test,
                 const Twine &message);

  /// Such as "[batch, 3]".
  std::string describeShape(ArrayRef<Index> shape);
  std::string describeShape(Value shaped) {
    return describeShape(b.sizes(shaped));
  }
  std::string describeSize(Index size) { return b.solver.describe(size); }
  /// Adds to `text` the model's input that `tensor` comes from, if it is one.
  std::string describeOrigin(Tensor tensor, StringRef text) const;

  LayerBuilder &b;
  int64_t opset;
  ImportOptions options;
  SmallVector<Tensor> inputs, outputs;
  /// The model's input that a value comes from, or an empty name if there are
  /// several. Constants have no entry.
  DenseMap<Value, StringRef> &origins;

private:
  LogicalResult checkInput(size_t number, char kind, Tensor &first);
  std::optional<HostTensor> evaluate(size_t input);
  /// Returns whether the two can broadcast, and sets `lhs` to the result.
  bool stretch(Index &lhs, Index rhs, const Twine &rule);

  const NodeDescription &description;
  /// `shapes` also knows the values that the caller gave for the inputs.
  Interpreter &constants, &shapes;
  llvm::StringSet<> used;
};

/// Such as "[2, 3]".
std::string describe(ArrayRef<int64_t> values);

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_NODE_H
