//===- Plan.cpp - Planning a direct kernel --------------------------------===//

#include "CPU/Kernels/Algorithms.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// The rows that two tasks share are copied twice, so a task is at least this
/// many windows high if the second-level cache allows.
static constexpr int64_t kMinTaskWindows = 4;

std::optional<KernelPlan> cpu::planDirect(const CostModel &model,
                                          const Instruction &instruction) {
  const Problem &problem = model.problem;
  const Target &target = model.target;
  if (problem.window.size() != 2 || model.taps == 1 ||
      problem.dilations[1] != 1 || problem.blockSize || problem.partialSize ||
      problem.rowSizes[2] < 1 || !problem.hasStaticWidth)
    return std::nullopt;
  Type operand = instruction.getOperandType(model.context);
  int64_t operandBytes = instruction.operandWidth / 8;
  int64_t width = problem.rowSizes[2], stride = problem.strides[0];
  int64_t span = (problem.window[0] - 1) * problem.dilations[0] + 1;
  int64_t length = (width - 1) * problem.strides[1] + problem.window[1];
  // The last instruction of a window's row may read past it.
  int64_t rowSize =
      model.padRow(length * problem.depth + instruction.k, operand);
  int64_t rowBytes = rowSize * operandBytes;
  if (span > model.getInputBudget() / rowBytes)
    return std::nullopt;

  KernelPlan plan =
      model.createPlan(Algorithm::Direct, instruction, problem.weightType);
  int64_t depth = problem.window[0] *
                  roundUp(problem.window[1] * problem.depth, instruction.k);
  model.chooseTile(plan, width, depth, /*overlaps=*/true);
  int64_t patchRows =
      std::min(std::max(target.l1Bytes / 2 / rowBytes, kMinTaskWindows * span),
               model.getInputBudget() / rowBytes);
  int64_t height = std::max<int64_t>(estimateSize(problem.rowSizes[1]), 1);
  int64_t tasks = ceilDiv(height, (patchRows - span) / stride + 1);
  if (estimateBatch(problem.rowSizes[0]) < model.workers)
    tasks = roundUp(tasks, model.workers);
  plan.setTaskRows(ceilDiv(height, tasks));
  plan.setPrefetch(problem.groups == 1 && model.hasDistantInput());
  plan.setTaskColumns(problem.columns);
  patchRows = (plan.getTaskRows() - 1) * stride + span;
  model.addScratch(plan, {patchRows, rowSize}, operand);
  model.addScratch(plan, {width, plan.getTileColumns()}, problem.getSumType());

  int64_t lines = model.rows / width;
  double copies = problem.groups == 1
                      ? model.getCopyCycles(rowBytes)
                      : static_cast<double>(length) *
                            model.getCopyCycles(problem.depth * operandBytes);
  copies *= static_cast<double>(model.matrices * lines * patchRows) /
            static_cast<double>(plan.getTaskRows());
  Cycles cycles =
      model.getCycles(plan, lines * roundUp(width, plan.getTileRows()), depth);
  // The weights are not prefetched, so their time adds to that of the products.
  plan.cycles = copies + cycles.arithmetic + cycles.memory;
  return plan;
}
