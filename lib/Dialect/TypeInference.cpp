//===- TypeInference.cpp - Result types that follow from operands ---------===//

#include "Dialect/Constraints.h"
#include "Dialect/Shapes.h"
#include "Numerics/Formats.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops;

using Components = SmallVectorImpl<ShapedTypeComponents>;

/// Infers the result's shape by building a detached op whose result has only
/// dynamic sizes, and reading its size rules. The op is null if it is invalid.
template <typename OpTy>
static OwningOpRef<OpTy>
buildProbe(Location loc, ValueRange operands,
           const typename OpTy::Properties &properties) {
  OpBuilder b(loc.getContext());
  // A bias decides no size, and its type depends on the form.
  operands = operands.take_front(2);
  size_t rank = 0;
  for (Value operand : operands)
    rank = std::max(rank, getShapeOf(operand).size());
  Type type = RankedTensorType::get(SmallVector(rank, ShapedType::kDynamic),
                                    b.getF32Type());
  OwningOpRef<OpTy> probe = OpTy::create(b, loc, type, operands, properties);
  if (failed(probe->verifyInvariants()))
    return {};
  return probe;
}

//===----------------------------------------------------------------------===//
// Element ops
//===----------------------------------------------------------------------===//

QuantizedTensorType
quant_ops::inferQuantizedType(QuantizedParts parts,
                              GranularityAttrInterface granularity,
                              bool isUnsigned) {
  Builder b(granularity.getContext());
  Type storage = getElementTypeOrSelf(parts.storage), zeroPoint;
  if (isUnsigned)
    storage =
        b.getIntegerType(storage.getIntOrFloatBitWidth(), /*isSigned=*/false);
  if (parts.zeroPoint)
    zeroPoint = isFloat(parts.zeroPoint) ? getElementTypeOrSelf(parts.zeroPoint)
                                         : b.getI32Type();
  return QuantizedTensorType::get(
      b.getContext(), getShapeOf(parts.storage), storage, granularity,
      zeroPoint, cast<FloatType>(getElementTypeOrSelf(parts.scale)),
      /*withOffset=*/isa_and_present<Float16Type>(zeroPoint), /*table=*/{});
}

void IntReprOp::build(OpBuilder &builder, OperationState &state, Value input) {
  build(builder, state, getQuantizedType(input).getStorageTensorType(), input);
}

void ScaleOp::build(OpBuilder &builder, OperationState &state, Value input) {
  build(builder, state, getQuantizedType(input).getScalePartType(), input);
}

void ZeroPointOp::build(OpBuilder &builder, OperationState &state,
                        Value input) {
  build(builder, state, getQuantizedType(input).getZeroPointPartType(), input);
}

void DequantizeOp::build(OpBuilder &builder, OperationState &state, Value input,
                         Type elementType) {
  build(builder, state,
        RankedTensorType::get(getShapeOf(input),
                              elementType ? elementType : builder.getF32Type()),
        input);
}

LogicalResult DequantizeOp::inferReturnTypeComponents(MLIRContext *,
                                                      std::optional<Location>,
                                                      Adaptor adaptor,
                                                      Components &results) {
  results.emplace_back(getShapeOf(adaptor.getInput()));
  return success();
}

static int64_t getPackedSize(Value input) {
  auto type = cast<RankedTensorType>(input.getType());
  return type.hasStaticShape()
             ? Packing(type.getElementType()).countBytes(type.getNumElements())
             : ShapedType::kDynamic;
}

void PackOp::build(OpBuilder &builder, OperationState &state, Value input) {
  build(builder, state,
        RankedTensorType::get(getPackedSize(input), builder.getI8Type()),
        input);
}

LogicalResult PackOp::inferReturnTypeComponents(MLIRContext *context,
                                                std::optional<Location>,
                                                Adaptor adaptor,
                                                Components &results) {
  results.emplace_back(ArrayRef(getPackedSize(adaptor.getInput())),
                       IntegerType::get(context, 8));
  return success();
}

//===----------------------------------------------------------------------===//
// Products
//===----------------------------------------------------------------------===//

QuantizedTensorType quant_ops::getAccumulatorType(ProductOpInterface op,
                                                  ArrayRef<int64_t> shape) {
  Builder b(op->getContext());
  GranularityAttrInterface granularity = b.getAttr<PerTensorAttr>();
  if (QuantizedTensorType weight = getQuantizedType(op.getRhs());
      weight && !weight.isPerTensor())
    granularity = b.getAttr<PerChannelAttr>(op.getResultChannelAxis());
  return QuantizedTensorType::get(shape, b.getI32Type(), granularity,
                                  /*symmetric=*/true);
}

/// Sets the result's type of a product that is otherwise complete. If its
/// operands are invalid, that is reported, and the op will not verify.
template <typename OpTy>
static void inferProductType(OperationState &state, Type elementType) {
  OwningOpRef<OpTy> probe =
      buildProbe<OpTy>(state.location, state.operands,
                       state.getOrAddProperties<typename OpTy::Properties>());
  if (!probe)
    return;
  SmallVector<int64_t> shape = SizeRules(*probe).getResultShape();
  state.types[0] = elementType.isInteger()
                       ? Type(getAccumulatorType(*probe, shape))
                       : RankedTensorType::get(shape, elementType);
}

/// A product's operands do not decide its element type.
template <typename OpTy>
static LogicalResult
inferProductShape(MLIRContext *context, std::optional<Location> loc,
                  typename OpTy::Adaptor adaptor, Components &results) {
  OwningOpRef<OpTy> probe =
      buildProbe<OpTy>(loc.value_or(UnknownLoc::get(context)),
                       adaptor.getOperands(), adaptor.getProperties());
  if (probe)
    results.emplace_back(SizeRules(*probe).getResultShape());
  return success(bool(probe));
}

/// Returns null if `values` are all what an absent attribute stands for.
static DenseI64ArrayAttr omitDefault(Builder &b, ArrayRef<int64_t> values,
                                     int64_t implied) {
  return llvm::count(values, implied) == llvm::size(values)
             ? nullptr
             : b.getDenseI64ArrayAttr(values);
}

void ConvOp::build(OpBuilder &b, OperationState &state, Value lhs, Value rhs,
                   Value bias, Type elementType, ArrayRef<int64_t> strides,
                   ArrayRef<int64_t> dilations, ArrayRef<int64_t> padding,
                   int64_t groups, bool channelsLast) {
  build(b, state, elementType, lhs, rhs, bias, omitDefault(b, strides, 1),
        omitDefault(b, dilations, 1), omitDefault(b, padding, 0), groups,
        channelsLast);
  inferProductType<ConvOp>(state, elementType);
}

void ConvTransposeOp::build(OpBuilder &b, OperationState &state, Value lhs,
                            Value rhs, Value bias, Type elementType,
                            ArrayRef<int64_t> strides,
                            ArrayRef<int64_t> dilations,
                            ArrayRef<int64_t> padding, int64_t groups,
                            bool channelsLast,
                            ArrayRef<int64_t> outputPadding) {
  build(b, state, elementType, lhs, rhs, bias, omitDefault(b, strides, 1),
        omitDefault(b, dilations, 1), omitDefault(b, padding, 0), groups,
        channelsLast, omitDefault(b, outputPadding, 0));
  inferProductType<ConvTransposeOp>(state, elementType);
}

void MatmulOp::build(OpBuilder &b, OperationState &state, Value lhs, Value rhs,
                     Value bias, Type elementType, bool transposeB) {
  build(b, state, elementType, lhs, rhs, bias, transposeB);
  inferProductType<MatmulOp>(state, elementType);
}

LogicalResult ConvOp::inferReturnTypeComponents(MLIRContext *context,
                                                std::optional<Location> loc,
                                                Adaptor adaptor,
                                                Components &results) {
  return inferProductShape<ConvOp>(context, loc, adaptor, results);
}

LogicalResult ConvTransposeOp::inferReturnTypeComponents(
    MLIRContext *context, std::optional<Location> loc, Adaptor adaptor,
    Components &results) {
  return inferProductShape<ConvTransposeOp>(context, loc, adaptor, results);
}

LogicalResult MatmulOp::inferReturnTypeComponents(MLIRContext *context,
                                                  std::optional<Location> loc,
                                                  Adaptor adaptor,
                                                  Components &results) {
  return inferProductShape<MatmulOp>(context, loc, adaptor, results);
}
