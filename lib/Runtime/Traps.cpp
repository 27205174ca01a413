//===- Traps.cpp - Failing a run where it would crash ---------------------===//

#include "Runtime/Frames.h"

#include "Runtime/Compiler.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
namespace quant_ops = mlir::quant_ops;

static void failIf(IRBuilder<> &b, Value *condition, Value *message) {
  Module &module = *b.GetInsertBlock()->getModule();
  b.SetInsertPoint(SplitBlockAndInsertIfThen(condition, b.GetInsertPoint(),
                                             /*Unreachable=*/true));
  b.CreateCall(module.getOrInsertFunction(quant_ops::cpu::failFunctionName,
                                          b.getVoidTy(), b.getPtrTy()),
               message);
}

void quant_ops::checkAllocations(Module &module) {
  for (StringRef name : {StringLiteral("malloc"), placeFunctionName}) {
    for (CallInst *call : getCalls(module, name)) {
      IRBuilder<> b(call->getNextNode());
      llvm::Value *isNull = b.CreateIsNull(call);
      llvm::Value *size = call->getArgOperand(call->arg_size() - 1);
      // The allocator knows more of it than a message here could say.
      failIf(b, b.CreateAnd(isNull, b.CreateIsNotNull(size)),
             ConstantPointerNull::get(b.getPtrTy()));
    }
  }
}

/// Whether `division` divides by zero or overflows, in any lane.
static Value *wouldTrap(IRBuilder<> &b, Instruction *division) {
  Value *divisor = division->getOperand(1);
  Type *type = divisor->getType();
  Value *traps = b.CreateIsNull(divisor);
  Value *negates = b.CreateICmpEQ(divisor, Constant::getAllOnesValue(type));
  auto isFalse = [](Value *value) {
    return isa<Constant>(value) && cast<Constant>(value)->isNullValue();
  };
  if (is_contained({Instruction::SDiv, Instruction::SRem},
                   division->getOpcode()) &&
      !isFalse(negates)) {
    Value *isLeast = b.CreateICmpEQ(
        division->getOperand(0),
        ConstantInt::get(
            type, APInt::getSignedMinValue(type->getScalarSizeInBits())));
    traps = b.CreateOr(traps, b.CreateAnd(negates, isLeast));
  }
  if (isFalse(traps))
    return nullptr;
  return type->isVectorTy() ? b.CreateOrReduce(traps) : traps;
}

void quant_ops::checkDivisions(Module &module) {
  SmallVector<Instruction *> divisions;
  for (Function &function : module)
    for (Instruction &op : instructions(function))
      if (op.isIntDivRem())
        divisions.push_back(&op);
  llvm::Value *message = nullptr;
  for (Instruction *division : reverse(divisions)) {
    IRBuilder<> b(division);
    llvm::Value *traps = wouldTrap(b, division);
    if (!traps)
      continue;
    if (!message)
      message = b.CreateGlobalString(
          "the program divides an integer by zero, or the least one by -1");
    failIf(b, traps, message);
  }
}
