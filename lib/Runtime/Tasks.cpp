//===- Tasks.cpp - Handing parallel loops to the host's threads -----------===//

#include "Runtime/Frames.h"

#include "CPU/Passes.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
namespace quant_ops = mlir::quant_ops;
using quant_ops::FrameField;

/// Returns a builder at the start of a new function that returns nothing.
static IRBuilder<> startFunction(Module &module, const Twine &name,
                                 ArrayRef<Type *> parameters) {
  LLVMContext &context = module.getContext();
  auto *function =
      Function::Create(FunctionType::get(Type::getVoidTy(context), parameters,
                                         /*isVarArg=*/false),
                       GlobalValue::InternalLinkage, name, module);
  function->setDoesNotThrow();
  return IRBuilder<>(
      ReturnInst::Create(context, BasicBlock::Create(context, "", function)));
}

/// Defines `void fork(task, closure, count)`, which calls `task(closure, i)`
/// for each `i` below `count`.
static Function *defineFork(Module &module, Type *index) {
  PointerType *pointer = PointerType::getUnqual(module.getContext());
  IRBuilder<> b =
      startFunction(module, "__quant_ops_fork", {pointer, pointer, index});
  Function *fork = b.GetInsertBlock()->getParent();
  Value *task = fork->getArg(0), *closure = fork->getArg(1),
        *count = fork->getArg(2);
  auto callHost = [&](Value *callee, ArrayRef<Value *> operands) {
    auto *type = FunctionType::get(
        b.getVoidTy(), map_to_vector(operands, std::mem_fn(&Value::getType)),
        /*isVarArg=*/false);
    quant_ops::markAsHostCall(b.CreateCall(type, callee, operands));
  };
  Value *frame = quant_ops::getFrame(b);
  Value *field = quant_ops::getFieldAddress(b, frame, FrameField::Parallel);
  Value *parallel = b.CreateLoad(pointer, field);
  Instruction *alone = nullptr, *shared = nullptr;
  Value *isSingle = b.CreateICmpEQ(count, ConstantInt::get(index, 1));
  SplitBlockAndInsertIfThenElse(b.CreateOr(b.CreateIsNull(parallel), isSingle),
                                b.GetInsertPoint(), &alone, &shared);

  auto [body, share] =
      SplitBlockAndInsertSimpleForLoop(count, alone->getIterator());
  b.SetInsertPoint(body);
  callHost(task, {closure, share});

  // A loop within a task finds no threads, so the host is never called again.
  b.SetInsertPoint(shared);
  b.CreateStore(ConstantPointerNull::get(pointer), field);
  callHost(parallel, {quant_ops::loadField(b, frame, FrameField::Pool), task,
                      closure, count});
  b.CreateStore(parallel, field);
  return fork;
}

namespace {
/// The frame, and those arguments of a task that it uses.
struct Closure {
  explicit Closure(Function &task) {
    // Most fields of a memref's descriptor are only put together and dropped.
    for (BasicBlock &block : reverse(task))
      SimplifyInstructionsInBlock(&block);
    SmallVector<Type *> fields = {PointerType::getUnqual(task.getContext())};
    for (Argument &argument : drop_begin(task.args())) {
      if (argument.use_empty())
        continue;
      arguments.push_back(argument.getArgNo());
      fields.push_back(argument.getType());
    }
    type = StructType::get(task.getContext(), fields);
  }

  SmallVector<unsigned> arguments;
  StructType *type;
};
} // namespace

/// Defines `void start(closure, share)`, which the host's threads call.
static Function *defineStart(Function &task, const Closure &closure) {
  Type *pointer = closure.type->getElementType(0);
  IRBuilder<> b = startFunction(*task.getParent(), "start." + task.getName(),
                                {pointer, task.getArg(0)->getType()});
  Function *start = b.GetInsertBlock()->getParent();
  quant_ops::useFrame(b, b.CreateLoad(pointer, start->getArg(0)));
  auto operands = map_to_vector(task.args(), [](Argument &argument) -> Value * {
    return PoisonValue::get(argument.getType());
  });
  operands.front() = start->getArg(1);
  for (auto [field, number] : enumerate(closure.arguments))
    operands[number] = b.CreateLoad(
        operands[number]->getType(),
        b.CreateStructGEP(closure.type, start->getArg(0), field + 1));
  b.CreateCall(&task, operands);
  return start;
}

static void launch(CallInst *call, const Closure &closure, Function *start,
                   Function *fork) {
  IRBuilder<> b(&call->getFunction()->front().front());
  Value *fields = b.CreateAlloca(closure.type);
  b.SetInsertPoint(call);
  b.CreateStore(quant_ops::getFrame(b), fields);
  for (auto [field, number] : enumerate(closure.arguments))
    b.CreateStore(call->getArgOperand(number),
                  b.CreateStructGEP(closure.type, fields, field + 1));
  b.CreateCall(fork, {start, fields, call->getArgOperand(0)});
  call->eraseFromParent();
}

void quant_ops::launchTasks(Module &module) {
  SmallVector<Function *> tasks;
  for (Function &function : module)
    if (function.getName().starts_with(cpu::taskFunctionPrefix))
      tasks.push_back(&function);
  if (tasks.empty())
    return;
  Function *fork = defineFork(module, tasks.front()->getArg(0)->getType());
  for (Function *task : tasks) {
    SmallVector<CallInst *> calls = getCalls(module, task->getName());
    Closure closure(*task);
    Function *start = defineStart(*task, closure);
    for (CallInst *call : calls)
      launch(call, closure, start, fork);
  }
}
