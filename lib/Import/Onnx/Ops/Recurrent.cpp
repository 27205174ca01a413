//===- Recurrent.cpp - LSTM and GRU ---------------------------------------===//

#include "Import/Common/Recurrent.h"

#include "Analysis/Names.h"
#include "Import/Onnx/Ops/Operands.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

namespace {
class RecurrentImporter {
public:
  RecurrentImporter(Node &n, bool isLSTM)
      : n(n), b(n.b), isLSTM(isLSTM), isQuantized(n.isMicrosoft()),
        gates(isLSTM ? 4 : 3) {}
  LogicalResult run();

private:
  enum Input : uint8_t {
    Data,
    Weights,
    RecurrentWeights,
    Biases,
    Lengths,
    InitialHidden,
    InitialCell,
    Peepholes,
    /// A scale and a zero point for each of the two weights.
    Parameters
  };

  LogicalResult readActivations();
  LogicalResult checkInputs();
  /// What `input` has for one direction, or null if it is left out.
  Tensor select(size_t input, int64_t direction);
  /// Returns null after reporting a fault.
  Value getWeight(Input input, int64_t direction);
  Tensor multiply(Tensor x, Value weight, Tensor bias);
  std::optional<Recurrence::Result> buildDirection(int64_t direction,
                                                   bool isReversed);

  Node &n;
  LayerBuilder &b;
  bool isLSTM, isQuantized;
  int64_t gates, directions = 1;
  Index batch, hidden;
  SmallVector<Recurrence::Activation> activations;
};
} // namespace

LogicalResult RecurrentImporter::readActivations() {
  SmallVector<std::string> defaults;
  for (int64_t i = 0; i < directions; ++i) {
    defaults.push_back("Sigmoid");
    defaults.append(isLSTM ? 2 : 1, "Tanh");
  }
  auto names =
      n.get<SmallVector<std::string>>("activations").value_or(defaults);
  if (names.size() != defaults.size())
    return n.error() << "needs " << defaults.size() << " activations, not "
                     << names.size();
  // The supported functions take no parameters.
  n.ignore("activation_alpha");
  n.ignore("activation_beta");
  for (StringRef name : names) {
    activations.push_back(
        llvm::StringSwitch<Real (*)(Real)>(name)
            .CaseLower("sigmoid", [](Real x) { return x.sigmoid(); })
            .CaseLower("tanh", [](Real x) { return x.apply<math::TanhOp>(); })
            .CaseLower("relu",
                       [](Real x) { return x.orIfNegative(x.constant(0)); })
            .Default(nullptr));
    if (!activations.back())
      return n.error() << "activation '" << escapeControls(name)
                       << "' is not supported; these are: Sigmoid, Tanh, Relu";
  }
  return success();
}

LogicalResult RecurrentImporter::checkInputs() {
  Sizes input = b.sizes(n.input(Data));
  batch = input[1];
  hidden = b.size(n.input(RecurrentWeights), isQuantized ? 1 : 2);
  if (int64_t given = n.getInt("hidden_size", 0);
      given != 0 && !hidden.is(given))
    return n.error() << "hidden_size (" << given << ") must be that of R, "
                     << n.describeShape(n.input(RecurrentWeights));
  // Quantized weights are stored transposed.
  auto getWeightShape = [&](Index depth) {
    return isQuantized ? Sizes{directions, depth, hidden * gates}
                       : Sizes{directions, hidden * gates, depth};
  };
  Sizes state{directions, batch, hidden};
  std::pair<StringRef, Sizes> expected[] = {
      {"W", getWeightShape(input[2])},
      {"R", getWeightShape(hidden)},
      {"B", {directions, hidden * gates * 2}},
      {"sequence_lens", {batch}},
      {"initial_h", state},
      {"initial_c", state},
      {"P", {directions, hidden * 3}}};
  for (auto [i, rule] : llvm::enumerate(expected))
    if (failed(n.checkSizes(n.input(Weights + i), rule.first, rule.second)))
      return failure();
  if (Tensor lengths = n.input(Lengths))
    n.assertAll(
        lengths,
        [&](Value length) {
          return b.compare(CmpIPredicate::ule, b.toIndex(length), input[0]);
        },
        n.getOpType() + ": " + n.describeOrigin(lengths, "sequence_lens") +
            " must be from 0 to the number of steps");
  for (size_t i = Parameters; isQuantized && i < Parameters + 4; ++i)
    if (failed(n.checkRank(n.input(i), 1, 2)) ||
        failed(n.check(CmpIPredicate::eq, b.size(n.input(i), 0), directions,
                       "input " + Twine(i) +
                           " must have an entry for each direction")))
      return failure();
  return success();
}

Tensor RecurrentImporter::select(size_t input, int64_t direction) {
  Tensor all = n.input(input);
  if (!all)
    return {};
  Sizes shape = b.sizes(all);
  return n.fold(
      b.reshape(b.slice(all, 0, direction, 1), ArrayRef(shape).drop_front()),
      input >= Parameters ? maxEvaluated : 0);
}

Value RecurrentImporter::getWeight(Input input, int64_t direction) {
  Tensor weight = select(input, direction);
  if (!isQuantized)
    return weight;
  size_t first = Parameters + (input == Weights ? 0 : 2);
  Tensor scale = select(first, direction);
  return attach(n, weight, {scale, select(first + 1, direction), /*axis=*/1});
}

Tensor RecurrentImporter::multiply(Tensor x, Value weight, Tensor bias) {
  return importMatmul(n, isQuantized ? quantizeDynamically(b, x) : x, weight,
                      bias, x.scalarType(), /*transposeRhs=*/!isQuantized);
}

std::optional<Recurrence::Result>
RecurrentImporter::buildDirection(int64_t direction, bool isReversed) {
  Value weight = getWeight(Weights, direction);
  Value recurrent = weight ? getWeight(RecurrentWeights, direction) : Value();
  if (!recurrent)
    return std::nullopt;
  bool resetsLate = !isLSTM && n.getInt("linear_before_reset", 0);
  // The two biases add up, but for the one that the reset gate multiplies.
  Tensor bias = select(Biases, direction), lateBias;
  if (bias) {
    Index width = hidden * gates, late = resetsLate ? hidden : 0;
    lateBias = b.slice(bias, 0, width * 2 - late, late);
    Tensor second = b.pad(b.slice(bias, 0, width, width - late), {0}, late,
                          createZero(b, bias.scalarType()));
    bias = b.map<arith::AddFOp>({b.slice(bias, 0, 0, width), second});
  }

  Recurrence layer;
  if (!(layer.projected = multiply(b.refine(n.input(Data)), weight, bias)))
    return std::nullopt;
  for (int input = InitialHidden; input <= InitialHidden + isLSTM; ++input) {
    Tensor given = select(input, direction);
    layer.initial.push_back(
        given ? given
              : b.fill({batch, hidden},
                       createZero(b, layer.projected.scalarType())));
  }
  layer.lengths = n.input(Lengths);
  layer.isReversed = isReversed;
  layer.clip = n.getFloat("clip", INFINITY);
  size_t count = activations.size() / directions;
  layer.activations.assign(
      ArrayRef(activations).slice(direction * count, count));
  // Slicing the weights before the loop lets them become constants.
  Value front = recurrent, back;
  if (!isLSTM && !resetsLate) {
    front = b.slice(recurrent, 0, 0, hidden * 2);
    back = b.slice(recurrent, 0, hidden * 2, hidden);
  }
  layer.multiply = [&](Tensor state, bool isCandidate) {
    return multiply(state, isCandidate ? back : front, {});
  };
  if (!isLSTM)
    return layer.buildGRU(b, resetsLate, lateBias);
  return layer.buildLSTM(b, select(Peepholes, direction),
                         n.getInt("input_forget", 0));
}

LogicalResult RecurrentImporter::run() {
  std::optional<StringRef> direction =
      n.getChoice("direction", {"forward", "reverse", "bidirectional"});
  if (!direction)
    return failure();
  directions = direction == "bidirectional" ? 2 : 1;
  if (float clip = n.getFloat("clip", INFINITY); !(clip > 0))
    return n.error() << "clip must be positive, not " << clip;
  bool isBatchFirst = n.getInt("layout", 0);
  for (size_t input : {Data, RecurrentWeights, InitialHidden, InitialCell}) {
    if (!n.input(input))
      continue;
    if (failed(n.checkRank(n.input(input), 3, 3)))
      return failure();
    if (isBatchFirst && input != RecurrentWeights)
      n.inputs[input] = b.transpose(n.input(input), {1, 0, 2});
  }
  if (failed(readActivations()) || failed(checkInputs()))
    return failure();

  SmallVector<SmallVector<Tensor>> outputs(isLSTM ? 3 : 2);
  for (int64_t i : llvm::seq(directions)) {
    std::optional<Recurrence::Result> result =
        buildDirection(i, direction == "reverse" || i == 1);
    if (!result)
      return failure();
    outputs[0].push_back(
        b.reshape(result->all, {b.size(result->all, 0), 1, batch, hidden}));
    for (auto [parts, state] :
         llvm::zip_equal(llvm::drop_begin(outputs), result->last))
      parts.push_back(b.reshape(state, {1, batch, hidden}));
  }
  for (auto [i, parts] : llvm::enumerate(outputs)) {
    Tensor output = b.concat(parts, i == 0 ? 1 : 0);
    if (isBatchFirst)
      output = b.transpose(output, i == 0 ? Shape{2, 0, 1, 3} : Shape{1, 0, 2});
    n.outputs.push_back(output);
  }
  return success();
}

template <bool isLSTM>
static LogicalResult recurrent(Node &n) {
  return RecurrentImporter(n, isLSTM).run();
}

ArrayRef<OpImporter> onnx::getRecurrentOps() {
  static const OpImporter ops[] = {{"GRU", "Fff|fIF", recurrent<false>},
                                   {"LSTM", "Fff|fIFFf", recurrent<true>},
                                   {"com.microsoft.DynamicQuantizeLSTM",
                                    "Faa?f?I?F?F?ffafa", recurrent<true>}};
  return ops;
}
