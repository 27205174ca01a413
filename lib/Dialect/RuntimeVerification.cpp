//===- RuntimeVerification.cpp - Constraints as assertions ----------------===//

#include "Dialect/Constraints.h"
#include "Dialect/Shapes.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "llvm/ADT/SetVector.h"

#include <set>

using namespace mlir;
using namespace mlir::quant_ops;
using arith::CmpIPredicate;

/// Names the function arguments that `values` come from, since those are what
/// the caller can mend. `throughOperand` picks the operand to follow.
static std::string
describeOrigin(ArrayRef<Value> values,
               function_ref<Value(Operation *)> throughOperand) {
  // The bound keeps the pass linear in deep networks.
  constexpr int kMaxSteps = 64;
  std::set<unsigned> arguments;
  for (Value value : values) {
    for (int i = 0; i < kMaxSteps && value && value.getDefiningOp(); ++i)
      value = throughOperand(value.getDefiningOp());
    auto argument = dyn_cast_if_present<BlockArgument>(value);
    if (argument && argument.getOwner()->isEntryBlock() &&
        isa<FunctionOpInterface>(argument.getOwner()->getParentOp()))
      arguments.insert(argument.getArgNumber());
  }
  std::string text;
  for (unsigned number : arguments)
    text += (text.empty() ? "; see argument " : " and argument ") +
            std::to_string(number);
  return text;
}

static Value getFirstOperand(Operation *op) {
  return op->getNumOperands() ? op->getOperand(0) : Value();
}

namespace {
/// Builds the assertions for one op.
class Checker {
public:
  Checker(OpBuilder &builder, Location loc, Operation *op,
          function_ref<std::string(Operation *, StringRef)> decorate)
      : b(loc, builder), op(op), sizes(op), decorate(decorate) {}

  void run() {
    for (const SizeRules::Rule &rule : sizes.getRules())
      if (rule.holds() != true)
        check(rule);
    for (const ValueRule &rule : getOpenValueRules(op))
      check(rule);
  }

private:
  Value expand(AffineExpr expr, SmallVectorImpl<Value> &sources,
               SmallVectorImpl<Value> &products);
  Value holdsForAll(ValueRange parameters,
                    function_ref<Value(ValueRange)> predicate,
                    SmallVector<Value> indices = {});
  Value isInRange(Value parameter, int64_t min, int64_t max);
  Value hasPositiveRatio(RequantizeOp requantize);
  void check(const SizeRules::Rule &rule);
  void check(const ValueRule &rule);

  ImplicitLocOpBuilder b;
  Operation *op;
  SizeRules sizes;
  function_ref<std::string(Operation *, StringRef)> decorate;
};
} // namespace

/// Computes a size in 128 bits, so that an overflow cannot pass for agreement.
/// The result is exact if all of `products` fit 64 bits.
Value Checker::expand(AffineExpr expr, SmallVectorImpl<Value> &sources,
                      SmallVectorImpl<Value> &products) {
  Type wide = b.getIntegerType(128);
  if (auto constant = dyn_cast<AffineConstantExpr>(expr))
    return createInteger(b, wide, constant.getValue());
  if (auto symbol = dyn_cast<AffineSymbolExpr>(expr)) {
    auto [value, dim] = sizes.getSymbols()[symbol.getPosition()];
    sources.push_back(value);
    if (getQuantizedType(value))
      value = b.createOrFold<IntReprOp>(value);
    if (dim)
      value = b.createOrFold<tensor::DimOp>(value, *dim);
    return arith::IndexCastOp::create(b, wide, value);
  }
  auto binary = cast<AffineBinaryOpExpr>(expr);
  Value lhs = expand(binary.getLHS(), sources, products);
  Value rhs = expand(binary.getRHS(), sources, products);
  if (expr.getKind() == AffineExprKind::Add)
    return arith::AddIOp::create(b, lhs, rhs);
  if (expr.getKind() == AffineExprKind::Mul)
    return products.emplace_back(arith::MulIOp::create(b, lhs, rhs));

  // Few targets divide in 128 bits.
  lhs = arith::TruncIOp::create(b, b.getI64Type(), lhs);
  rhs = b.createOrFold<arith::TruncIOp>(b.getI64Type(), rhs);
  Value result;
  if (expr.getKind() == AffineExprKind::CeilDiv) {
    result = arith::CeilDivSIOp::create(b, lhs, rhs);
  } else {
    result = arith::FloorDivSIOp::create(b, lhs, rhs);
    if (expr.getKind() == AffineExprKind::Mod)
      result =
          arith::SubIOp::create(b, lhs, arith::MulIOp::create(b, result, rhs));
  }
  return arith::ExtSIOp::create(b, wide, result);
}

void Checker::check(const SizeRules::Rule &rule) {
  SmallVector<Value> sources, products;
  Value actual = expand(rule.actual, sources, products);
  Value expected = expand(rule.expected, sources, products);
  bool isEquality = rule.kind == SizeRules::Rule::Equal;
  Value holds = arith::CmpIOp::create(
      b, isEquality ? CmpIPredicate::eq : CmpIPredicate::sge, actual, expected);
  for (Value product : products)
    holds = arith::AndIOp::create(b, holds,
                                  isInRange(product, INT64_MIN, INT64_MAX));
  if (rule.guard) {
    Value guard = expand(rule.guard, sources, products);
    Value exempt = arith::CmpIOp::create(b, CmpIPredicate::eq, guard,
                                         createInteger(b, guard.getType(), 0));
    holds = arith::OrIOp::create(b, holds, exempt);
  }
  std::string origin = describeOrigin(sources, getFirstOperand);
  cf::AssertOp::create(b, holds, decorate(op, rule.getMessage() + origin));
}

/// Applies `predicate` to the elements of `parameters`, which are scalars or
/// tensors of one shape.
Value Checker::holdsForAll(ValueRange parameters,
                           function_ref<Value(ValueRange)> predicate,
                           SmallVector<Value> indices) {

  auto shaped = llvm::find_if(parameters, isTensor);
  if (shaped == parameters.end())
    return predicate(parameters);
  if (indices.size() == getShapeOf(*shaped).size())
    return predicate(llvm::map_to_vector(parameters, [&](Value v) -> Value {
      return isTensor(v) ? tensor::ExtractOp::create(b, v, indices) : v;
    }));

  Value size = b.createOrFold<tensor::DimOp>(*shaped, indices.size());
  Value zero = arith::ConstantIndexOp::create(b, 0);
  Value one = arith::ConstantIndexOp::create(b, 1);
  auto loop = scf::ForOp::create(b, zero, size, one,
                                 createInteger(b, b.getI1Type(), 1));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(loop.getBody());
  indices.push_back(loop.getInductionVar());
  Value holds = arith::AndIOp::create(
      b, loop.getRegionIterArg(0), holdsForAll(parameters, predicate, indices));
  scf::YieldOp::create(b, holds);
  return loop.getResult(0);
}

Value Checker::isInRange(Value parameter, int64_t min, int64_t max) {
  return holdsForAll(parameter, [&](ValueRange z) -> Value {
    auto compare = [&](CmpIPredicate predicate, int64_t bound) -> Value {
      return arith::CmpIOp::create(b, predicate, z[0],
                                   createInteger(b, z[0].getType(), bound));
    };
    Value aboveMin = compare(CmpIPredicate::sge, min);
    return arith::AndIOp::create(b, aboveMin, compare(CmpIPredicate::sle, max));
  });
}

Value Checker::hasPositiveRatio(RequantizeOp requantize) {
  Value from = b.createOrFold<ScaleOp>(requantize.getInput());
  return holdsForAll({from, requantize.getScale()}, [&](ValueRange s) -> Value {
    Value ratio = createScaleRatioF64(b, s[0], s[1]);
    return arith::CmpFOp::create(b, arith::CmpFPredicate::OGT, ratio,
                                 createFloat(b, b.getF64Type(), 0));
  });
}

void Checker::check(const ValueRule &rule) {
  Value holds;
  std::string origin;
  if (rule.kind == ValueRule::PositiveRatio) {
    auto requantize = cast<RequantizeOp>(op);
    holds = hasPositiveRatio(requantize);
    origin = describeOrigin(
        {rule.subject, requantize.getScale()}, [](Operation *def) {
          auto made = dyn_cast<ParameterizedOpInterface>(def);
          return made ? made.getScale() : getFirstOperand(def);
        });
  } else {
    QuantizedTensorType type = getQuantizedType(rule.subject);
    holds = type ? isInRange(b.createOrFold<ZeroPointOp>(rule.subject),
                             type.getStorageMin(), type.getStorageMax())
                 : isInRange(rule.subject, INT32_MIN, INT32_MAX);
    origin = describeOrigin(rule.subject, [](Operation *def) {
      auto made = dyn_cast<ParameterizedOpInterface>(def);
      return made ? made.getZeroPoint() : getFirstOperand(def);
    });
  }
  std::string value = rule.violation ? ", but it is " + *rule.violation : "";
  cf::AssertOp::create(b, holds, decorate(op, rule.text + value + origin));
}

namespace {
template <typename OpTy>
struct RuntimeVerificationModel : RuntimeVerifiableOpInterface::ExternalModel<
                                      RuntimeVerificationModel<OpTy>, OpTy> {
  void generateRuntimeVerification(
      Operation *op, OpBuilder &builder, Location loc,
      function_ref<std::string(Operation *, StringRef)> decorate) const {
    Checker(builder, loc, op, decorate).run();
  }
};
} // namespace

template <typename... OpTys>
static void attachModels(MLIRContext *context) {
  (OpTys::template attachInterface<RuntimeVerificationModel<OpTys>>(*context),
   ...);
}

void quant_ops::attachRuntimeVerification(MLIRContext *context) {
  // Upstream's pass cannot know which dialects the checks use.
  context->loadDialect<cf::ControlFlowDialect, scf::SCFDialect>();
  attachModels<MakePerTensorOp, MakePerChannelOp, MakePerBlockOp, MakeCustomOp,
               QuantizeOp, QuantizeDynamicOp, DequantizeOp, RequantizeOp,
               PackOp, UnpackOp, ConvOp, ConvTransposeOp, MatmulOp>(context);
}
