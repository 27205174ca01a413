//===- Buffers.h - The steps that the back end's passes share -------------===//

#ifndef QUANT_OPS_LIB_CPU_BACKEND_BUFFERS_H
#define QUANT_OPS_LIB_CPU_BACKEND_BUFFERS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Support/LLVM.h"
#include <cstdint>

namespace mlir::quant_ops::cpu {

inline bool isBuffer(Type type) { return isa<BaseMemRefType>(type); }

/// Whether `type` is a memref of numbers with static sizes and no gaps.
inline bool isStaticAndDense(Type type) {
  auto memref = dyn_cast<MemRefType>(type);
  return memref && memref.hasStaticShape() && memref.getLayout().isIdentity() &&
         !memref.getMemorySpace() &&
         memref.getElementType().isIntOrIndexOrFloat();
}

/// Rewrites the ops that have no bufferization, or a poor one.
void decomposeTensorOps(ModuleOp module);

/// Where a tensor is computed in a `tensor.empty` and then inserted into
/// another, computes it in that slice of the other instead.
void computeInSlices(ModuleOp module);

/// Inserts the copies after which every op can write its destination in place.
LogicalResult insertCopies(ModuleOp module);

/// Replaces dynamic expansions, and slices that drop dimensions, by casts.
void lowerViews(ModuleOp module);

/// Gives each static buffer that a loop carries one place outside the loop.
/// The loops must own what they carry, as they do after `insertCopies`.
void carryByCopying(ModuleOp module);

/// Prepares `module` for an `index` of `width` bits. Reports the first buffer
/// or constant that does not fit, since upstream's lowering would wrap it.
LogicalResult fitIndexWidth(ModuleOp module, unsigned width);

/// The buffer of which `view` is the whole, with its elements in the same
/// order.
Value skipReshapes(Value view);

/// Returns a detached private function that does what `op` does, and gives the
/// values that a call must pass.
func::FuncOp cloneIntoFunction(Operation *op,
                               SmallVectorImpl<Value> &arguments);

struct Placement {
  int64_t size;
  /// The first and the last time at which the buffer is in use.
  unsigned first, last;
  int64_t offset = 0;
};

/// Puts each buffer, largest first, in the lowest gap that is free for all its
/// lifetime. Returns the bytes that they take together.
int64_t assignOffsets(MutableArrayRef<Placement> buffers);

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_BACKEND_BUFFERS_H
