//===- CInterface.cpp - A compiled function for C programs ----------------===//

#include "Execution/CInterface.h"

#include "CPU/Backend/Passes.h"
#include "Execution/Array.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::quant_ops;

SmallVector<Port> CInterface::getResults() const {
  SmallVector<Port> results = signature.results;
  for (const auto &[number, shape] : compiled.convention.staticResults)
    results[number].type = results[number].type.clone(shape);
  return results;
}

unsigned quant_ops::getElementSize(const Port &port) {
  return DType::get(port.type.getElementType()).value_or(DType{}).size;
}

namespace {
/// Builds the body of the C function, taking its parameters in order.
class Wrapper {
public:
  explicit Wrapper(llvm::Function *function)
      : b(llvm::BasicBlock::Create(function->getContext(), "", function)),
        module(*function->getParent()), next(function->arg_begin()),
        index(module.getDataLayout().getIntPtrType(b.getContext())) {}

  /// Appends the memref descriptor of the next parameter to the operands.
  void pass(ArrayRef<int64_t> shape) {
    llvm::Value *data = next++;
    llvm::Value *given = ShapedType::isDynamicShape(shape) ? next++ : nullptr;
    SmallVector<llvm::Value *> sizes, strides(shape.size());
    for (auto [axis, size] : llvm::enumerate(shape))
      sizes.push_back(
          ShapedType::isStatic(size)
              ? cast<llvm::Value>(llvm::ConstantInt::get(index, size))
              : b.CreateLoad(index, b.CreateConstGEP1_64(index, given, axis)));
    llvm::Value *stride = llvm::ConstantInt::get(index, 1);
    for (auto [entry, size] :
         llvm::zip(llvm::reverse(strides), llvm::reverse(sizes)))
      entry = std::exchange(stride, b.CreateMul(stride, size));
    operands.append({data, data, llvm::ConstantInt::get(index, 0)});
    operands.append(sizes);
    operands.append(strides);
  }

  void passResult(const Port &port) {
    if (port.type.hasStaticShape())
      return pass(port.type.getShape());
    heapResults.push_back({port, next, next + 1});
    next += 2;
  }

  llvm::CallInst *finish(llvm::Function *entry) {
    llvm::CallInst *call = b.CreateCall(entry, operands);
    SmallVector<llvm::Value *> buffers;
    for (auto [i, result] : llvm::enumerate(heapResults)) {
      llvm::Value *descriptor =
          heapResults.size() == 1 ? call : b.CreateExtractValue(call, i);
      copyOut(descriptor, result);
      buffers.push_back(b.CreateExtractValue(descriptor, 0));
    }
    // Two results may be the same buffer.
    for (auto [i, buffer] : llvm::enumerate(buffers)) {
      llvm::Value *unique = buffer;
      for (llvm::Value *earlier : ArrayRef(buffers).take_front(i))
        unique = b.CreateSelect(b.CreateICmpEQ(buffer, earlier),
                                llvm::ConstantPointerNull::get(b.getPtrTy()),
                                unique);
      b.CreateCall(
          module.getOrInsertFunction("free", b.getVoidTy(), b.getPtrTy()),
          unique);
    }
    b.CreateRet(b.getInt32(0));
    return call;
  }

private:
  struct HeapResult {
    Port port;
    llvm::Value *data, *shape;
  };

  /// The caller gets memory of its own, which starts where `free` expects.
  void copyOut(llvm::Value *descriptor, const HeapResult &result) {
    constexpr unsigned dataField = 1, sizesField = 3;
    llvm::Value *bytes =
        llvm::ConstantInt::get(index, getElementSize(result.port));
    for (unsigned axis : llvm::seq<unsigned>(result.port.type.getRank())) {
      llvm::Value *size = b.CreateExtractValue(descriptor, {sizesField, axis});
      b.CreateStore(size, b.CreateConstGEP1_64(index, result.shape, axis));
      bytes = b.CreateMul(bytes, size);
    }
    llvm::Value *copy = b.CreateCall(
        module.getOrInsertFunction("malloc", b.getPtrTy(), index), bytes);
    b.CreateMemCpy(copy, {}, b.CreateExtractValue(descriptor, dataField), {},
                   bytes);
    b.CreateStore(copy, result.data);
  }

  llvm::IRBuilder<> b;
  llvm::Module &module;
  llvm::Argument *next;
  llvm::IntegerType *index;
  SmallVector<llvm::Value *> operands;
  SmallVector<HeapResult> heapResults;
};
} // namespace

static SmallVector<llvm::CallInst *> getCalls(llvm::Module &module,
                                              StringRef name) {
  llvm::Function *function = module.getFunction(name);
  if (!function)
    return {};
  return llvm::map_to_vector(function->users(), llvm::CastTo<llvm::CallInst>);
}

/// Replaces the terminator of `block`. Only the C function itself can return a
/// status; a function that could not be inlined into it traps.
static void endInFailure(llvm::BasicBlock *block, llvm::Function *wrapper) {
  llvm::IRBuilder<> b(block->getTerminator());
  if (block->getParent() != wrapper) {
    b.CreateIntrinsic(llvm::Intrinsic::trap, {});
    return;
  }
  llvm::Instruction *old = block->getTerminator();
  b.CreateRet(b.getInt32(1));
  old->eraseFromParent();
}

static void lowerFailures(llvm::Function *wrapper) {
  llvm::Module &module = *wrapper->getParent();
  for (llvm::CallInst *call : getCalls(module, cpu::failFunctionName)) {
    endInFailure(call->getParent(), wrapper);
    call->eraseFromParent();
  }
  for (llvm::CallInst *call : getCalls(module, "malloc")) {
    llvm::IRBuilder<> b(call->getNextNode());
    llvm::Value *isRefused = b.CreateAnd(
        b.CreateIsNull(call), b.CreateIsNotNull(call->getArgOperand(0)));
    endInFailure(llvm::SplitBlockAndInsertIfThen(isRefused, b.GetInsertPoint(),
                                                 /*Unreachable=*/true)
                     ->getParent(),
                 wrapper);
  }
}

static void defineConstant(llvm::Module &module,
                           const ExternalConstant &constant) {
  llvm::GlobalVariable *global = module.getGlobalVariable(constant.symbol);
  global->replaceInitializer(llvm::ConstantDataArray::getString(
      module.getContext(), {constant.bytes.data(), constant.bytes.size()},
      /*AddNull=*/false));
  global->setLinkage(llvm::GlobalValue::InternalLinkage);
  global->setAlignment(llvm::Align(cpu::bufferAlignment));
}

void CInterface::define() {
  llvm::Module &module = *compiled.module;
  for (const ExternalConstant &constant : compiled.constants)
    defineConstant(module, constant);

  SmallVector<Port> results = getResults();
  size_t count = 1;
  for (const Port &port : llvm::concat<const Port>(signature.inputs, results))
    count += port.type.hasStaticShape() ? 1 : 2;
  llvm::IRBuilder<> b(module.getContext());
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(b.getInt32Ty(),
                              SmallVector<llvm::Type *>(count, b.getPtrTy()),
                              /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, name + "_run", module);
  function->setDoesNotThrow();

  Wrapper wrapper(function);
  for (const Port &port : signature.inputs)
    wrapper.pass(port.type.getShape());
  for (const Port &port : results)
    wrapper.passResult(port);
  wrapper.pass(compiled.convention.workspaceSize);
  llvm::InlineFunctionInfo info;
  llvm::InlineFunction(*wrapper.finish(compiled.entry), info);
  lowerFailures(function);
}
