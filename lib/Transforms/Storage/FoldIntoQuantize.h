//===- FoldIntoQuantize.h - What a quantize can absorb --------------------===//

#ifndef QUANT_OPS_LIB_TRANSFORMS_STORAGE_FOLDINTOQUANTIZE_H
#define QUANT_OPS_LIB_TRANSFORMS_STORAGE_FOLDINTOQUANTIZE_H

#include "Analysis/Parameters.h"
#include "Transforms/Sweep.h"
#include "Transforms/TentativeBuilder.h"

namespace mlir::quant_ops {

/// The code that `fn` gives for every parameter of `quantized`, if they agree.
std::optional<int64_t>
getCommonCode(Value quantized,
              function_ref<std::optional<int64_t>(Parameter)> fn);
/// The code that `op` gives `real`, if that is the same for every element.
std::optional<int64_t> getCode(QuantizeOp op, double real);

/// Refuses unless a greater code of `quantized` stands for a greater value.
LogicalResult checkOrder(TentativeBuilder &b, Value quantized);
/// Refuses unless `op` turns f32 into integer codes of at most 16 bits.
LogicalResult checkMovable(TentativeBuilder &b, QuantizeOp op);

/// Turns the clamps before `op` into its range. This changes no code.
LogicalResult foldClamp(PatternRewriter &rewriter, QuantizeOp op,
                        Origins &origins);

/// Turns a `quantize` of a `dequantize` into a `requantize`, or into nothing.
struct FoldToRequantize : SweepPattern<QuantizeOp> {
  using SweepPattern::SweepPattern;
  LogicalResult rewrite(QuantizeOp op, PatternRewriter &rewriter,
                        MatchCache &) const override;
};

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_TRANSFORMS_STORAGE_FOLDINTOQUANTIZE_H
