//===- Frames.cpp - Passing the state of a run to its functions -----------===//

#include "Runtime/Frames.h"

#include "CPU/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
namespace quant_ops = mlir::quant_ops;
using quant_ops::FrameField;

/// Calls of these stand in until `passFrames` removes them.
static constexpr StringLiteral getFrameName = "__quant_ops_get_frame",
                               useFrameName = "__quant_ops_use_frame";
static constexpr StringLiteral hostCallKind = "quant_ops.host_call";

static Module &getModule(IRBuilderBase &b) {
  return *b.GetInsertBlock()->getModule();
}

IRBuilder<> quant_ops::startRunFunction(Module &module, const Twine &name,
                                        size_t numParameters) {
  LLVMContext &context = module.getContext();
  SmallVector<llvm::Type *> parameters(numParameters,
                                       PointerType::getUnqual(context));
  auto *function = Function::Create(
      llvm::FunctionType::get(llvm::Type::getInt32Ty(context), parameters,
                              /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  return IRBuilder<>(BasicBlock::Create(context, "", function));
}

void quant_ops::createFrame(IRBuilderBase &b, llvm::Value *parallel,
                            llvm::Value *pool, llvm::Value *host) {
  constexpr unsigned numFields = static_cast<unsigned>(FrameField::Host) + 1;
  llvm::Value *frame = b.CreateAlloca(ArrayType::get(b.getPtrTy(), numFields));
  b.CreateStore(b.getInt8(0), getFieldAddress(b, frame, FrameField::HasFailed));
  b.CreateStore(parallel, getFieldAddress(b, frame, FrameField::Parallel));
  b.CreateStore(pool, getFieldAddress(b, frame, FrameField::Pool));
  b.CreateStore(host, getFieldAddress(b, frame, FrameField::Host));
  useFrame(b, frame);
}

void quant_ops::useFrame(IRBuilderBase &b, llvm::Value *frame) {
  b.CreateCall(getModule(b).getOrInsertFunction(useFrameName, b.getVoidTy(),
                                                b.getPtrTy()),
               frame);
}

llvm::Value *quant_ops::getFrame(IRBuilderBase &b) {
  return b.CreateCall(
      getModule(b).getOrInsertFunction(getFrameName, b.getPtrTy()));
}

llvm::Value *quant_ops::getFieldAddress(IRBuilderBase &b, llvm::Value *frame,
                                        FrameField field) {
  return b.CreateConstGEP1_32(b.getPtrTy(), frame,
                              static_cast<unsigned>(field));
}

llvm::Value *quant_ops::loadField(IRBuilderBase &b, llvm::Value *frame,
                                  FrameField field) {
  return b.CreateLoad(b.getPtrTy(), getFieldAddress(b, frame, field));
}

void quant_ops::markAsHostCall(CallInst *call) {
  call->setMetadata(hostCallKind, MDNode::get(call->getContext(), {}));
}

static SmallVector<CallInst *> getCalls(Function *function) {
  SmallVector<CallInst *> calls;
  if (function)
    for (Use &use : function->uses())
      if (auto *call = dyn_cast<CallInst>(use.getUser());
          call && call->isCallee(&use))
        calls.push_back(call);
  return calls;
}

SmallVector<CallInst *> quant_ops::getCalls(Module &module, StringRef name) {
  return ::getCalls(module.getFunction(name));
}

static FunctionType *appendPointer(FunctionType *type) {
  auto parameters = to_vector(type->params());
  parameters.push_back(PointerType::getUnqual(type->getContext()));
  return FunctionType::get(type->getReturnType(), parameters,
                           /*isVarArg=*/false);
}

/// Replaces `old` by a function with a pointer as one more parameter.
static Function *appendParameter(Function *old) {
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
  return function;
}

namespace {
class FramePasser {
public:
  explicit FramePasser(Module &module) : module(module) {}
  Error run();

private:
  void markNeeded(Function *function) {
    if (!frames.contains(function))
      needy.insert(function);
  }
  void markNeeded(CallInst *call) {
    calls.push_back(call);
    markNeeded(call->getFunction());
  }
  void markCallers();
  Error markIndirectCalls();
  Value *getFlag(IRBuilder<> &b) {
    return quant_ops::getFieldAddress(
        b, frames.lookup(b.GetInsertBlock()->getParent()),
        FrameField::HasFailed);
  }
  void returnEarly(BasicBlock *block);
  void passFrame(CallInst *old);

  Module &module;
  DenseMap<Function *, Value *> frames;
  /// The functions that have their frames by their own means.
  DenseSet<Function *> roots;
  /// The functions that must be passed a frame, and the calls of them.
  SetVector<Function *> needy;
  SmallVector<CallInst *> calls;
  size_t numWithMarkedCallers = 0;
  /// Threads share the flag, but some processors have no atomic instructions.
  AtomicOrdering ordering = AtomicOrdering::NotAtomic;
};
} // namespace

void FramePasser::markCallers() {
  // The list grows as callers are found.
  while (numWithMarkedCallers != needy.size())
    for (CallInst *call : getCalls(needy[numWithMarkedCallers++]))
      markNeeded(call);
}

/// An indirect call may reach any function whose address is taken. So if one of
/// those needs the frame, all of them take it, and all such calls pass it.
Error FramePasser::markIndirectCalls() {
  if (none_of(needy, [](Function *f) { return f->hasAddressTaken(); }))
    return Error::success();
  for (Function &function : module) {
    if (!function.isDeclaration() && function.hasAddressTaken())
      markNeeded(&function);
    for (Instruction &op : instructions(function)) {
      auto *call = dyn_cast<CallInst>(&op);
      if (!call || call->hasMetadata(hostCallKind))
        continue;
      Function *callee = call->getCalledFunction();
      if (call->isIndirectCall())
        markNeeded(call);
      else if (callee && callee->isDeclaration() &&
               any_of(call->args(), IsaPred<Function>))
        return createStringError(
            "a program that can fail or allocate in a function that it calls "
            "by pointer cannot pass a function to '" +
            callee->getName() + "'");
    }
  }
  markCallers();
  return Error::success();
}

/// Replaces the terminator of `block`.
void FramePasser::returnEarly(BasicBlock *block) {
  block->getTerminator()->eraseFromParent();
  IRBuilder<> b(block);
  Type *type = block->getParent()->getReturnType();
  if (type->isVoidTy())
    b.CreateRetVoid();
  else if (roots.contains(block->getParent()))
    b.CreateRet(b.getInt32(1));
  else
    b.CreateRet(PoisonValue::get(type));
}

void FramePasser::passFrame(CallInst *old) {
  auto operands = to_vector_of<Value *>(old->args());
  operands.push_back(frames.lookup(old->getFunction()));
  IRBuilder<> b(old->getNextNode());
  old->replaceAllUsesWith(b.CreateCall(appendPointer(old->getFunctionType()),
                                       old->getCalledOperand(), operands));
  old->eraseFromParent();
  LoadInst *flag = b.CreateLoad(b.getInt8Ty(), getFlag(b));
  flag->setOrdering(ordering);
  returnEarly(SplitBlockAndInsertIfThen(b.CreateIsNotNull(flag),
                                        b.GetInsertPoint(),
                                        /*Unreachable=*/true)
                  ->getParent());
}

Error FramePasser::run() {
  for (CallInst *call : quant_ops::getCalls(module, useFrameName)) {
    frames[call->getFunction()] = call->getArgOperand(0);
    roots.insert(call->getFunction());
    call->eraseFromParent();
  }
  if (roots.size() > 1)
    ordering = AtomicOrdering::Monotonic;
  SmallVector<CallInst *> uses = quant_ops::getCalls(module, getFrameName);
  SmallVector<CallInst *> failures =
      quant_ops::getCalls(module, quant_ops::cpu::failFunctionName);
  for (CallInst *call : concat<CallInst *>(uses, failures))
    markNeeded(call->getFunction());
  markCallers();
  if (Error error = markIndirectCalls())
    return error;

  for (Function *old : needy) {
    Function *function = appendParameter(old);
    frames[function] = std::prev(function->arg_end());
  }
  for (CallInst *call : uses) {
    call->replaceAllUsesWith(frames.lookup(call->getFunction()));
    call->eraseFromParent();
  }
  for (CallInst *call : failures) {
    IRBuilder<> b(call);
    b.CreateStore(b.getInt8(1), getFlag(b))->setOrdering(ordering);
    returnEarly(call->getParent());
    call->eraseFromParent();
  }
  for (CallInst *call : calls)
    passFrame(call);
  return Error::success();
}

/// If this were left until a function can return early, each field of its
/// results would get a phi with an operand for each check.
static void inlineMarkedFunctions(Module &module) {
  for (Function &function : make_early_inc_range(module)) {
    if (!function.hasFnAttribute(Attribute::AlwaysInline))
      continue;
    InlineFunctionInfo info;
    for (CallInst *call : getCalls(&function))
      InlineFunction(*call, info);
    if (function.isDefTriviallyDead())
      function.eraseFromParent();
  }
}

Error quant_ops::passFrames(Module &module) {
  inlineMarkedFunctions(module);
  return FramePasser(module).run();
}
