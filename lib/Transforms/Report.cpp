//===- Report.cpp - A table of the layers ---------------------------------===//

#include "Analysis/Names.h"
#include "Lowering/Products.h"
#include "Transforms/Rewrites.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "quant-ops/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Unicode.h"

#include <mutex>

namespace mlir::quant_ops {
#define GEN_PASS_DEF_REPORTPASS
#include "quant-ops/Transforms/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

using Row = std::array<std::string, 7>;

/// The name that the front end gave `op`, or else its line.
static std::string getLayerName(Operation *op) {
  if (auto named = op->getLoc()->findInstanceOf<NameLoc>())
    return escapeControls(named.getName());
  if (auto place = op->getLoc()->findInstanceOf<FileLineColLoc>())
    return llvm::formatv("line {0}", place.getLine());
  return "-";
}

/// The type of `operand` without its shape.
static std::string getScheme(Value operand) {
  QuantizedTensorType type = getQuantizedType(operand);
  if (!type)
    return llvm::formatv("{0}", getElementTypeOrSelf(operand));
  std::string text = llvm::formatv("{0}", Type(type));
  StringRef scheme = StringRef(text).split('<').second.drop_back();
  for (int64_t dim = 0; dim < type.getRank(); ++dim)
    scheme = scheme.split('x').second;
  return scheme.str();
}

static std::optional<double> countProducts(ProductOpInterface op) {
  // Each of these elements takes part in one product with each element of a
  // filter.
  bool isTransposed = isa<ConvTransposeOp>(op);
  SmallVector<int64_t> sizes(
      getShapeOf(isTransposed ? op.getLhs() : op->getResult(0)));
  if (isa<MatmulOp>(op))
    sizes.push_back(getShapeOf(op.getLhs()).back());
  else
    llvm::append_range(sizes, getShapeOf(op.getRhs()).drop_front());
  if (ShapedType::isDynamicShape(sizes))
    return std::nullopt;
  return llvm::product_of(sizes, 1.0);
}

/// The bytes of the constants that `value` is made of, or 0 if it is not
/// constant. Narrow elements count as packed.
static uint64_t countBytes(Value value) {
  if (Operation *op = value.getDefiningOp();
      isa_and_present<ParameterizedOpInterface, DequantizeOp, UnpackOp>(op)) {
    uint64_t bytes = countBytes(op->getOperand(0));
    if (bytes && isa<ParameterizedOpInterface>(op))
      for (Value parameter : op->getOperands().drop_front())
        bytes += countBytes(parameter);
    return bytes;
  }
  Operation *op = value.getDefiningOp();
  if (isa_and_present<linalg::TransposeOp, tensor::CastOp,
                      tensor::CollapseShapeOp, tensor::ExpandShapeOp>(op))
    return countBytes(op->getOperand(0));
  if (!op || !op->hasTrait<OpTrait::ConstantLike>() ||
      !getElementTypeOrSelf(value).isIntOrFloat())
    return 0;
  return llvm::divideCeil(
      llvm::product_of(getShapeOf(value)) *
          getElementTypeOrSelf(value).getIntOrFloatBitWidth(),
      8);
}

static bool hasIntegerProducts(ProductOpInterface op) {
  // The choice needs only the shapes of the parts, so the value stands for all.
  auto describe = [](Value value) {
    return Operand(value, {value, value, value});
  };
  Operand lhs = describe(op.getLhs()), rhs = describe(op.getRhs());
  return Product(op, lhs, rhs, op.getBias()).method != Product::Method::Float;
}

static void printTable(raw_ostream &os, ArrayRef<Row> rows) {
  auto getWidth = [](StringRef cell) {
    int width = llvm::sys::unicode::columnWidthUTF8(cell);
    return width < 0 ? static_cast<int>(cell.size()) : width;
  };
  std::array<int, std::tuple_size_v<Row>> widths = {};
  for (const Row &row : rows)
    for (auto [width, cell] : llvm::zip(widths, row))
      width = std::max(width, getWidth(cell));
  for (const Row &row : rows) {
    for (auto [column, cell] : llvm::enumerate(ArrayRef(row).drop_back())) {
      int padding = widths[column] - getWidth(cell);
      bool isNumber = column >= 4;
      os.indent(isNumber ? padding : 0) << cell;
      os.indent(isNumber ? 2 : padding + 2);
    }
    os << row.back() << '\n';
  }
}

namespace {
struct Report : RewritePass<quant_ops::impl::ReportPassBase<Report>> {
  void runOnOperation() override {
    auto format = [](std::optional<double> count) -> std::string {
      return count ? llvm::formatv("{0:F0}", *count).str() : "?";
    };
    SmallVector<Row, 0> rows = {
        {"layer", "op", "input", "weight", "MACs", "weight bytes", "products"}};
    std::optional<double> allProducts = 0;
    uint64_t allBytes = 0, integerLayers = 0;
    getOperation()->walk([&](ProductOpInterface op) {
      std::optional<double> products = countProducts(op);
      uint64_t bytes = countBytes(op.getRhs());
      bool isInteger = hasIntegerProducts(op);
      rows.push_back({getLayerName(op), op->getName().stripDialect().str(),
                      getScheme(op.getLhs()), getScheme(op.getRhs()),
                      format(products), format(bytes),
                      isInteger ? "integer" : "float"});
      allProducts = allProducts && products
                        ? std::optional(*allProducts + *products)
                        : std::nullopt;
      allBytes += bytes;
      integerLayers += isInteger;
    });
    rows.push_back(
        {"total", "", "", "", format(allProducts), format(allBytes),
         llvm::formatv("{0} of {1} integer", integerLayers, rows.size() - 1)});
    // Nested on functions, the pass may run on several at once.
    static std::mutex outputMutex;
    std::lock_guard lock(outputMutex);
    printTable(llvm::outs(), rows);
    markAllAnalysesPreserved();
  }
};
} // namespace
