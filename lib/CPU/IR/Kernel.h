//===- Kernel.h - The ops of the kernels ----------------------------------===//

#ifndef QUANT_OPS_LIB_CPU_IR_KERNEL_H
#define QUANT_OPS_LIB_CPU_IR_KERNEL_H

#include "CPU/Target/Target.h"
#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "CPU/IR/KernelDialect.h.inc"
#include "CPU/IR/KernelEnums.h.inc"

#define GET_OP_CLASSES
#include "CPU/IR/Kernel.h.inc"

#endif // QUANT_OPS_LIB_CPU_IR_KERNEL_H
