//===- Attention.cpp - The attention op -----------------------------------===//

#include "CPU/IR/Kernel.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops::cpu;

bool AttentionOp::isReadable(AffineMap map) {
  auto dividesInnerLoop = [&](AffineExpr expr) -> WalkResult {
    return failure(
        llvm::is_contained({AffineExprKind::Mod, AffineExprKind::FloorDiv,
                            AffineExprKind::CeilDiv},
                           expr.getKind()) &&
        llvm::any_of(
            llvm::seq(map.getNumDims() - 3, map.getNumDims()),
            [&](unsigned loop) { return expr.isFunctionOfDim(loop); }));
  };
  return map.getNumSymbols() == 0 &&
         llvm::none_of(map.getResults(), [&](AffineExpr result) {
           return result.walk(dividesInnerLoop).wasInterrupted();
         });
}

static LogicalResult verifyMaps(AttentionOp op) {
  SmallVector<Value> inputs = {op.getQuery(), op.getKeys(), op.getValues()};
  llvm::append_range(inputs, op.getExtras());
  if (op.getMaps().size() != inputs.size())
    return op.emitOpError()
           << "the number of maps (" << op.getMaps().size()
           << ") must be that of inputs (" << inputs.size() << ")";
  for (auto [input, attr] :
       llvm::zip(inputs, op.getMaps().getAsRange<AffineMapAttr>())) {
    AffineMap map = attr.getValue();
    if (map.getNumDims() != op.getNumLoops() ||
        map.getNumResults() != cast<ShapedType>(input.getType()).getRank() ||
        !AttentionOp::isReadable(map))
      return op.emitOpError()
             << "a map (" << attr << ") must go from the loops ("
             << op.getNumLoops() << ") to the dimensions of its input ("
             << input.getType() << "), and divide only the batch";
  }
  return success();
}

LogicalResult AttentionOp::verifyRegions() {
  if (!Target::lookup(getTargetName(), [&] { return emitOpError(); }))
    return failure();
  ArrayRef<int64_t> shape = getInit().getType().getShape();
  if (shape.size() < 2 || shape.back() < 1 || getDepth() < 1)
    return emitOpError() << "the result (" << getInit().getType()
                         << ") must have rows and static channels, and depth ("
                         << getDepth() << ") must be positive";
  if (bool(getScratch()) == bool(getResult()))
    return emitOpError("needs scratch on buffers, and takes none on tensors");
  if (failed(verifyMaps(*this)))
    return failure();

  Builder b(getContext());
  SmallVector<Type> types = {b.getF32Type()};
  types.append(shape.size(), b.getIndexType());
  for (Value extra : getExtras())
    types.push_back(getElementTypeOrSelf(extra));
  if (getRoundsWeights())
    types.push_back(b.getF32Type());
  Block &body = getScore().front();
  if (!llvm::equal(body.getArgumentTypes(), types) ||
      !isa<YieldOp>(body.back()) ||
      !body.back().getOperand(0).getType().isF32())
    return emitOpError() << "the region's arguments ("
                         << body.getArgumentTypes()
                         << ") must be a product, its indices and an element "
                            "of each extra ("
                         << types << "), and it must yield an f32";
  if (bool(cast<YieldOp>(body.back()).getWeight()) != getRoundsWeights())
    return emitOpError("must yield a weight just if it rounds them");
  return success();
}
