//===- Heads.h - What the ops on attention heads share --------------------===//

#ifndef QUANT_OPS_LIB_IMPORT_ONNX_OPS_HEADS_H
#define QUANT_OPS_LIB_IMPORT_ONNX_OPS_HEADS_H

#include "Import/Common/Attention.h"
#include "Import/Onnx/Node.h"

namespace mlir::quant_ops::onnx {

// Those that return something return null or nothing after reporting a fault.

/// Reads a number of heads, which must be there.
std::optional<int64_t> readHeads(Node &n, StringRef attribute);

/// Checks that `x`, which messages call `name`, is
/// `[batch, tokens, heads * channels]`, and splits its last axis.
Tensor separateHeads(Node &n, Tensor x, StringRef name, int64_t heads);
/// The same, and then puts the heads before the tokens.
Tensor importHeads(Node &n, Tensor x, StringRef name, int64_t heads);

/// Checks that the tensors of `layer` suit each other.
LogicalResult checkAttention(Node &n, importer::Attention &layer);

/// Rotates `x`, whose tokens are along `tokenAxis`, by the rows of two tables
/// at `positions`. Those are `[batch, tokens]`, with or without a batch of 1.
Tensor importRotation(Node &n, Tensor x, int64_t tokenAxis, Tensor cosines,
                      Tensor sines, Tensor positions, bool isInterleaved);

} // namespace mlir::quant_ops::onnx

#endif // QUANT_OPS_LIB_IMPORT_ONNX_OPS_HEADS_H
