//===- QuantOpsToQuant.cpp - To upstream's quant dialect ------------------===//

#include "mlir/Dialect/Quant/IR/Quant.h"
#include "Analysis/Elements.h"
#include "Analysis/Parameters.h"
#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Transforms/Rewrites.h"
#include "Transforms/Sweep.h"
#include "Transforms/TentativeBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "quant-ops/Conversion/Passes.h"
#include "quant-ops/Dialect/GranularityHandler.h"
#include "quant-ops/Transforms/Patterns.h"
#include "llvm/ADT/EquivalenceClasses.h"

namespace mlir::quant_ops {
#define GEN_PASS_DEF_CONVERTQUANTOPSTOQUANTPASS
#include "quant-ops/Conversion/Passes.h.inc"
} // namespace mlir::quant_ops

using namespace mlir;
using namespace mlir::quant_ops;

/// Starts the error for `op`, with a note on what to do instead.
static InFlightDiagnostic refuse(Operation *op) {
  InFlightDiagnostic error =
      op->emitOpError("cannot be expressed in the quant dialect: ");
  error.attachNote() << "lower it with --convert-quant-ops-to-linalg instead, "
                        "or register a GranularityHandler that takes it over";
  return error;
}

//===----------------------------------------------------------------------===//
// Types
//===----------------------------------------------------------------------===//

static LogicalResult checkFormat(Operation *op, QuantizedTensorType type) {
  if (!type.hasIntegerStorage())
    return refuse(op) << "its storage, " << type.getStorageType()
                      << ", is float";
  if (type.hasFloatZeroPoint())
    return refuse(op) << "its zero points are float";
  if (type.hasOffset())
    return refuse(op) << "it has an offset, which is added after scaling";
  if (type.getTable())
    return refuse(op) << "its codes select the entries of a table";
  if (isa<Float8E8M0FNUType>(type.getScaleType()))
    return refuse(op) << "it has an e8m0 scale on integer storage";
  if (!isa<PerTensorAttr, PerChannelAttr, PerBlockAttr>(type.getGranularity()))
    return refuse(op) << "its granularity is " << type.getGranularity();
  if (auto perBlock = dyn_cast<PerBlockAttr>(type.getGranularity()))
    for (auto [block, size] :
         llvm::zip(perBlock.getBlockSizes(), type.getShape()))
      if (block > 1 && (ShapedType::isDynamic(size) || size % block))
        return refuse(op) << "its last block may be short: blocks of " << block
                          << " are not known to divide " << type;
  return success();
}

static quant::QuantizedType
getSubChannelType(Operation *op, QuantizedTensorType type, unsigned flags,
                  ArrayRef<Parameter> parameters, CodeRange range) {
  SmallVector<int32_t> dims;
  SmallVector<int64_t> blocks;
  for (auto [dim, block] : llvm::enumerate(
           cast<PerBlockAttr>(type.getGranularity()).getBlockSizes()))
    if (block != PerBlockAttr::kWhole) {
      dims.push_back(dim);
      blocks.push_back(block);
    }
  Type storage = type.getStorageTensorType().getElementType();
  SmallVector<float> scales;
  SmallVector<APInt> zeroPoints;
  for (Parameter parameter : parameters) {
    scales.push_back(parameter.scale);
    zeroPoints.emplace_back(type.getStorageWidth(), parameter.zeroPoint,
                            /*isSigned=*/!type.isUnsigned());
  }
  auto grid =
      RankedTensorType::get(ConstantData::get(op->getOperand(1))->getShape(),
                            Builder(op).getF32Type());
  return quant::UniformQuantizedSubChannelType::getChecked(
      [&] { return refuse(op); }, flags, storage, grid.getElementType(),
      DenseElementsAttr::get(grid, ArrayRef(scales)),
      DenseElementsAttr::get(grid.clone(storage), zeroPoints), dims, blocks,
      range.first, range.second);
}

/// The element type that says what `op` does of its result, or null.
static quant::QuantizedType getUniformType(Operation *op) {
  Value result = op->getResult(0);
  QuantizedTensorType type = getQuantizedType(result);
  if (failed(checkFormat(op, type)))
    return {};
  auto parameters = getConstantParameters(result);
  if (!parameters) {
    refuse(op) << "its parameters are known only at run time";
    return {};
  }
  if (!hasPositiveScales(result)) {
    refuse(op) << "a scale is not positive and finite";
    return {};
  }

  auto error = [&] { return refuse(op); };
  unsigned flags = type.isUnsigned() ? 0 : quant::QuantizationFlags::Signed;
  Type storage = type.getStorageTensorType().getElementType();
  Type f32 = Float32Type::get(op->getContext());
  auto [qmin, qmax] = getCodeRange(result);
  SmallVector<double> scales;
  SmallVector<int64_t> zeroPoints;
  for (Parameter parameter : *parameters) {
    // Upstream holds a zero point in the storage type, where it would wrap.
    if (parameter.zeroPoint < type.getStorageMin() ||
        parameter.zeroPoint > type.getStorageMax()) {
      refuse(op) << "its zero point " << parameter.zeroPoint
                 << " is outside the storage range, " << type.getStorageMin()
                 << " to " << type.getStorageMax();
      return {};
    }
    scales.push_back(parameter.scale);
    zeroPoints.push_back(parameter.zeroPoint);
  }
  if (type.isPerTensor())
    return quant::UniformQuantizedType::getChecked(
        error, flags, storage, f32, scales[0], zeroPoints[0], qmin, qmax);
  if (auto perChannel = dyn_cast<PerChannelAttr>(type.getGranularity()))
    return quant::UniformQuantizedPerAxisType::getChecked(
        error, flags, storage, f32, scales, zeroPoints, perChannel.getAxis(),
        qmin, qmax);
  return getSubChannelType(op, type, flags, *parameters, {qmin, qmax});
}

/// The ops that return from `function`.
static SmallVector<Operation *> getReturns(Operation *function) {
  SmallVector<Operation *> returns;
  for (Block &block : function->getRegion(0))
    if (block.mightHaveTerminator() && block.hasNoSuccessors() &&
        block.getTerminator()->hasTrait<OpTrait::ReturnLike>())
      returns.push_back(block.getTerminator());
  return returns;
}

/// Groups the quantized values that calls and branches give to one another. The
/// parameters become part of the type, so a group must agree on them.
static llvm::EquivalenceClasses<Value> groupValues(Operation *root) {
  llvm::EquivalenceClasses<Value> groups;
  auto join = [&](ValueRange lhs, ValueRange rhs) {
    for (auto [x, y] : llvm::zip(lhs, rhs))
      if (getQuantizedType(x))
        groups.unionSets(x, y);
  };
  auto getReturned = [](Operation *function) {
    SmallVector<Operation *> returns = getReturns(function);
    return returns.empty() ? ValueRange() : returns.front()->getOperands();
  };
  SymbolTableCollection symbols;
  root->walk([&](Operation *op) {
    join(op->getResults(), op->getResults());
    for (Region &region : op->getRegions())
      for (Block &block : region)
        join(block.getArguments(), block.getArguments());
    if (auto call = dyn_cast<CallOpInterface>(op)) {
      // A pass on a function may not look at the functions beside it.
      auto callee = root->hasTrait<OpTrait::SymbolTable>()
                        ? dyn_cast_if_present<FunctionOpInterface>(
                              call.resolveCallableInTable(&symbols))
                        : nullptr;
      if (callee && !callee.isExternal()) {
        join(call.getArgOperands(), callee.getArguments());
        join(op->getResults(), getReturned(callee));
      }
    } else if (op->hasTrait<OpTrait::ReturnLike>() &&
               isa<FunctionOpInterface>(op->getParentOp())) {
      join(op->getOperands(), getReturned(op->getParentOp()));
    } else if (auto select = dyn_cast<arith::SelectOp>(op)) {
      join({select, select}, op->getOperands().drop_front());
    } else if (auto branch = dyn_cast<BranchOpInterface>(op)) {
      for (OpOperand &operand : op->getOpOperands())
        if (auto argument =
                branch.getSuccessorBlockArgument(operand.getOperandNumber()))
          join(operand.get(), *argument);
    } else if (auto regions = dyn_cast<RegionBranchOpInterface>(op)) {
      RegionBranchSuccessorMapping mapping;
      regions.getSuccessorOperandInputMapping(mapping);
      for (auto &[operand, inputs] : mapping)
        for (Value input : inputs)
          join(operand->get(), input);
    }
  });
  return groups;
}

/// Whether `value` gets its parameters from somewhere that cannot be seen.
static Operation *getOpaqueSource(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto function =
        dyn_cast<FunctionOpInterface>(argument.getOwner()->getParentOp());
    return function && function.isPublic() &&
                   argument.getOwner()->isEntryBlock()
               ? function.getOperation()
               : nullptr;
  }
  Operation *op = value.getDefiningOp();
  return isa<ParameterizedOpInterface, CallOpInterface, arith::SelectOp,
             RegionBranchOpInterface>(op)
             ? nullptr
             : op;
}

static quant::QuantizedType getCommonType(ArrayRef<Value> group) {
  quant::QuantizedType common;
  for (Value value : group) {
    if (Operation *op = getOpaqueSource(value)) {
      refuse(op) << (isa<ProductOpInterface>(op)
                         ? "it is in accumulator form; export before fusing"
                         : "its parameters are known only at run time");
      return {};
    }
    Operation *op = value.getDefiningOp<ParameterizedOpInterface>();
    quant::QuantizedType uniform = op ? getUniformType(op) : common;
    if (op && uniform && common && uniform != common)
      refuse(op) << "its result, of " << uniform << ", meets one of " << common
                 << " in a call or a branch";
    if (op && (!uniform || (common && uniform != common)))
      return {};
    common = uniform;
  }
  if (!common)
    refuse(Value(group.front()).getParentRegion()->getParentOp())
        << "nothing in the module gives the parameters of "
        << group.front().getType();
  return common;
}

//===----------------------------------------------------------------------===//
// Ops
//===----------------------------------------------------------------------===//

/// Every type has f32 as its expressed type, as that is what our ops compute
/// in.
static Value convertFloats(ImplicitLocOpBuilder &b, Value tensor,
                           Type element) {
  Type type = cast<ShapedType>(tensor.getType()).clone(element);
  if (type == tensor.getType())
    return tensor;
  return element.isF32()
             ? arith::ExtFOp::create(b, type, tensor, /*fastmath=*/nullptr)
                   .getResult()
             : arith::TruncFOp::create(b, type, tensor);
}

static Value castShape(ImplicitLocOpBuilder &b, Value tensor, Value like) {
  Type type = cast<ShapedType>(tensor.getType()).clone(getShapeOf(like));
  return b.createOrFold<tensor::CastOp>(type, tensor);
}

static Value dequantize(ImplicitLocOpBuilder &b, Value quantized) {
  Type type = cast<ShapedType>(quantized.getType()).clone(b.getF32Type());
  return quant::DequantizeCastOp::create(b, type, quantized);
}

/// Builds what replaces `op`, whose values have upstream's types by now.
static FailureOr<Value> convert(ImplicitLocOpBuilder &b, Operation *op) {
  Value input = op->getOperand(0), result = op->getResult(0);
  auto quantize = [&](Value reals) -> Value {
    return quant::QuantizeCastOp::create(b, result.getType(),
                                         castShape(b, reals, result));
  };
  if (op->hasAttr("reciprocal") || op->hasAttr("rounding"))
    return refuse(op) << "qcast divides in float, so it rounds differently";
  if (isa<QuantizeOp>(op))
    return quantize(convertFloats(b, input, b.getF32Type()));
  if (isa<RequantizeOp>(op))
    return quantize(dequantize(b, input));
  if (isa<DequantizeOp>(op))
    return convertFloats(b, castShape(b, dequantize(b, input), result),
                         getElementTypeOrSelf(result));
  if (isa<IntReprOp>(op))
    return castShape(
        b,
        quant::StorageCastOp::create(
            b, quant::QuantizedType::castToStorageType(input.getType()), input),
        result);
  return Value(quant::StorageCastOp::create(b, result.getType(),
                                            castShape(b, input, result)));
}

/// Lets the handlers take their ops, and removes what only took values apart.
static void applyHandlers(Sweep &sweep) {
  sweep.forEach([&](Operation *op) {
    if (Value replacement = lowerWithHandler(sweep, op))
      sweep.replaceOp(op, replacement);
  });
  sweep.forEach([&](Operation *op) {
    SmallVector<Value> folded;
    if (isa<IntReprOp, ScaleOp, ZeroPointOp>(op) &&
        succeeded(sweep.tryFold(op, folded)))
      sweep.replaceOp(op, folded.front());
    else if (isa_and_present<QuantOpsDialect>(op->getDialect()))
      sweep.eraseIfUnused(op);
  });
}

/// Whether `type` is a function type that takes or gives a quantized tensor.
static bool isQuantizedFunction(Type type) {
  return isa<FunctionType>(type) && holdsQuantizedType(type);
}

/// Parameters are followed only through direct calls.
static void makeCallDirect(Sweep &sweep, func::CallIndirectOp call) {
  auto callee = call.getCallee().getDefiningOp<func::ConstantOp>();
  if (!callee || !isQuantizedFunction(callee.getType()))
    return;
  sweep.replaceOpWithNewOp<func::CallOp>(
      call, callee.getValue(), call.getResultTypes(), call.getArgOperands());
  sweep.eraseIfUnused(callee);
}

/// Refuses the signatures whose parameters cannot be seen.
static LogicalResult checkSignature(Operation *op, Operation *root) {
  auto isQuantized = llvm::IsaPred<QuantizedTensorType>;
  if (auto global = dyn_cast<ml_program::GlobalOp>(op);
      global && isQuantized(global.getType()))
    return refuse(op) << "its parameters are known only at run time";
  if (isa<CallOpInterface>(op) && !root->hasTrait<OpTrait::SymbolTable>() &&
      llvm::any_of(op->getOperandTypes(), isQuantized))
    return refuse(op) << "the callee's type would change too, so the pass must "
                         "run on the symbol table";
  SmallVector<Type> types(op->getResultTypes());
  if (auto function = dyn_cast<FunctionOpInterface>(op)) {
    llvm::append_range(types, function.getResultTypes());
    if (!function.isExternal() && getReturns(op).empty() &&
        llvm::any_of(types, isQuantized))
      return refuse(op) << "it has no return to give the parameters";
    llvm::append_range(types, function.getArgumentTypes());
    if (function.isExternal() && llvm::any_of(types, isQuantized))
      return refuse(op) << "it has no body to give the parameters";
  }
  if (auto *type = llvm::find_if(types, isQuantizedFunction);
      type != types.end())
    return refuse(op)
           << "parameters cannot be followed through a value of type " << *type;
  return success();
}

static LogicalResult convertTypes(Operation *root) {
  llvm::EquivalenceClasses<Value> groups = groupValues(root);
  SmallVector<std::pair<Value, Type>> types;
  bool converted = true;
  for (const auto *leader : groups) {
    if (!leader->isLeader())
      continue;
    auto group = llvm::to_vector(groups.members(*leader));
    Type element = getCommonType(group);
    converted &= bool(element);
    for (Value value : element ? ArrayRef(group) : ArrayRef<Value>()) {
      types.emplace_back(value,
                         RankedTensorType::get(getShapeOf(value), element));
    }
  }
  root->walk([&](Operation *op) {
    converted &= succeeded(checkSignature(op, root));
    if (isa<ScaleOp, ZeroPointOp>(op) && converted)
      converted =
          succeeded(refuse(op) << "the parameters of a value that a call "
                                  "or a branch gives are not values there");
  });
  if (!converted)
    return failure();

  for (auto [value, type] : types)
    value.setType(type);
  root->walk([&](FunctionOpInterface function) {
    if (function.isExternal())
      return;
    TypeRange results = function.getResultTypes();
    for (Operation *op : getReturns(function))
      results = op->getOperandTypes();
    function.setType(
        function.cloneTypeWith(function.front().getArgumentTypes(), results));
  });
  return success();
}

namespace {
struct ConvertQuantOpsToQuant
    : RewritePass<quant_ops::impl::ConvertQuantOpsToQuantPassBase<
                      ConvertQuantOpsToQuant>,
                  func::FuncDialect, quant::QuantDialect> {
  void runOnOperation() override {
    Sweep sweep(getOperation());
    // Upstream has no products, so ours stay, on float operands.
    sweep.forEach<ProductOpInterface>([&](Operation *op) {
      for (OpOperand &operand : op->getOpOperands())
        if (getQuantizedType(operand.get()) && isFloatTensor(op->getResult(0)))
          operand.set(DequantizeOp::create(
              sweep, op->getLoc(),
              RankedTensorType::get(getShapeOf(operand.get()),
                                    sweep.getF32Type()),
              operand.get()));
    });
    sweep.forEach<func::CallIndirectOp>(
        [&](func::CallIndirectOp call) { makeCallDirect(sweep, call); });
    applyHandlers(sweep);
    if (failed(convertTypes(getOperation())))
      return signalPassFailure();
    sweep.forEach([&](Operation *op) {
      if (!isa<ParameterizedOpInterface, DequantizeOp, IntReprOp>(op))
        return;
      TentativeBuilder b(sweep, op);
      FailureOr<Value> replacement = convert(b, op);
      if (failed(replacement))
        return signalPassFailure();
      b.forwardAttributesToLast<quant::QuantizeCastOp, quant::DequantizeCastOp,
                                quant::StorageCastOp>(op);
      b.replace(op, *replacement);
    });
  }
};
} // namespace
