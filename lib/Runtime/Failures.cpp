//===- Failures.cpp - From a failed check to a returned status ------------===//

#include "Runtime/CInterface.h"

#include "CPU/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

static SmallVector<CallInst *> getCalls(Function *function) {
  SmallVector<CallInst *> calls;
  if (function)
    for (Use &use : function->uses())
      if (auto *call = dyn_cast<CallInst>(use.getUser());
          call && call->isCallee(&use))
        calls.push_back(call);
  return calls;
}

static FunctionType *appendPointer(FunctionType *type) {
  auto parameters = to_vector(type->params());
  parameters.push_back(PointerType::getUnqual(type->getContext()));
  return FunctionType::get(type->getReturnType(), parameters,
                           /*isVarArg=*/false);
}

/// Replaces `old` by a function with a pointer as one more parameter.
static void appendParameter(Function *old) {
  Function *function =
      Function::Create(appendPointer(old->getFunctionType()), old->getLinkage(),
                       "", old->getParent());
  function->copyAttributesFrom(old);
  function->takeName(old);
  function->splice(function->begin(), old);
  for (auto [from, to] : zip_first(old->args(), function->args()))
    from.replaceAllUsesWith(&to);
  old->replaceAllUsesWith(function);
  old->eraseFromParent();
}

namespace {
class FailureLowering {
public:
  explicit FailureLowering(Function &root)
      : root(root), module(*root.getParent()) {}

  void run() {
    SmallVector<CallInst *> failures =
        getCalls(module.getFunction(mlir::quant_ops::cpu::failFunctionName));
    SmallVector<CallInst *> allocations =
        getCalls(module.getFunction("malloc"));
    for (CallInst *call : concat<CallInst *>(failures, allocations))
      markFallible(call->getFunction());
    findFallibleCalls();
    for (Function *function : fallible)
      appendParameter(function);

    for (CallInst *call : failures) {
      endInFailure(call->getParent());
      call->eraseFromParent();
    }
    for (CallInst *call : allocations) {
      IRBuilder<> b(call->getNextNode());
      Value *isNull = b.CreateIsNull(call);
      failIf(b, b.CreateAnd(isNull, b.CreateIsNotNull(call->getArgOperand(0))));
    }
    for (CallInst *call : fallibleCalls)
      passFlag(call);
  }

private:
  void markFallible(Function *function) {
    if (function != &root)
      fallible.insert(function);
  }

  void markFallible(CallInst *call) {
    fallibleCalls.push_back(call);
    markFallible(call->getFunction());
  }

  /// An indirect call may reach any function whose address is taken, so all of
  /// those take the flag, and all such calls pass it.
  void findFallibleCalls() {
    for (Function &function : module) {
      if (!function.isDeclaration() && function.hasAddressTaken())
        markFallible(&function);
      for (Instruction &op : instructions(function))
        if (auto *call = dyn_cast<CallInst>(&op);
            call && call->isIndirectCall())
          markFallible(call);
    }
    // The list grows as callers are found.
    for (size_t done = 0; done != fallible.size();)
      for (CallInst *call : getCalls(fallible[done++]))
        markFallible(call);
  }

  Value *getFlag(Function *function) {
    if (function != &root)
      return std::prev(function->arg_end());
    if (!rootFlag) {
      IRBuilder<> b(&root.front().front());
      rootFlag = b.CreateAlloca(b.getInt1Ty());
      b.CreateStore(b.getFalse(), rootFlag);
    }
    return rootFlag;
  }

  /// Replaces the terminator of `block`.
  void endInFailure(BasicBlock *block) {
    block->getTerminator()->eraseFromParent();
    IRBuilder<> b(block);
    Function *function = block->getParent();
    if (function == &root) {
      b.CreateRet(b.getInt32(1));
      return;
    }
    b.CreateStore(b.getTrue(), getFlag(function));
    Type *type = function->getReturnType();
    b.CreateRet(type->isVoidTy() ? nullptr : PoisonValue::get(type));
  }

  void failIf(IRBuilder<> &b, Value *condition) {
    endInFailure(SplitBlockAndInsertIfThen(condition, b.GetInsertPoint(),
                                           /*Unreachable=*/true)
                     ->getParent());
  }

  void passFlag(CallInst *old) {
    auto operands = to_vector_of<Value *>(old->args());
    operands.push_back(getFlag(old->getFunction()));
    IRBuilder<> b(old->getNextNode());
    old->replaceAllUsesWith(b.CreateCall(appendPointer(old->getFunctionType()),
                                         old->getCalledOperand(), operands));
    old->eraseFromParent();
    failIf(b, b.CreateLoad(b.getInt1Ty(), operands.back()));
  }

  Function &root;
  Module &module;
  Value *rootFlag = nullptr;
  /// The functions other than `root` that can fail, and the calls of them.
  SetVector<Function *> fallible;
  SmallVector<CallInst *> fallibleCalls;
};
} // namespace

void mlir::quant_ops::returnFailures(Function &root) {
  FailureLowering(root).run();
}
