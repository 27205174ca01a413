//===- Descriptions.h - What the descriptions of targets share ------------===//

#ifndef QUANT_OPS_LIB_CPU_TARGET_DESCRIPTIONS_H
#define QUANT_OPS_LIB_CPU_TARGET_DESCRIPTIONS_H

#include "CPU/Target/Target.h"

namespace mlir::quant_ops::cpu {

/// Gives `target` its instructions, with a sum in each lane. Arithmetic on i32
/// and f32 follows them, at half the rate of the last, which works on i16.
Target withInstructions(Target target, ArrayRef<Instruction> own);

/// A core with no vectors and no caches, and as yet no instructions.
Target getScalarCore();

Target getArmDSP();
Target getHelium();

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TARGET_DESCRIPTIONS_H
