//===- ShortenBodies.h - Fewer instructions for the same codes ------------===//

#ifndef QUANT_OPS_LIB_CPU_TRANSFORMS_SHORTENBODIES_H
#define QUANT_OPS_LIB_CPU_TRANSFORMS_SHORTENBODIES_H

#include "CPU/Target/Target.h"

namespace mlir::quant_ops::cpu {

// These rewrite the scalar body of an op, and leave dead ops behind.

/// Replaces each long function from a byte to a byte by a table.
void tabulate(Block &body, const Target &target);

/// Rewrites the rounding to codes with fewer instructions, keeping its values.
void shortenRounding(Block &body, const Target &target);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TRANSFORMS_SHORTENBODIES_H
