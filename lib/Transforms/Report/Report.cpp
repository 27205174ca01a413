//===- Report.cpp - Describing the layers of a program --------------------===//

#include "Transforms/Report/Report.h"

#include "Analysis/Names.h"
#include "Lowering/KernelChoice.h"
#include "Transforms/Report/ConstantBytes.h"
#include "Transforms/Report/Contractions.h"
#include "Transforms/Report/Reasons.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using Products = Layer::Products;

/// The name that the front end gave `op`, or else its line.
static std::string getLayerName(Operation *op) {
  if (auto named = op->getLoc()->findInstanceOf<NameLoc>())
    return escapeControls(named.getName());
  if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>())
    return llvm::formatv("line {0}", place.getLine());
  return "-";
}

/// The type of `operand`, without its shape or any parameters.
static std::string getScheme(Value operand) {
  QuantizedTensorType type = getQuantizedType(operand);
  Type element = getElementTypeOrSelf(operand);
  if (auto upstream = dyn_cast<quant::QuantizedType>(element))
    return llvm::formatv("!quant<{0}>", upstream.getStorageType());
  if (!type)
    return escapeControls(llvm::formatv("{0}", element).str());
  std::string text = llvm::formatv("{0}", Type(type));
  StringRef scheme = StringRef(text).split('<').second.drop_back();
  for (int64_t dim = 0; dim < type.getRank(); ++dim)
    scheme = scheme.split('x').second;
  // A table comes last, and its entries would fill the line.
  if (DenseElementsAttr table = type.getTable())
    return llvm::formatv("{0}table of {1}", scheme.rsplit("table = ").first,
                         table.getElementType());
  return scheme.str();
}

static std::optional<double> multiplyAll(ArrayRef<int64_t> sizes) {
  if (ShapedType::isDynamicShape(sizes))
    return std::nullopt;
  return llvm::product_of(sizes, 1.0);
}

static std::optional<double> countMultiplyAdds(ProductOpInterface op) {
  // Each of these elements takes part in one product with each element of a
  // filter.
  bool isTransposed = isa<ConvTransposeOp>(op);
  SmallVector<int64_t> sizes(
      getShapeOf(isTransposed ? op.getLhs() : op->getResult(0)));
  if (isa<MatmulOp>(op))
    sizes.push_back(getShapeOf(op.getLhs()).back());
  else
    llvm::append_range(sizes, getShapeOf(op.getRhs()).drop_front());
  return multiplyAll(sizes);
}

/// Asks the lowerings what they multiply.
static void classify(Layer &layer, ProductOpInterface op) {
  Product product = Product::analyze(op);
  if (product.method == Product::Method::Float) {
    layer.products = Products::Float;
    // The pass that left an operand in float has said more.
    if (layer.reason.empty())
      layer.reason = product.reason;
    return;
  }
  KernelChoice choice(product);
  layer.products = choice.kind == KernelChoice::Kind::Float
                       ? Products::FloatOnCPU
                       : Products::Integer;
  layer.reason = choice.reason;
}

static void classify(Layer &layer, Operation *op,
                     const Contraction &contraction) {
  if (contraction.productType && contraction.productType.isIntOrIndex()) {
    layer.products = Products::Integer;
    layer.reason.clear();
    return;
  }
  if (!contraction.productType)
    layer.products = Products::Unknown;
  if (!layer.reason.empty())
    return;
  if (!isa<linalg::LinalgOp>(op))
    layer.reason = "it is left to the lowering of its own dialect";
  else if (readsQuantizedData(op))
    layer.reason = "it is not raised to a product of quant_ops";
  else
    layer.reason = "no operand is recognized as quantized";
}

void Report::addLayers(Operation *root, StringRef kernel) {
  DenseMap<Operation *, StringRef> reasons = takeReasons(root);
  ConstantBytes constants(root);
  DenseSet<Value> weights;
  auto add = [&](Operation *op, ArrayRef<Value> input,
                 ArrayRef<Value> weight) -> Layer & {
    Layer &layer = layers[op];
    layer.name = getLayerName(op);
    layer.kernel = kernel;
    layer.reason = reasons.lookup(op);
    layer.input = getScheme(input.front());
    layer.weight = getScheme(weight.front());
    // Some front ends put the constant on the left.
    if (!constants.lookup(weight.front()) && constants.lookup(input.front()))
      weight = input;
    if (constants.lookup(weight.front()))
      for (Value part : weight)
        layer.weightBytes += constants.lookup(part);
    layer.sharesWeight = !weights.insert(weight.front()).second;
    return layer;
  };
  root->walk([&](Operation *op) {
    if (auto product = dyn_cast<ProductOpInterface>(op)) {
      Layer &layer = add(op, product.getLhs(), product.getRhs());
      layer.kind = op->getName().stripDialect();
      layer.multiplyAdds = countMultiplyAdds(product);
      classify(layer, product);
    } else if (auto contraction = Contraction::match(op)) {
      Layer &layer = add(op, contraction->input, contraction->weight);
      layer.kind = op->getName().getStringRef();
      if (auto structured = dyn_cast<linalg::LinalgOp>(op))
        layer.multiplyAdds = multiplyAll(structured.getStaticLoopRanges());
      classify(layer, op, *contraction);
    }
  });
}

void Report::setKernel(ProductOpInterface op, StringRef kernel) {
  auto *found = layers.find(op);
  assert(found != layers.end() && "a product was built after the report");
  // Constants that were folded since may have narrowed the zero points.
  classify(found->second, op);
  found->second.kernel = kernel;
}
