//===- TransformOps.h - The patterns, for transform scripts ---------------===//

#ifndef QUANT_OPS_TRANSFORMOPS_TRANSFORMOPS_H
#define QUANT_OPS_TRANSFORMOPS_TRANSFORMOPS_H

namespace mlir {
class DialectRegistry;

namespace quant_ops {

/// Adds `transform.apply_patterns.quant_ops.*` and
/// `transform.apply_conversion_patterns.quant_ops.*` to the transform dialect.
void registerTransformDialectExtension(DialectRegistry &registry);

} // namespace quant_ops
} // namespace mlir

#endif // QUANT_OPS_TRANSFORMOPS_TRANSFORMOPS_H
