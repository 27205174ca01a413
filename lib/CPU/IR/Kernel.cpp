//===- Kernel.cpp - The kernel op -----------------------------------------===//

#include "CPU/IR/Kernel.h"

#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops::cpu;

void KernelOp::build(OpBuilder &b, OperationState &state, Value input,
                     Value weights, Value init, const Properties &plan) {
  state.addOperands({input, weights, init});
  state.addTypes(init.getType());
  Properties &properties = state.getOrAddProperties<Properties>() = plan;
  // The optional operands between these three start out empty.
  properties.operandSegmentSizes = {
      /*input=*/1, 0, /*weights=*/1, 0, 0, 0, 0, 0, 0, /*init=*/1, 0};
  OpBuilder::InsertionGuard guard(b);
  Block *body = b.createBlock(state.addRegion(), {}, getElementTypeOrSelf(init),
                              state.location);
  YieldOp::create(b, state.location, body->getArgument(0));
}

bool KernelOp::centresInput() {
  return getInstruction().isFloat || multipliesRawCodes() ||
         !getElementTypeOrSelf(getInput())
              .isInteger(getInstruction().operandWidth);
}

static LogicalResult verifyShapes(KernelOp op) {
  size_t rank = op.getWindow().size();
  for (auto [name, entries] : {std::pair("strides", op.getStrides()),
                               {"dilations", op.getDilations()},
                               {"start", op.getStart()}})
    if (entries.size() != rank)
      return op.emitOpError()
             << name << " ([" << entries
             << "]) must have as many entries as the window (" << rank << ")";
  for (auto [name, type] : {std::pair("input", op.getInput().getType()),
                            {"result", op.getInit().getType()}}) {
    ArrayRef<int64_t> shape = cast<ShapedType>(type).getShape();
    if (rank ? shape.size() != rank + 2 : shape.size() < 2)
      return op.emitOpError()
             << "the " << name << " (" << type << ") must have rank "
             << rank + 2 << (rank ? "" : " or more");
    if (shape.back() < 1 || shape.back() % op.getGroups() != 0)
      return op.emitOpError() << "the channels of the " << name << " (" << type
                              << ") must be a static multiple of groups ("
                              << op.getGroups() << ")";
  }
  int64_t limit =
      rank ? 0 : cast<ShapedType>(op.getInit().getType()).getRank() - 2;
  if (op.getBatchRank() < 0 || op.getBatchRank() > limit)
    return op.emitOpError() << "batch_rank (" << op.getBatchRank()
                            << ") must be from 0 to " << limit;
  return success();
}

static LogicalResult verifyParameter(KernelOp op, StringRef name,
                                     ValueRange levels, ArrayRef<int64_t> spans,
                                     bool hasCodes) {
  if (levels.empty() ||
      (levels.size() == 1u + hasCodes && spans.size() == levels.size() &&
       *llvm::min_element(spans) > 0))
    return success();
  return op.emitOpError() << "the number of " << name << " (" << levels.size()
                          << ") must be " << 1 + hasCodes
                          << ", each with a positive span ([" << spans << "])";
}

static LogicalResult verifyPlan(KernelOp op) {
  const Instruction &instruction = op.getInstruction();
  if (op.getAlgorithm() != Algorithm::Channelwise &&
      op.getTileColumns() % instruction.n != 0)
    return op.emitOpError() << "the tile's columns (" << op.getTileColumns()
                            << ") must be a multiple of the instruction's ("
                            << instruction.n << ")";
  if (failed(verifyParameter(op, "scales", op.getScales(), op.getScaleSpans(),
                             op.getScaleCodes().has_value())) ||
      failed(verifyParameter(op, "offsets", op.getOffsets(),
                             op.getOffsetSpans(),
                             op.getOffsetCodes().has_value())))
    return failure();
  if (!op.getOffsets().empty() && (op.getScales().empty() || op.getUnmasked()))
    return op.emitOpError(
        "offsets need scales, and weights that are not unmasked");
  if ((!op.getScales().empty() || op.getWeightZeroPoints() || op.getTable() ||
       op.getUnmasked()) &&
      op.getBlockSize() < 1)
    return op.emitOpError() << "block_size (" << op.getBlockSize()
                            << ") must be positive if the weights have "
                               "parameters or are unmasked";
  if (op.getRowSpan() < 1)
    return op.emitOpError()
           << "row_span (" << op.getRowSpan() << ") must be positive";
  if (op.getShortSteps() < 1 ||
      (op.getShortSteps() > 1 && !instruction.hasShortSums))
    return op.emitOpError() << "short_steps (" << op.getShortSteps()
                            << ") must be positive, and 1 unless the "
                               "instruction has sums of i16";
  // A load brings at most this many weights of a column.
  constexpr int64_t kMinPartialSize = 16;
  if (int64_t size = op.getPartialSize();
      size && (size < kMinPartialSize || op.getAlgorithm() != Algorithm::Gemm ||
               instruction.isFloat || op.getUnmasked()))
    return op.emitOpError()
           << "partial_size (" << size << ") must be at least "
           << kMinPartialSize
           << ", and needs a gemm of integers that is not unmasked";

  size_t buffers = op.getPredecode() ? 3 : 2;
  if (op.getAlgorithm() == Algorithm::Winograd) {
    buffers = 4;
    if (op.getWindow() != ArrayRef<int64_t>({3, 3}) ||
        !llvm::is_contained({2, 4}, op.getWinogradSide()))
      return op.emitOpError()
             << "winograd needs the window ([" << op.getWindow()
             << "]) to be [3, 3], and winograd_side (" << op.getWinogradSide()
             << ") to be 2 or 4";
  } else if (op.getAlgorithm() != Algorithm::Gemm) {
    buffers = op.getAlgorithm() == Algorithm::Direct ? 2 : 1;
    if (op.getWindow().size() != 2)
      return op.emitOpError()
             << stringifyAlgorithm(op.getAlgorithm()) << " needs the window (["
             << op.getWindow() << "]) to have 2 dimensions";
  }
  size_t operands = op.getResult() ? 0 : buffers;
  if (op.getScratchTypes().size() != buffers ||
      op.getScratch().size() != operands)
    return op.emitOpError()
           << "the number of scratch types (" << op.getScratchTypes().size()
           << ") must be " << buffers << ", and that of scratch operands ("
           << op.getScratch().size() << ") must be " << operands;
  return success();
}

static LogicalResult verifyEpilogue(KernelOp op) {
  if (op.getExtraMaps().size() != op.getExtras().size())
    return op.emitOpError()
           << "the number of extra_maps (" << op.getExtraMaps().size()
           << ") must be that of extras (" << op.getExtras().size() << ")";
  unsigned rank = cast<ShapedType>(op.getInit().getType()).getRank();
  for (auto [extra, map] : llvm::zip(
           op.getExtras(), op.getExtraMaps().getAsRange<AffineMapAttr>())) {
    auto type = dyn_cast<ShapedType>(extra.getType());
    if (map.getValue().getNumDims() != rank ||
        map.getValue().getNumResults() != (type ? type.getRank() : 0))
      return op.emitOpError()
             << "a map (" << map << ") must go from the result's dimensions ("
             << rank << ") to those of its extra (" << extra.getType() << ")";
  }
  SmallVector<Type> types = {op.getInstruction().getSumType(op.getContext())};
  if (!op.getScales().empty())
    types[0] = Float32Type::get(op.getContext());
  else if (op.getPartialSize())
    types[0] = IntegerType::get(op.getContext(), 64);
  for (Value extra : op.getExtras())
    types.push_back(getElementTypeOrSelf(extra));
  Block &body = op.getEpilogue().front();
  if (!llvm::equal(body.getArgumentTypes(), types))
    return op.emitOpError()
           << "the epilogue's arguments (" << body.getArgumentTypes()
           << ") must be a sum and an element of each extra (" << types << ")";
  Type element = getElementTypeOrSelf(op.getInit());
  if (!isa<YieldOp>(body.back()) ||
      body.back().getOperand(0).getType() != element)
    return op.emitOpError()
           << "the epilogue's result (" << body.back().getOperandTypes()
           << ") must be a quant_cpu.yield of the result's element type ("
           << element << ")";
  return success();
}

LogicalResult KernelOp::verifyRegions() {
  if (!Target::lookup(getTargetName(), [&] { return emitOpError(); }))
    return failure();
  if (!getTarget().lookupInstruction(getInstructionName()))
    return emitOpError() << "the instruction (" << getInstructionName()
                         << ") must be one that the target (" << getTargetName()
                         << ") has";
  SmallVector<int64_t> sizes = {getGroups(), getTileRows(), getTileColumns(),
                                getTaskRows(), getTaskColumns()};
  if (*llvm::min_element(sizes) < 1)
    return emitOpError() << "groups and the sizes of the tile and the task ("
                         << sizes << ") must be positive";
  return failure(failed(verifyShapes(*this)) || failed(verifyPlan(*this)) ||
                 failed(verifyEpilogue(*this)));
}
