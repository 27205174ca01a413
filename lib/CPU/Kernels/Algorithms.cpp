//===- Algorithms.cpp - Choosing among the algorithms ---------------------===//

#include "CPU/Kernels/Algorithms.h"

#include "mlir/IR/Remarks.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Prefers an instruction on bytes, where the input and the weights fit one.
static const Instruction &chooseInstruction(const CostModel &model) {
  const Problem &problem = model.problem;
  if (problem.hasByteInput && !problem.blockSize &&
      problem.weightType.isInteger(8))
    if (const Instruction *onBytes = model.target.findInstruction(
            problem.weightType, problem.weightMagnitude))
      return *onBytes;
  return *problem.instruction;
}

/// Returns `instruction`, and those of other shapes that could replace it.
static SmallVector<const Instruction *>
getShapes(const CostModel &model, const Instruction &instruction) {
  SmallVector<const Instruction *> shapes = {&instruction};
  if (model.problem.blockSize || model.problem.partialSize)
    return shapes;
  for (const Instruction &other : model.target.shapedInstructions)
    if (other.operandWidth == instruction.operandWidth)
      shapes.push_back(&other);
  return shapes;
}

std::string cpu::getKernelName(const KernelPlan &plan) {
  std::string text = stringifyAlgorithm(plan.getAlgorithm()).str();
  llvm::raw_string_ostream os(text);
  if (int64_t side = plan.getWinogradSide())
    os << llvm::formatv(" F({0}x{0}, 3x3)", side);
  os << " with " << plan.getInstructionName();
  return text;
}

static std::string describe(const KernelPlan &plan) {
  std::string text = getKernelName(plan);
  llvm::raw_string_ostream os(text);
  os << llvm::formatv(", tile {0}x{1}, task {2}x{3}", plan.getTileRows(),
                      plan.getTileColumns(), plan.getTaskRows(),
                      plan.getTaskColumns());
  os << llvm::formatv(": {0:F0} cycles", plan.cycles);
  return text;
}

KernelPlan cpu::choosePlan(const CostModel &model, Location loc) {
  const Instruction &instruction = chooseInstruction(model);
  SmallVector<KernelPlan, 0> candidates;
  for (const Instruction *shape : getShapes(model, instruction)) {
    candidates.push_back(planGemm(model, *shape));
    if (std::optional<KernelPlan> direct = planDirect(model, *shape))
      candidates.push_back(*direct);
  }
  candidates.append(planWinograd(model));
  if (suitsChannelwise(model.problem, model.target) && !model.problem.blockSize)
    for (const Instruction *shape : getShapes(model, instruction))
      if (shape->n == model.target.lanes)
        candidates.push_back(planChannelwise(model, *shape));
  const KernelPlan &best =
      *llvm::min_element(candidates, [](const auto &x, const auto &y) {
        return x.cycles < y.cycles;
      });
  auto options = remark::RemarkOpts::name("cost-model").category("quant-ops");
  for (const KernelPlan &plan : candidates)
    if (auto remark = remark::analysis(loc, options))
      remark << remark::add("{0} {1}", &plan == &best ? "chose" : "rejected",
                            describe(plan));
  return best;
}

Weights cpu::packWeights(ImplicitLocOpBuilder &b, Weights weights,
                         const Problem &problem, const KernelPlan &plan,
                         unsigned depthDim) {
  switch (plan.getAlgorithm()) {
  case Algorithm::Gemm:
    return packGemm(b, weights, problem, plan, depthDim);
  case Algorithm::Direct:
    weights.codes = packDirect(b, weights.codes, problem, plan);
    return weights;
  case Algorithm::Winograd:
    weights.codes = packWinograd(b, weights.codes, problem, plan);
    return weights;
  case Algorithm::Channelwise:
    weights.codes = packChannelwise(b, weights.codes, problem, plan);
    return weights;
  }
  llvm_unreachable("unknown algorithm");
}

void cpu::emitKernel(VectorBuilder &b, KernelOp op) {
  switch (op.getAlgorithm()) {
  case Algorithm::Gemm:
    return emitGemm(b, op);
  case Algorithm::Direct:
    return emitDirect(b, op);
  case Algorithm::Winograd:
    return emitWinograd(b, op);
  case Algorithm::Channelwise:
    return emitChannelwise(b, op);
  }
}
