//===- Kernel.h - The kernel op -------------------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_IR_KERNEL_H
#define QUANT_OPS_LIB_CPU_IR_KERNEL_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "CPU/IR/KernelDialect.h.inc"
#include "CPU/IR/KernelEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "CPU/IR/KernelAttrs.h.inc"

#define GET_OP_CLASSES
#include "CPU/IR/Kernel.h.inc"

namespace mlir::quant_ops::cpu {

/// The number of products that one step adds to a lane.
int64_t getDepth(Step step);
/// The types of a step's factors, and of its sums.
Type getFactorType(MLIRContext *context, Step step);
Type getSumType(MLIRContext *context, Step step);

/// The number of consecutive weights of a column that are packed together.
/// Codes narrower than a byte fill a 32-bit lane from the bottom up; for pairs,
/// the even ones its low half and the odd ones its high half. They are unsigned
/// for the float step, and all other integer codes are signed.
int64_t getWeightsPerLoad(Step step, Type weightType);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_IR_KERNEL_H
