//===- Attention.h - Scaled dot-product attention -------------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_COMMON_ATTENTION_H
#define QUANT_OPS_LIB_IMPORT_COMMON_ATTENTION_H

#include "Import/Common/LayerBuilder.h"

namespace mlir::quant_ops::importer {

/// Attention as all its spellings have it in common. It becomes a product, one
/// generic on the scores, a softmax and another product, which a back end can
/// fuse. Masks are computed where the scores are, and heads that share their
/// keys are a broadcast in the products, so neither takes memory.
struct Attention {
  /// Their axes are the batch, the heads, the tokens and the channels. There
  /// may be fewer heads of keys and values, each for a run of query heads.
  Tensor queries, keys, values;
  /// The factor of the scores, or nothing for the inverse root of the channels.
  std::optional<float> scale;
  /// If this is positive, a score `x` then becomes `cap * tanh(x / cap)`.
  float cap = 0;

  // All the tensors below are optional. They broadcast to the scores, whose
  // axes are the batch, the query heads, the queries and the keys.

  /// It is added to the scores.
  Tensor bias;
  /// A key is masked where `mask` is not positive, or if its position is below
  /// `firstKeys` or not below `keyCounts`. That adds `penalty` to its score.
  Tensor mask, firstKeys, keyCounts;
  float penalty = -INFINITY;

  /// Query `i` is at the position `offset + offsets + i` among the keys. It
  /// sees at most `keysBefore` and `keysAfter` others on each side of that.
  Index offset;
  Tensor offsets;
  std::optional<int64_t> keysBefore, keysAfter;

  /// One more score for each query, which takes part in the softmax and has no
  /// value.
  Tensor sinks;
  /// Whether a query that sees no key gives zeros, rather than NaN.
  bool allowsBlindQueries = false;

  /// The steps that the scores go through.
  enum class Stage : uint8_t { Scaled, Capped, Masked, Weights };

  /// The result has the axes of `queries`, and the channels of `values`.
  Tensor build(LayerBuilder &b) const;
  /// Builds the scores on their own, for a model that returns them.
  Tensor buildScores(LayerBuilder &b, Stage stage) const;
};

/// Makes `[batch, heads, tokens, channels]` into
/// `[batch, tokens, heads * channels]`.
Tensor mergeHeads(LayerBuilder &b, Tensor x);

/// Writes the tokens of `update` into `cache`, both of which have their heads
/// before their tokens. `positions` has the first token's place for each entry
/// of the batch.
Tensor updateCache(LayerBuilder &b, Tensor cache, Tensor update,
                   Tensor positions);

} // namespace mlir::quant_ops::importer

#endif // QUANT_OPS_LIB_IMPORT_COMMON_ATTENTION_H
