//===- Folders.cpp - Folders of the ops -----------------------------------===//

#include "Dialect/Constants.h"
#include "Dialect/Shapes.h"
#include "Numerics/Formats.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>

using namespace mlir;
using namespace mlir::quant_ops;

/// Folds `op` to `value`. In a graph region that may be its own result, which
/// would claim a change in place, and so be folded for ever.
static OpFoldResult foldTo(Operation *op, Value value) {
  return value == op->getResult(0) ? OpFoldResult() : value;
}

template <typename PartOp>
static bool isPartOf(Value part, Value quantized) {
  auto op = part.getDefiningOp<PartOp>();
  return op && op.getInput() == quantized;
}

/// Whether `op` surely gives its result the parameters of `quantized`, which
/// has the same type.
static bool hasParametersOf(ParameterizedOpInterface op, Value quantized) {
  auto source = quantized.getDefiningOp<ParameterizedOpInterface>();
  Value zeroPoint = op.getZeroPoint();
  return (isPartOf<ScaleOp>(op.getScale(), quantized) ||
          (source && source.getScale() == op.getScale())) &&
         (!zeroPoint || isPartOf<ZeroPointOp>(zeroPoint, quantized) ||
          (source && source.getZeroPoint() == zeroPoint));
}

/// The same, by the values of constants. An accumulator has no operand for its
/// scale.
static bool hasConstantsOf(ParameterizedOpInterface op, Value quantized) {
  auto parameters = getConstantParameters(op->getResult(0));
  // Scales of 0 and -0 compare equal, but give other values.
  return parameters && parameters == getConstantParameters(quantized) &&
         llvm::all_of(*parameters, [](Parameter p) { return p.scale != 0; });
}

static OpFoldResult foldMake(ParameterizedOpInterface op) {
  auto storage = op.getInput().getDefiningOp<IntReprOp>();
  Value source = storage ? storage.getInput() : Value();
  if (!source || source.getType() != op->getResult(0).getType() ||
      (!hasParametersOf(op, source) && !hasConstantsOf(op, source)))
    return {};
  return foldTo(op, source);
}

OpFoldResult MakePerTensorOp::fold(FoldAdaptor) { return foldMake(*this); }
OpFoldResult MakePerChannelOp::fold(FoldAdaptor) { return foldMake(*this); }
OpFoldResult MakePerBlockOp::fold(FoldAdaptor) { return foldMake(*this); }
OpFoldResult MakeCustomOp::fold(FoldAdaptor) { return foldMake(*this); }

OpFoldResult IntReprOp::fold(FoldAdaptor) {
  Operation *source = getInput().getDefiningOp();
  if (isa_and_present<MakePerTensorOp, MakePerChannelOp, MakePerBlockOp,
                      MakeCustomOp>(source) &&
      source->getOperand(0).getType() == getType())
    return foldTo(*this, source->getOperand(0));
  return {};
}

/// Returns `values` as a constant of `type`, or null if they do not fill it.
template <typename T>
static Attribute getParameterAttr(Type type, ArrayRef<T> values) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  if (!tensor)
    return DenseElementsAttr::get(RankedTensorType::get({}, type), values)
        .template getSplatValue<Attribute>();
  if (!tensor.hasStaticShape() ||
      tensor.getNumElements() != static_cast<int64_t>(values.size()))
    return {};
  return DenseElementsAttr::get(tensor, values);
}

OpFoldResult ScaleOp::fold(FoldAdaptor) {
  if (auto source = getInput().getDefiningOp<ParameterizedOpInterface>())
    return source.getScale().getType() == getType()
               ? foldTo(*this, source.getScale())
               : OpFoldResult();
  if (auto scales = getConstantScales(getInput()))
    return getParameterAttr<float>(getType(), *scales);
  return {};
}

OpFoldResult ZeroPointOp::fold(FoldAdaptor) {
  auto source = getInput().getDefiningOp<ParameterizedOpInterface>();
  if (source && source.getZeroPoint().getType() == getType())
    return foldTo(*this, source.getZeroPoint());
  auto values = getConstantZeroPoints(getInput());
  if (!values || !llvm::all_of(*values, llvm::isInt<32>))
    return {};
  return getParameterAttr<int32_t>(getType(),
                                   llvm::to_vector_of<int32_t>(*values));
}

OpFoldResult RequantizeOp::fold(FoldAdaptor) {
  QuantizedTensorType type = getType();
  if (getMultiplier() || getInput().getType() != type ||
      !hasParametersOf(*this, getInput()) ||
      getCodeRange() != std::pair(type.getStorageMin(), type.getStorageMax()))
    return {};
  // The ratio must be 1 rather than NaN, and f32 must hold every difference.
  auto scales = getConstantScales(getInput());
  auto [least, greatest] = getZeroPointBounds(getInput());
  int64_t difference =
      std::max(type.getStorageMax() - least, greatest - type.getStorageMin());
  if (!scales || difference > (1 << 24) || !llvm::all_of(*scales, [](float s) {
        return std::isfinite(s) && s != 0;
      }))
    return {};
  return foldTo(*this, getInput());
}

OpFoldResult PackOp::fold(FoldAdaptor adaptor) {
  RankedTensorType type = getInput().getType();
  if (!type.hasStaticShape() || !getType().hasStaticShape())
    return {};
  unsigned width = type.getElementTypeBitWidth();
  bool fillsLastByte = type.getNumElements() % Packing(width).codes == 0;
  auto unpack = getInput().getDefiningOp<UnpackOp>();
  if (unpack && fillsLastByte && unpack.getInput().getType() == getType())
    return foldTo(*this, unpack.getInput());

  std::optional<ConstantData> data = ConstantData::get(adaptor.getInput());
  if (!data || (data->isSplat() && data->size() > kMaxExpandedSplat))
    return {};
  return DenseElementsAttr::get(getType(),
                                ArrayRef<uint8_t>(data->pack(width)));
}

OpFoldResult UnpackOp::fold(FoldAdaptor) {
  auto pack = getInput().getDefiningOp<PackOp>();
  if (pack && getType().hasStaticShape() &&
      pack.getInput().getType() == getType())
    return foldTo(*this, pack.getInput());
  return {};
}

/// Drops a bias that changes no sum. In floats only -0 is such a value.
template <typename OpTy>
static OpFoldResult foldNeutralBias(OpTy op, Attribute bias) {
  if (!bias ||
      (!matchPattern(bias, m_Zero()) && !matchPattern(bias, m_NegZeroFloat())))
    return {};
  op.getBiasMutable().clear();
  return op.getResult();
}

OpFoldResult ConvOp::fold(FoldAdaptor adaptor) {
  return foldNeutralBias(*this, adaptor.getBias());
}
OpFoldResult ConvTransposeOp::fold(FoldAdaptor adaptor) {
  return foldNeutralBias(*this, adaptor.getBias());
}
OpFoldResult MatmulOp::fold(FoldAdaptor adaptor) {
  return foldNeutralBias(*this, adaptor.getBias());
}
