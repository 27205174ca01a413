//===- CheckLayers.cpp - Compares the back ends by layer ------------------===//

#include "Driver/CheckLayers.h"

#include "Analysis/Elements.h"
#include "Analysis/Names.h"
#include "Dialect/Shapes.h"
#include "Pipelines/CPUPipeline.h"
#include "mlir/Pass/PassManager.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Transforms/Passes.h"
#include "llvm/Support/Format.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;

/// A layer ends where values are rounded to codes, or where floats that are not
/// just dequantized go into a product.
static bool endsLayer(Operation &op) {
  if (isa<QuantizeOp, QuantizeDynamicOp, RequantizeOp>(op))
    return true;
  return op.getNumResults() == 1 && !isa<DequantizeOp>(op) &&
         isFloatTensor(op.getResult(0)) &&
         llvm::any_of(op.getUsers(), llvm::IsaPred<ProductOpInterface>);
}

static SmallVector<Value> findLayerResults(func::FuncOp entry) {
  // What follows from constants alone is a weight, and must stay one.
  SmallVector<Value> results;
  for (Operation *op : getVaryingOps(entry))
    if (op->getBlock() == &entry.front() && endsLayer(*op))
      results.push_back(op->getResult(0));
  return results;
}

namespace {
struct Layer {
  std::string name;
  Port port;
};
} // namespace

/// Makes the entry return each layer's result before its own. With `isolate`,
/// the users of such a result take a new argument instead.
static SmallVector<Layer> exposeLayers(func::FuncOp entry, bool isolate) {
  Operation *terminator = entry.front().getTerminator();
  SmallVector<Value> returned;
  SmallVector<Layer> layers;
  auto expose = [&](Value value, bool isUnsigned) {
    returned.push_back(value);
    layers.push_back({describeLocation(value.getLoc()),
                      {"", cast<TensorType>(value.getType()), isUnsigned}});
  };
  OpBuilder b(entry);
  for (Value result : findLayerResults(entry)) {
    auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
    b.setInsertionPointAfterValue(result);
    auto type = dyn_cast<QuantizedTensorType>(result.getType());
    QuantizedParts parts = type ? getParts(b, result.getLoc(), result)
                                : QuantizedParts{result, {}, {}};
    expose(parts.storage, type && type.isUnsigned());
    if (!isolate)
      continue;
    parts.storage =
        entry.front().addArgument(parts.storage.getType(), result.getLoc());
    Value given =
        type ? makeQuantized(b, result.getLoc(), type, parts) : parts.storage;
    for (OpOperand *use : uses)
      use->set(given);
  }
  for (Value result : terminator->getOperands())
    expose(result, false);
  terminator->setOperands(returned);
  entry.setType(b.getFunctionType(entry.front().getArgumentTypes(),
                                  terminator->getOperandTypes()));
  return layers;
}

namespace {
struct LayerDifference {
  LayerDifference(const Array &got, const Array &want, Type type) {
    bool isReal = isa<FloatType>(type) && type.getIntOrFloatBitWidth() > 8;
    double magnitude = 0;
    for (int64_t i : llvm::seq(want.getNumElements())) {
      double a = got.getValue(i, type), b = want.getValue(i, type);
      if (std::isfinite(b))
        magnitude = std::max(magnitude, std::abs(b));
      if (a == b || (std::isnan(a) && std::isnan(b)))
        continue;
      ++count;
      double distance = isa<FloatType>(type) && !isReal
                            ? countSteps(got, want, i)
                            : std::abs(a - b);
      largest = std::isnan(distance) ? INFINITY : std::max(largest, distance);
    }
    // Floats may be summed in any order, and a code may then meet a tie.
    allowed =
        !isReal ? 1
                : magnitude * (type.getIntOrFloatBitWidth() > 16 ? 1e-4 : 1e-2);
  }

  /// The codes of a small float are in order of magnitude.
  static double countSteps(const Array &got, const Array &want, int64_t i) {
    return std::abs(got.getBytes()[i] - want.getBytes()[i]);
  }

  int64_t count = 0;
  double largest = 0, allowed = 0;
};
} // namespace

static Error report(ArrayRef<Layer> layers, ArrayRef<Array> got,
                    ArrayRef<Array> want, raw_ostream &os) {
  size_t different = 0, wrong = 0;
  for (auto [layer, mine, reference] : llvm::zip_equal(layers, got, want)) {
    if (mine.getShape() != reference.getShape())
      return createStringError("the back ends give " + layer.name +
                               " different shapes");
    LayerDifference difference(mine, reference,
                               layer.port.type.getElementType());
    if (difference.count == 0)
      continue;
    bool isWrong = difference.largest > difference.allowed;
    ++different;
    wrong += isWrong;
    os << escapeControls(layer.name)
       << llvm::format(
              ": %" PRId64 " of %" PRId64 " elements differ, by at most %.3g",
              difference.count, mine.getNumElements(), difference.largest)
       << (isWrong ? ": more than rounding explains\n" : "\n");
  }
  os << layers.size() << " layers checked, " << different << " differ, "
     << wrong << " by more than rounding\n";
  os.flush();
  return wrong ? createStringError("the back ends disagree") : Error::success();
}

/// The tuned back end does not round dequantized operands to f16 or bf16, so
/// the reference must not either. Other programs reach the reference unfused.
static LogicalResult allowExcessPrecision(ModuleOp module) {
  if (!containsOp(module, [](Operation *op) {
        return isa<DequantizeOp>(op) &&
               !getElementTypeOrSelf(op->getResult(0)).isF32();
      }))
    return success();
  PassManager pm(module.getContext());
  pm.addPass(createFuseQDQPass({/*excessPrecision=*/true}));
  return pm.run(module);
}

Error quant_ops::checkLayers(ModuleOp module, ArrayRef<const Array *> inputs,
                             CompileOptions options,
                             ArrayRef<std::string> libraries, raw_ostream &os) {
  // The tuned back end raises, so the layers are those of the raised program.
  PassManager pm(module.getContext());
  buildCPURaisingPipeline(pm, /*raise=*/true);
  if (failed(pm.run(module)) || failed(allowExcessPrecision(module)))
    return createStringError("");

  options.profile = false;
  SmallVector<Layer> layers;
  SmallVector<const Array *> arguments(inputs);
  auto run = [&](Backend backend) -> Expected<std::vector<Array>> {
    OwningOpRef<ModuleOp> copy = module.clone();
    func::FuncOp entry = getEntry(*copy);
    layers = exposeLayers(entry, /*isolate=*/backend == Backend::CPU);
    arguments.truncate(entry.getNumArguments());
    options.backend = backend;
    Expected<Image> image = Image::compile(*copy, options);
    if (!image)
      return image.takeError();
    Signature signature;
    for (const Layer &layer : layers)
      signature.results.push_back(layer.port);
    auto executable = Executable::load(std::move(*image), std::move(signature),
                                       options, libraries);
    if (!executable)
      return executable.takeError();
    std::vector<std::optional<Array>> results(layers.size());
    if (Error error = (*executable)->run(arguments, results))
      return error;
    std::vector<Array> arrays;
    for (std::optional<Array> &result : results)
      arrays.push_back(std::move(*result));
    return arrays;
  };

  Expected<std::vector<Array>> want = run(Backend::Loops);
  if (!want)
    return want.takeError();
  for (auto [array, layer] : llvm::zip_equal(*want, layers)) {
    if (Error error = array.bindTo(layer.port.type, layer.port.isUnsigned))
      return error;
    arguments.push_back(&array);
  }
  Expected<std::vector<Array>> got = run(Backend::CPU);
  if (!got)
    return got.takeError();
  for (auto [array, layer] : llvm::zip_equal(*want, layers))
    array.extendFrom(layer.port.type.getElementType());
  return report(layers, *got, *want, os);
}
