//===- Frames.h - The state of one run, in LLVM IR ------------------------===//
//
// Compiled code shares nothing between runs, and cannot unwind. So what a run
// needs is in a frame on the stack of the function that the host calls: whether
// a check has failed, the host's threads, and a pointer to anything else. Code
// is built as if the frame were at hand everywhere, and `passFrames` then adds
// it as a parameter of the functions that turn out to need it.
//
//===----------------------------------------------------------------------===//

#ifndef QUANT_OPS_LIB_RUNTIME_FRAMES_H
#define QUANT_OPS_LIB_RUNTIME_FRAMES_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/Error.h"

namespace mlir::quant_ops {

/// The fields of a frame. Each takes the room of a pointer.
enum class FrameField : uint8_t { HasFailed, Parallel, Pool, Host };

/// Returns a builder in a new function for the host to call, which takes
/// pointers and gives a status.
llvm::IRBuilder<> startRunFunction(llvm::Module &module,
                                   const llvm::Twine &name,
                                   size_t numParameters);

/// Starts a run in the function that `b` builds, which must return an i32. It
/// returns 1 if the run fails. `parallel` is a `ParallelFunction` or null, and
/// takes `pool`.
void createFrame(llvm::IRBuilderBase &b, llvm::Value *parallel,
                 llvm::Value *pool, llvm::Value *host);

/// States that the function that `b` builds has `frame` by its own means.
void useFrame(llvm::IRBuilderBase &b, llvm::Value *frame);

llvm::Value *getFrame(llvm::IRBuilderBase &b);
llvm::Value *getFieldAddress(llvm::IRBuilderBase &b, llvm::Value *frame,
                             FrameField field);
llvm::Value *loadField(llvm::IRBuilderBase &b, llvm::Value *frame,
                       FrameField field);

/// Passes the frame to each function that needs it, and makes every caller
/// return once `failFunctionName` has been called. It first inlines the
/// functions that are marked for that.
llvm::Error passFrames(llvm::Module &module);

/// The calls of the function `name`, if there is one.
llvm::SmallVector<llvm::CallInst *> getCalls(llvm::Module &module,
                                             llvm::StringRef name);

/// Makes the run fail if `malloc` or `placeFunctionName` has no memory.
void checkAllocations(llvm::Module &module);

/// Makes the run fail where an integer division would trap.
void checkDivisions(llvm::Module &module);

/// Makes each call of a task run its shares, on the frame's threads if there
/// are any.
void launchTasks(llvm::Module &module);

/// Marks a call that goes to the host, which must get no frame.
void markAsHostCall(llvm::CallInst *call);

} // namespace mlir::quant_ops

#endif // QUANT_OPS_LIB_RUNTIME_FRAMES_H
