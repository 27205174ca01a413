//===- Sources.h - What the operands of attention are made from -----------===//
//
// An `Element` here has a map from the loops of `quant_cpu.attention`, whose
// last three are the row, the key and the channel.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_SOURCES_H
#define QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_SOURCES_H

#include "Analysis/Elements.h"

namespace mlir::quant_ops::cpu {

/// The element of `tensor` at the last of `indices`, which broadcast to it.
Element getElementAt(Value tensor, ArrayRef<AffineExpr> indices,
                     unsigned numLoops);

/// The same element before a reshape, if the attention op can read it there.
std::optional<Element> skipReshape(Element element);

/// The same element before transposes, broadcasts and reshapes, as far as that
/// saves a copy. If `scale` is not null, this also passes products with
/// constants, and multiplies `scale` by those.
Element findSource(Element element, double *scale = nullptr);

struct Softmax {
  /// Matches a softmax along the keys, as one op or spelled out.
  static std::optional<Softmax> match(Element weights);

  Element scores;
  /// Whether a select replaces each NaN of its result by 0.
  bool zeroesNaN;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TRANSFORMS_ATTENTION_SOURCES_H
