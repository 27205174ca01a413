//===- CInterface.cpp - A compiled function for C programs ----------------===//

#include "Runtime/CInterface.h"

#include "CPU/Passes.h"
#include "Runtime/Array.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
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

bool quant_ops::hasSpareBits(const Port &port) {
  Type type = port.type.getElementType();
  return type.isIntOrFloat() && type.getIntOrFloatBitWidth() < 8;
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
    if (port.type.hasStaticShape()) {
      staticResults.emplace_back(port, next);
      return pass(port.type.getShape());
    }
    heapResults.push_back({port, next, next + 1});
    next += 2;
  }

  llvm::CallInst *finish(llvm::Function *entry) {
    llvm::CallInst *call = b.CreateCall(entry, operands);
    for (const auto &[port, data] : staticResults)
      clearSpareBits(port, data,
                     llvm::ConstantInt::get(index, port.type.getNumElements()));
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
    llvm::Value *bytes = llvm::ConstantInt::get(
        index, result.port.type.getElementType().isIndex()
                   ? index->getBitWidth() / 8
                   : getElementSize(result.port));
    for (unsigned axis : llvm::seq<unsigned>(result.port.type.getRank())) {
      llvm::Value *size = b.CreateExtractValue(descriptor, {sizesField, axis});
      b.CreateStore(size, b.CreateConstGEP1_64(index, result.shape, axis));
      bytes = b.CreateMul(bytes, size);
    }
    llvm::Value *copy = b.CreateCall(
        module.getOrInsertFunction("malloc", b.getPtrTy(), index), bytes);
    b.CreateMemCpy(copy, {}, b.CreateExtractValue(descriptor, dataField), {},
                   bytes);
    clearSpareBits(result.port, copy, bytes);
    b.CreateStore(copy, result.data);
  }

  /// A store of a narrow element, or a copy of an input's, leaves anything in
  /// the rest of its byte.
  void clearSpareBits(const Port &port, llvm::Value *data, llvm::Value *count) {
    if (!hasSpareBits(port))
      return;
    auto createBlock = [&] {
      return llvm::BasicBlock::Create(b.getContext(), "",
                                      b.GetInsertBlock()->getParent());
    };
    llvm::BasicBlock *before = b.GetInsertBlock(), *loop = createBlock(),
                     *after = createBlock();
    b.CreateCondBr(b.CreateIsNull(count), after, loop);
    b.SetInsertPoint(loop);
    llvm::PHINode *position = b.CreatePHI(index, /*NumReservedValues=*/2);
    llvm::Value *address = b.CreatePtrAdd(data, position);
    b.CreateStore(
        b.CreateAnd(b.CreateLoad(b.getInt8Ty(), address),
                    llvm::maxUIntN(port.type.getElementTypeBitWidth())),
        address);
    llvm::Value *following =
        b.CreateAdd(position, llvm::ConstantInt::get(index, 1));
    position->addIncoming(llvm::ConstantInt::get(index, 0), before);
    position->addIncoming(following, loop);
    b.CreateCondBr(b.CreateICmpEQ(following, count), after, loop);
    b.SetInsertPoint(after);
  }

  llvm::IRBuilder<> b;
  llvm::Module &module;
  llvm::Argument *next;
  llvm::IntegerType *index;
  SmallVector<llvm::Value *> operands;
  SmallVector<std::pair<Port, llvm::Value *>> staticResults;
  SmallVector<HeapResult> heapResults;
};
} // namespace

/// LLVM takes it that the rest of the byte is zero when it loads a narrower
/// integer, which C does not promise. So this loads the byte and truncates it.
static void ignoreSpareBits(llvm::Function &function) {
  for (llvm::Instruction &op :
       llvm::make_early_inc_range(instructions(function))) {
    auto *load = dyn_cast<llvm::LoadInst>(&op);
    if (!load || !load->getType()->isIntegerTy() ||
        load->getType()->getIntegerBitWidth() >= 8)
      continue;
    llvm::IRBuilder<> b(load);
    load->replaceAllUsesWith(
        b.CreateTrunc(b.CreateLoad(b.getInt8Ty(), load->getPointerOperand()),
                      load->getType()));
    load->eraseFromParent();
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
  if (compiled.entry->use_empty())
    std::exchange(compiled.entry, nullptr)->eraseFromParent();
  llvm::for_each(module, ignoreSpareBits);
  returnFailures(*function);
}
