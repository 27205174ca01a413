//===- SizeSolver.cpp - Following dynamic sizes through a model -----------===//

#include "Import/Common/SizeSolver.h"

#include "Dialect/Shapes.h"
#include "Eval/Interpreter.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;

static constexpr Interval sizeRange{0, dynamicSizeLimit - 1};

/// Whether values of `type` are read as polynomials.
static bool hasFormula(Type type) {
  return type.isIndex() || type.isInteger(64) || type.isInteger(32);
}

//===----------------------------------------------------------------------===//
// From formulas to IR
//===----------------------------------------------------------------------===//

/// Whether `lhs` is defined after `rhs`, where both dominate some op.
static bool isLater(Value lhs, Value rhs) {
  if (lhs.getParentBlock() != rhs.getParentBlock())
    return rhs.getParentRegion()->isProperAncestor(lhs.getParentRegion());
  Operation *left = lhs.getDefiningOp(), *right = rhs.getDefiningOp();
  return left && (!right || right->isBeforeInBlock(left));
}

Value SizeSolver::intern(Operation *op) {
  SmallVector<const void *> key{
      op->getName().getAsOpaquePointer(),
      op->getAttrDictionary().getAsOpaquePointer(),
      op->getResult(0).getType().getAsOpaquePointer()};
  Value last;
  for (Value operand : op->getOperands()) {
    key.push_back(operand.getAsOpaquePointer());
    last = !last || isLater(operand, last) ? operand : last;
  }
  auto [known, isNew] = interned.try_emplace(key, op->getResult(0));
  if (!isNew) {
    op->erase();
    return known->second;
  }
  OpBuilder early(b.getContext());
  if (last) {
    early.setInsertionPointAfterValue(last);
  } else {
    Block *block = b.getBlock();
    while (!block->getParentOp()->hasTrait<OpTrait::IsIsolatedFromAbove>())
      block = block->getParentOp()->getBlock();
    early.setInsertionPointToStart(block);
  }
  return early.insert(op)->getResult(0);
}

Value SizeSolver::build(const Polynomial &formula, Type type) {
  auto getConstant = [&](int64_t value) {
    APInt bits(getScalarWidth(type), value, /*isSigned=*/true,
               /*implicitTrunc=*/true);
    return intern<arith::ConstantOp>(TypedAttr(b.getIntegerAttr(type, bits)));
  };
  auto getFactor = [&](unsigned symbol) {
    Value value = state.symbols[symbol].value;
    if (value.getType() == type)
      return value;
    if (type.isIndex() || value.getType().isIndex())
      return intern<arith::IndexCastOp>(type, value);
    return type.isInteger(64) ? intern<arith::ExtSIOp>(type, value)
                              : intern<arith::TruncIOp>(type, value);
  };
  Value sum;
  for (const auto &[monomial, coefficient] : formula.getTerms()) {
    auto factors = llvm::map_to_vector(monomial, getFactor);
    if (coefficient != 1 || factors.empty())
      factors.push_back(getConstant(coefficient));
    Value term = factors.front();
    for (Value factor : llvm::drop_begin(factors))
      term = intern<arith::MulIOp>(term, factor);
    sum = sum ? intern<arith::AddIOp>(sum, term) : term;
  }
  if (!sum)
    return getConstant(0);
  state.formulas.try_emplace(sum, formula);
  return sum;
}

Index SizeSolver::buildIndex(const Polynomial &formula) {
  Polynomial resolved = state.facts.resolve(formula);
  if (std::optional<int64_t> constant = resolved.getConstant())
    return *constant;
  return {b, build(resolved, b.getIndexType())};
}

/// Whether `op` computes a scalar, and could run before any check.
static bool canMoveUp(Operation *op) {
  auto extract = dyn_cast<tensor::ExtractOp>(op);
  if (!extract)
    return isScalarOp(*op) || op->hasTrait<OpTrait::ConstantLike>();
  return llvm::all_of_zip(extract.getIndices(), getShapeOf(extract.getTensor()),
                          [](Value index, int64_t size) {
                            int64_t at =
                                getConstantIntValue(index).value_or(-1);
                            return at >= 0 && at < size;
                          });
}

static bool isDivision(Operation *op) {
  return isa<arith::DivSIOp, arith::DivUIOp, arith::FloorDivSIOp,
             arith::RemSIOp, arith::RemUIOp>(op);
}

/// Builds the op of `scalar` again, from the simplest forms of its operands.
Value SizeSolver::rebuild(Value scalar) {
  Operation *op = scalar.getDefiningOp();
  if (!op || op->getNumResults() != 1 || !canMoveUp(op))
    return scalar;
  if (auto test = dyn_cast<arith::CmpIOp>(op);
      test && hasFormula(test.getLhs().getType()))
    if (std::optional<bool> holds = compare(
            test.getPredicate(), read(test.getLhs()), read(test.getRhs())))
      return intern<arith::ConstantOp>(TypedAttr(b.getBoolAttr(*holds)));

  OwningOpRef<Operation *> copy = op->clone();
  for (OpOperand &operand : copy->getOpOperands())
    if (!isTensor(operand.get()))
      operand.set(simplifyScalar(operand.get()));
  if (SmallVector<OpFoldResult> folded;
      succeeded(copy->fold(folded)) && !folded.empty()) {
    if (auto value = dyn_cast<Value>(folded.front()))
      return simplifyScalar(value);
    auto constant = cast<Attribute>(folded.front());
    if (arith::ConstantOp::isBuildableWith(constant, scalar.getType()))
      return intern<arith::ConstantOp>(cast<TypedAttr>(constant));
  }
  // The division may move above the check that rules out a divisor of 0.
  if (isDivision(op) && !matchPattern(copy->getOperand(1), m_Constant())) {
    Value divisor = copy->getOperand(1);
    Value one = intern<arith::ConstantOp>(
        TypedAttr(b.getIntegerAttr(divisor.getType(), 1)));
    copy->setOperand(1, intern<arith::MaxUIOp>(divisor, one));
  }
  return intern(copy.release());
}

Value SizeSolver::simplifyScalar(Value scalar) {
  if (hasFormula(scalar.getType()))
    return build(state.facts.resolve(read(scalar)), scalar.getType());
  if (Value known = state.scalars.lookup(scalar))
    return known;
  Value simplest = rebuild(scalar);
  state.scalars[simplest] = simplest;
  return state.scalars[scalar] = simplest;
}

Index SizeSolver::simplify(Index size) {
  return size.getStatic() ? size : buildIndex(read(size));
}

Sizes SizeSolver::simplify(ArrayRef<Index> sizes) {
  return llvm::map_to_vector(sizes, [&](Index size) { return simplify(size); });
}

Index SizeSolver::toIndex(Value integer) {
  integer = resizeInteger(b, integer, b.getI64Type());
  Interval range = state.facts.getRange(read(integer));
  if (std::isinf(range.most))
    integer = withConstant<arith::MinSIOp>(b, integer, dynamicSizeLimit);
  if (std::isinf(range.least))
    integer = withConstant<arith::MaxSIOp>(b, integer, -dynamicSizeLimit);
  return buildIndex(read(integer));
}

std::optional<Index> SizeSolver::divideExactly(Index dividend, Index divisor) {
  std::optional<Polynomial> quotient =
      state.facts.resolve(read(dividend))
          .divideExactly(state.facts.resolve(read(divisor)));
  return quotient ? std::optional(buildIndex(*quotient)) : std::nullopt;
}

//===----------------------------------------------------------------------===//
// From IR to formulas
//===----------------------------------------------------------------------===//

/// `value` is in its simplest form. If it is `function` of `operands`, messages
/// can say so.
Polynomial SizeSolver::getSymbol(Value value, Interval range,
                                 ArrayRef<Polynomial> operands,
                                 StringRef function) {
  if (std::optional<int64_t> constant = getConstantIntValue(value))
    return *constant;
  if (auto known = state.formulas.find(value); known != state.formulas.end())
    return known->second;
  if (range.least == range.most && std::abs(range.least) < dynamicSizeLimit)
    return static_cast<int64_t>(range.least);
  if (value.getType().isInteger(32))
    range = {std::max<double>(range.least, INT32_MIN),
             std::min<double>(range.most, INT32_MAX)};

  Symbol symbol{value, "?", ""};
  SmallVector<std::string> names;
  for (const Polynomial &operand : operands) {
    names.push_back(describeFormula(operand));
    for (const auto &term : operand.getTerms())
      if (!term.first.empty() && symbol.input.empty())
        symbol.input = state.symbols[term.first.front()].input;
  }
  constexpr size_t maxNameLength = 60;
  std::string name = function.str() + "(" + llvm::join(names, ", ") + ")";
  if (!function.empty() && name.size() <= maxNameLength)
    symbol.name = name;
  state.symbols.push_back(symbol);
  return state.formulas[value] = Polynomial({state.facts.addSymbol(range)}, 1);
}

std::optional<Polynomial> SizeSolver::analyzeExtremum(Operation *op) {
  Polynomial lhs = read(op->getOperand(0)), rhs = read(op->getOperand(1));
  bool isMax = isa<arith::MaxSIOp>(op);
  if (state.facts.isAtLeast(lhs, rhs))
    return isMax ? lhs : rhs;
  if (state.facts.isAtLeast(rhs, lhs))
    return isMax ? rhs : lhs;
  Interval left = state.facts.getRange(lhs), right = state.facts.getRange(rhs);
  auto choose = [&](double x, double y) { return (x > y) == isMax ? x : y; };
  Polynomial result = getSymbol(
      rebuild(op->getResult(0)),
      {choose(left.least, right.least), choose(left.most, right.most)},
      {lhs, rhs}, isMax ? "max" : "min");
  for (const Polynomial &operand : {lhs, rhs})
    state.facts.assumeAtLeast(isMax ? result : operand,
                              isMax ? operand : result);
  return result;
}

std::optional<Polynomial> SizeSolver::analyzeDivision(Operation *op) {
  Polynomial lhs = state.facts.resolve(read(op->getOperand(0)));
  Polynomial rhs = state.facts.resolve(read(op->getOperand(1)));
  bool isRemainder = isa<arith::RemSIOp, arith::RemUIOp>(op);
  // All the divisions round down if nothing is negative.
  if (!state.facts.isAtLeast(rhs, 0) ||
      (!isa<arith::FloorDivSIOp>(op) && !state.facts.isAtLeast(lhs, 0)))
    return std::nullopt;
  if (std::optional<Polynomial> quotient = lhs.divideExactly(rhs))
    return isRemainder ? 0 : *quotient;
  int64_t divisor = rhs.getConstant().value_or(0);
  if (divisor == 0)
    return getSymbol(rebuild(op->getResult(0)),
                     {std::min(state.facts.getRange(lhs).least, 0.0),
                      std::max(state.facts.getRange(lhs).most, 0.0)},
                     {lhs, rhs}, isRemainder ? "mod" : "div");

  // Multiples of the divisor come out, so that `(2*a + 3) / 2` is `a + 1`.
  Polynomial quotient, rest = lhs;
  for (const auto &[monomial, coefficient] : lhs.getTerms()) {
    if (coefficient % divisor != 0)
      continue;
    quotient = quotient + Polynomial(monomial, coefficient / divisor);
    rest = rest - Polynomial(monomial, coefficient);
  }
  Type type = op->getResult(0).getType();
  Interval range = state.facts.getRange(rest);
  auto step = static_cast<double>(divisor);
  if (std::optional<int64_t> constant = rest.getConstant())
    quotient = quotient + llvm::divideFloorSigned(*constant, divisor);
  else
    quotient =
        quotient +
        getSymbol(
            intern<arith::FloorDivSIOp>(build(rest, type), build(rhs, type)),
            {std::floor(range.least / step), std::floor(range.most / step)},
            {rest, rhs}, "div");
  state.facts.assumeAtLeast(lhs, quotient * divisor);
  return isRemainder ? lhs - quotient * divisor : quotient;
}

/// A file could otherwise square a sum until its terms fill the memory.
static bool isSmall(const Polynomial &formula) {
  const auto &terms = formula.getTerms();
  return formula.getHeight() < 0x1p28 && terms.size() <= 16 &&
         (terms.empty() || terms.begin()->first.size() <= 16);
}

std::optional<Polynomial> SizeSolver::analyze(Operation *op) {
  using Result = std::optional<Polynomial>;
  auto getOperand = [&](unsigned i) { return read(op->getOperand(i)); };
  if (isDivision(op))
    return analyzeDivision(op);
  return TypeSwitch<Operation *, Result>(op)
      .Case<arith::AddIOp, arith::SubIOp, arith::MulIOp>([&](auto) -> Result {
        Polynomial lhs = getOperand(0), rhs = getOperand(1);
        if (isa<arith::MulIOp>(op))
          return isSmall(lhs) && isSmall(rhs) ? Result(lhs * rhs) : Result();
        if (lhs.getHeight() + rhs.getHeight() > 0x1p60)
          return std::nullopt;
        return isa<arith::AddIOp>(op) ? lhs + rhs : lhs - rhs;
      })
      .Case<arith::IndexCastOp, arith::ExtSIOp, arith::TruncIOp>(
          [&](auto cast) -> Result {
            if (!hasFormula(cast.getIn().getType()))
              return std::nullopt;
            Interval range = state.facts.getRange(getOperand(0));
            bool fits = !cast.getType().isInteger(32) ||
                        (range.least >= INT32_MIN && range.most <= INT32_MAX);
            return fits ? Result(getOperand(0)) : Result();
          })
      .Case<arith::MinSIOp, arith::MaxSIOp>(
          [&](auto) { return analyzeExtremum(op); })
      .Case([&](arith::SelectOp select) -> Result {
        Value condition = simplifyScalar(select.getCondition());
        if (matchPattern(condition, m_Constant()))
          return getOperand(matchPattern(condition, m_One()) ? 1 : 2);
        Polynomial lhs = getOperand(1), rhs = getOperand(2);
        Interval left = state.facts.getRange(lhs);
        Interval right = state.facts.getRange(rhs);
        return getSymbol(rebuild(select),
                         {std::min(left.least, right.least),
                          std::max(left.most, right.most)},
                         {lhs, rhs});
      })
      .Case([&](tensor::DimOp dim) -> Result {
        return readSizes(dim.getSource())[*dim.getConstantIndex()];
      })
      .Default([](Operation *) { return std::nullopt; });
}

Polynomial SizeSolver::read(OpFoldResult integer) {
  if (std::optional<int64_t> constant = getConstantIntValue(integer))
    return *constant;
  auto value = cast<Value>(integer);
  if (auto known = state.formulas.find(value); known != state.formulas.end())
    return known->second;
  Operation *op = value.getDefiningOp();
  std::optional<Polynomial> formula = op ? analyze(op) : std::nullopt;
  if (!formula)
    formula = getSymbol(rebuild(value));
  return state.formulas[value] = *formula;
}

Polynomial SizeSolver::read(Index size) {
  std::optional<int64_t> constant = size.getStatic();
  return constant ? *constant : read(size.getFoldResult(b));
}

//===----------------------------------------------------------------------===//
// The sizes of tensors
//===----------------------------------------------------------------------===//

std::optional<Polynomial> SizeSolver::analyzeSize(OpResult result,
                                                  unsigned dim) {
  using Result = std::optional<Polynomial>;
  Operation *op = result.getOwner();
  auto getSourceSize = [&] { return readSizes(op->getOperand(0))[dim]; };
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](DestinationStyleOpInterface update) {
        return readSizes(update.getTiedOpOperand(result)->get())[dim];
      })
      .Case<tensor::EmptyOp, tensor::ExtractSliceOp>(
          [&](auto sized) { return read(sized.getMixedSizes()[dim]); })
      .Case([&](tensor::ExpandShapeOp expand) {
        return read(expand.getMixedOutputShape()[dim]);
      })
      .Case([&](tensor::CollapseShapeOp collapse) {
        SmallVector<Polynomial, 4> sizes = readSizes(collapse.getSrc());
        SmallVector<ReassociationIndices, 4> groups =
            collapse.getReassociationIndices();
        Polynomial product = 1;
        for (int64_t part : groups[dim])
          product = product * sizes[part];
        return product;
      })
      .Case([&](tensor::PadOp pad) {
        return getSourceSize() + read(pad.getMixedLowPad()[dim]) +
               read(pad.getMixedHighPad()[dim]);
      })
      .Case([&](tensor::ConcatOp concat) {
        Polynomial size = getSourceSize();
        if (dim == concat.getDim())
          for (Value part : llvm::drop_begin(concat.getInputs()))
            size = size + readSizes(part)[dim];
        return size;
      })
      .Case<tensor::CastOp, DequantizeOp, IntReprOp, ParameterizedOpInterface,
            QuantizeDynamicOp>([&](auto) { return getSourceSize(); })
      .Default([](Operation *) { return std::nullopt; });
}

SmallVector<Polynomial, 4> SizeSolver::readSizes(Value shaped) {
  ArrayRef<int64_t> shape = getShapeOf(shaped);
  if (ShapedType::isStaticShape(shape))
    return llvm::to_vector_of<Polynomial, 4>(shape);
  if (auto known = state.shapes.find(shaped); known != state.shapes.end())
    return known->second;
  SmallVector<Polynomial, 4> sizes;
  for (auto [dim, declared] : llvm::enumerate(shape)) {
    std::optional<Polynomial> size;
    if (ShapedType::isStatic(declared))
      size = declared;
    else if (auto result = dyn_cast<OpResult>(shaped))
      size = analyzeSize(result, dim);
    if (!size)
      size =
          getSymbol(intern<tensor::DimOp>(shaped, build(dim, b.getIndexType())),
                    sizeRange);
    sizes.push_back(*size);
  }
  return state.shapes[shaped] = sizes;
}

Index SizeSolver::addInputSize(Value argument, unsigned dim, StringRef name,
                               StringRef input) {
  Value size = intern<tensor::DimOp>(argument, build(dim, b.getIndexType()));
  getSymbol(size, {0, INFINITY});
  state.symbols.back() = {size, name.str(), input.str()};
  return {b, size};
}

void SizeSolver::declare(Value shaped, ArrayRef<Index> sizes) {
  auto formulas =
      llvm::map_to_vector<4>(sizes, [&](Index size) { return read(size); });
  state.shapes[shaped] = formulas;
}

Sizes SizeSolver::getSizes(Value shaped) {
  return llvm::map_to_vector(readSizes(shaped), [&](const Polynomial &size) {
    return buildIndex(size);
  });
}

void SizeSolver::replaceUses(tensor::DimOp op) {
  // The formula is not resolved, since `op` may come before a check.
  Value size = build(read(op.getResult()), b.getIndexType());
  if (size != op)
    op.replaceAllUsesWith(size);
}

//===----------------------------------------------------------------------===//
// Comparisons and messages
//===----------------------------------------------------------------------===//

std::optional<bool> SizeSolver::compare(Predicate predicate,
                                        const Polynomial &lhs,
                                        const Polynomial &rhs) {
  const SizeFacts &facts = state.facts;
  auto either = [](bool holds, bool fails) {
    return holds || fails ? std::optional(holds) : std::nullopt;
  };
  switch (predicate) {
  case Predicate::eq:
    return either(facts.isEqual(lhs, rhs),
                  facts.isGreater(lhs, rhs) || facts.isGreater(rhs, lhs));
  case Predicate::sge:
    return either(facts.isAtLeast(lhs, rhs), facts.isGreater(rhs, lhs));
  case Predicate::sle:
    return compare(Predicate::sge, rhs, lhs);
  case Predicate::ne:
  case Predicate::slt:
  case Predicate::sgt: {
    std::optional<bool> fails =
        compare(arith::invertPredicate(predicate), lhs, rhs);
    return fails ? std::optional(!*fails) : std::nullopt;
  }
  default:
    return std::nullopt;
  }
}

std::optional<bool> SizeSolver::decide(Predicate predicate, Index lhs,
                                       Index rhs) {
  Polynomial left = read(lhs);
  return compare(predicate, left, read(rhs));
}

void SizeSolver::assume(Predicate predicate, Index lhs, Index rhs) {
  Polynomial left = read(lhs), right = read(rhs);
  if (predicate == Predicate::eq)
    state.facts.assumeEqual(left, right);
  else if (predicate == Predicate::sge || predicate == Predicate::sgt)
    state.facts.assumeAtLeast(left, right + (predicate == Predicate::sgt));
  else if (predicate == Predicate::sle || predicate == Predicate::slt)
    state.facts.assumeAtLeast(right, left + (predicate == Predicate::slt));
}

std::string SizeSolver::describeFormula(const Polynomial &formula) {
  std::string text;
  for (const auto &[monomial, coefficient] : formula.getTerms()) {
    SmallVector<std::string> factors;
    uint64_t magnitude = llvm::AbsoluteValue(coefficient);
    if (magnitude != 1 || monomial.empty())
      factors.push_back(std::to_string(magnitude));
    for (unsigned symbol : monomial)
      factors.push_back(state.symbols[symbol].name);
    if (!text.empty())
      text += coefficient < 0 ? " - " : " + ";
    else if (coefficient < 0)
      text += "-";
    text += llvm::join(factors, "*");
  }
  return text.empty() ? "0" : text;
}

std::string SizeSolver::describe(Index size) {
  return describeFormula(read(size));
}

SmallVector<std::string> SizeSolver::getInputs(ArrayRef<Index> sizes) {
  SmallVector<std::string> inputs;
  for (Index size : sizes) {
    Polynomial formula = read(size);
    for (const auto &term : formula.getTerms())
      for (unsigned symbol : term.first)
        if (const std::string &input = state.symbols[symbol].input;
            !input.empty() && !llvm::is_contained(inputs, input))
          inputs.push_back(input);
  }
  return inputs;
}
