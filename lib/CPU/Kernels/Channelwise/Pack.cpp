//===- Pack.cpp - Packing the weights of a channelwise kernel -------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Kernels/Channelwise/Layout.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Gives `rows of a strip, planes, steps, steps of a group, O, K`. The strip's
/// last row comes first.
Value cpu::packChannelwise(ImplicitLocOpBuilder &b, Value weight,
                           const Problem &problem, const KernelPlan &plan) {
  int64_t k = plan.instruction->k, rows = plan.getTaskRows();
  ChannelwiseLayout layout(problem.window, problem.strides, problem.dilations,
                           problem.depth, k, rows);
  int64_t shift = (rows - 1) * layout.rowShift, depthPerStep = k / layout.taps;
  // A vector that the channels do not fill is loaded whole.
  int64_t spare =
      llvm::PowerOf2Ceil(plan.getTileColumns()) - plan.getTileColumns();
  weight = padTensor(b, convertElements(b, weight, plan.weight_type.getValue()),
                     {0, 0, shift, 0},
                     {spare, layout.depthSteps * depthPerStep - problem.depth,
                      layout.planes * layout.tapRows - problem.window[0],
                      layout.steps * layout.tapColumns - problem.window[1]});

  AffineExpr row, plane, step, depthStep, channel, i;
  bindDims(b.getContext(), row, plane, step, depthStep, channel, i);
  auto within = [&](AffineExpr outer, int64_t size) {
    return size == 1 ? outer : outer * size + i;
  };
  return buildElementwise(
      b,
      {rows, layout.planes, layout.steps, layout.depthSteps,
       getSize(b, weight, 0), k},
      [&](GenericBody &body) {
        return body.read(weight,
                         {channel, within(depthStep, depthPerStep),
                          row * layout.rowShift + within(plane, layout.tapRows),
                          within(step, layout.tapColumns)});
      });
}
