//===- SizeRules.cpp - The rules on the sizes of each op ------------------===//

#include "Dialect/Constraints.h"
#include "Dialect/Shapes.h"
#include "Numerics/Formats.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;

static std::optional<int64_t> getValue(AffineExpr expr) {
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return constant.getValue();
  return std::nullopt;
}

std::optional<bool> SizeRules::Rule::holds() const {
  if (actual == expected || (guard && getValue(guard) == 0))
    return true;
  std::optional<int64_t> lhs = getValue(actual), rhs = getValue(expected);
  if (!lhs || !rhs)
    return std::nullopt;
  if (kind == AtLeast && *lhs >= *rhs)
    return true;
  if (guard && !getValue(guard))
    return std::nullopt;
  return false;
}

std::string SizeRules::Rule::getMessage() const {
  auto describe = [](AffineExpr expr) {
    std::optional<int64_t> value = getValue(expr);
    return value ? std::to_string(*value) : "?";
  };
  return llvm::formatv(/*Validate=*/false, text.c_str(),
                       describe(shown ? shown : actual), describe(expected));
}

/// Affine expressions fold all arithmetic on constants, unless it overflows.
static bool overflows(AffineExpr expr) {
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  return binary && ((getValue(binary.getLHS()) && getValue(binary.getRHS())) ||
                    overflows(binary.getLHS()) || overflows(binary.getRHS()));
}

std::optional<std::string> SizeRules::findViolation() const {
  for (const Rule &rule : rules) {
    for (AffineExpr expr : {rule.actual, rule.expected}) {
      if (!overflows(expr))
        continue;
      std::string message;
      llvm::raw_string_ostream(message)
          << "a size (" << expr << ") overflows: it must fit 64 bits";
      return message;
    }
    if (rule.holds() == false)
      return rule.getMessage();
  }
  return std::nullopt;
}

SmallVector<int64_t> SizeRules::getResultShape() const {
  SmallVector<int64_t> shape(getShapeOf(op->getResult(0)));
  for (auto [size, expr] : llvm::zip(shape, resultSizes))
    size = getValue(expr).value_or(size);
  return shape;
}

SizeRules::SizeRules(Operation *op) : op(op) {
  TypeSwitch<Operation *>(op)
      .Case([&](ParameterizedOpInterface op) { addParameterRules(op); })
      .Case([&](PackOp op) { addPackRules(op); })
      .Case([&](UnpackOp op) { addUnpackRules(op); })
      .Case([&](MatmulOp op) { addMatmulRules(op); })
      .Case([&](ProductOpInterface op) { addConvolutionRules(op); })
      .Default([&](Operation *) { resultSizes = getSizes(op->getOperand(0)); });
  addResultRules();
}

AffineExpr SizeRules::getConstant(int64_t value) const {
  return getAffineConstantExpr(value, op->getContext());
}

AffineExpr SizeRules::getSymbol(Symbol symbol) {
  const auto *known = llvm::find_if(symbols, [&](Symbol other) {
    return other.value == symbol.value && other.dim == symbol.dim;
  });
  unsigned position = known - symbols.begin();
  if (known == symbols.end())
    symbols.push_back(symbol);
  return getAffineSymbolExpr(position, op->getContext());
}

SmallVector<AffineExpr> SizeRules::getSizes(Value value) {
  SmallVector<AffineExpr> sizes;
  for (auto [dim, size] : llvm::enumerate(getShapeOf(value)))
    sizes.push_back(ShapedType::isDynamic(size) ? getSymbol({value, dim})
                                                : getConstant(size));
  return sizes;
}

void SizeRules::requireEqual(AffineExpr actual, AffineExpr expected,
                             const Twine &text) {
  rules.push_back({Rule::Equal, actual, expected, text.str()});
}

/// P1, C6, X4, F1.
void SizeRules::addResultRules() {
  for (auto [dim, size] : llvm::enumerate(getShapeOf(op->getResult(0))))
    if (ShapedType::isStatic(size))
      requireEqual(getConstant(size), resultSizes[dim],
                   "dimension " + Twine(dim) +
                       " of the result ({0}) must be the size that the "
                       "operands give ({1})");

  auto product = dyn_cast<ProductOpInterface>(op);
  if (product && product.getBias())
    requireEqual(getSizes(product.getBias())[0],
                 resultSizes[product.getResultChannelAxis()],
                 "the size of the bias ({0}) must equal the output channels "
                 "({1})");
}

/// P2, P3.
void SizeRules::addParameterRules(ParameterizedOpInterface op) {
  resultSizes = getSizes(op.getInput());
  QuantizedTensorType type = getQuantizedType(op->getResult(0));
  SmallVector<AffineExpr> known = resultSizes;
  for (auto [size, declared] : llvm::zip(known, type.getShape()))
    if (!getValue(size) && ShapedType::isStatic(declared))
      size = getConstant(declared);

  AffineMap map = type.getGranularity().getShapeMap(type.getRank());
  auto require = [&](Value parameter, StringRef name) {
    for (auto [dim, size] : llvm::enumerate(getSizes(parameter)))
      requireEqual(size, map.getResult(dim).replaceDims(known),
                   "dimension " + Twine(dim) + " of the " + name +
                       " ({0}) must be the parameter count that the data and "
                       "the granularity give ({1})");
  };
  require(op.getScale(), "scale");
  if (op.getZeroPoint())
    require(op.getZeroPoint(), getThirdPartName(type));
}

static AffineExpr getByteCount(AffineExpr one, ArrayRef<AffineExpr> sizes,
                               RankedTensorType type) {
  AffineExpr count = one;
  for (AffineExpr size : sizes)
    count = count * size;
  return Packing(type.getElementType()).countBytes(count);
}

/// K1.
void SizeRules::addPackRules(PackOp op) {
  AffineExpr bytes = getByteCount(getConstant(1), getSizes(op.getInput()),
                                  op.getInput().getType());
  resultSizes = {bytes};
  int64_t declared = op.getType().getDimSize(0);
  requireEqual(ShapedType::isDynamic(declared) ? bytes : getConstant(declared),
               bytes,
               "the byte count ({0}) must be what the unpacked shape takes "
               "({1})");
}

/// K1, K2.
void SizeRules::addUnpackRules(UnpackOp op) {
  auto dynamicSize = op.getDynamicSizes().begin();
  for (int64_t size : op.getType().getShape()) {
    resultSizes.push_back(ShapedType::isDynamic(size)
                              ? getSymbol({*dynamicSize++, std::nullopt})
                              : getConstant(size));
    rules.push_back({Rule::AtLeast, resultSizes.back(), getConstant(0),
                     "an unpacked size ({0}) must not be negative"});
  }
  requireEqual(getSizes(op.getInput())[0],
               getByteCount(getConstant(1), resultSizes, op.getType()),
               "the byte count ({0}) must be what the unpacked shape takes "
               "({1})");
}

void SizeRules::requireGroupsDivide(AffineExpr channels, int64_t groups,
                                    StringRef name) {
  requireEqual(channels % groups, getConstant(0),
               "groups (" + Twine(groups) + ") must divide the " + name +
                   " channels ({0})");
  rules.back().shown = channels;
}

void SizeRules::addConvolutionRules(ProductOpInterface op) {
  ConvGeometry conv(op);
  SmallVector<AffineExpr> x = getSizes(op.getLhs()), w = getSizes(op.getRhs());
  resultSizes = x;

  // C4
  AffineExpr channels = x[conv.getChannelDim()];
  requireGroupsDivide(channels, conv.groups, "input");
  if (conv.transposed) {
    requireEqual(w[0], channels,
                 "dimension 0 of the weight ({0}) must equal the input "
                 "channels ({1})");
    requireGroupsDivide(w[0], conv.groups, "input");
  } else {
    requireGroupsDivide(w[0], conv.groups, "output");
    requireEqual(w[1], channels.floorDiv(conv.groups),
                 "dimension 1 of the weight ({0}) must equal the input "
                 "channels per group ({1})");
  }
  resultSizes[conv.getChannelDim()] =
      conv.transposed ? w[1] * conv.groups : w[0];

  // C5
  for (unsigned i = 0; i < conv.spatialRank; ++i) {
    std::string where = " in spatial dimension " + std::to_string(i);
    AffineExpr in = x[conv.getSpatialDim(i)], kernel = w[2 + i];
    rules.push_back({Rule::AtLeast, kernel, getConstant(1),
                     "the kernel's size ({0}) must be positive" + where});
    if (!conv.transposed)
      rules.push_back({Rule::AtLeast, in + (conv.padBegin[i] + conv.padEnd[i]),
                       conv.getSpan(i, kernel),
                       "the padded input ({0}) must be at least as large as "
                       "the dilated kernel ({1})" +
                           where,
                       /*guard=*/in});
    AffineExpr out = conv.getOutputSize(i, in, kernel);
    resultSizes[conv.getSpatialDim(i)] = out;
    rules.push_back({Rule::AtLeast, out, getConstant(0),
                     "the output size ({0}) must not be negative" + where});
  }
}

void SizeRules::addMatmulRules(MatmulOp op) {
  SmallVector<AffineExpr> a = getSizes(op.getLhs()), b = getSizes(op.getRhs());
  AffineExpr depth = a.pop_back_val(), rows = a.pop_back_val();
  AffineExpr columns = b.pop_back_val(), rhsDepth = b.pop_back_val();
  if (op.getTransposeB())
    std::swap(columns, rhsDepth);
  // X2
  requireEqual(depth, rhsDepth,
               "the contracted size of the left operand ({0}) must equal that "
               "of the right operand ({1})");

  // X3
  AffineExpr one = getConstant(1);
  size_t batchRank = std::max(a.size(), b.size());
  a.insert(a.begin(), batchRank - a.size(), one);
  b.insert(b.begin(), batchRank - b.size(), one);
  for (auto [dim, lhs, rhs] : llvm::enumerate(a, b)) {
    if (lhs != one && rhs != one)
      requireEqual(lhs, rhs,
                   "the operands' sizes ({0} and {1}) in batch dimension " +
                       Twine(dim) + " must be equal, unless one is a static 1");
    resultSizes.push_back(lhs == one || (rhs != one && getValue(rhs)) ? rhs
                                                                      : lhs);
  }
  resultSizes.append({rows, columns});
}
