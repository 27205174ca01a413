//===- CInterface.cpp - A compiled function for C programs ----------------===//

#include "Runtime/CInterface.h"

#include "CPU/Passes.h"
#include "Runtime/Array.h"
#include "Runtime/Frames.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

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

/// Builds `body` to run only if `condition` holds.
static void buildIf(llvm::IRBuilder<> &b, llvm::Value *condition,
                    function_ref<void()> body) {
  llvm::Function *function = b.GetInsertBlock()->getParent();
  auto *then = llvm::BasicBlock::Create(b.getContext(), "", function);
  auto *after = llvm::BasicBlock::Create(b.getContext(), "", function);
  b.CreateCondBr(condition, then, after);
  b.SetInsertPoint(then);
  body();
  b.CreateBr(after);
  b.SetInsertPoint(after);
}

static llvm::Value *getEntryAddress(llvm::IRBuilder<> &b, llvm::Value *table,
                                    size_t position) {
  return b.CreateConstGEP1_64(b.getPtrTy(), table, position);
}

static llvm::Value *callMalloc(llvm::IRBuilder<> &b, llvm::Value *bytes) {
  return b.CreateCall(b.GetInsertBlock()->getModule()->getOrInsertFunction(
                          "malloc", b.getPtrTy(), bytes->getType()),
                      bytes);
}

namespace {
/// Builds `int table(arrays, shapes, workspace, parallel, pool)`. The frame
/// points to an offer for each result: the caller's array, and its bytes.
class TableFunction {
public:
  TableFunction(llvm::Module &module, const Twine &name)
      : b(startRunFunction(module, name, /*numParameters=*/5)), module(module),
        function(b.GetInsertBlock()->getParent()),
        index(module.getDataLayout().getIntPtrType(b.getContext())),
        offerType(llvm::StructType::get(b.getPtrTy(), index)) {}

  llvm::Function *build(llvm::Function *entry, ArrayRef<Port> inputs,
                        ArrayRef<Port> results, int64_t workspaceSize);

private:
  /// A result of dynamic shape.
  struct Returned {
    Port port;
    /// Where the tables have its array and its sizes.
    llvm::Value *slot, *shape;
    llvm::Value *given;
  };

  llvm::Value *getIndex(int64_t value) {
    return llvm::ConstantInt::get(index, value);
  }
  llvm::Value *loadEntry(unsigned table, size_t position) {
    return b.CreateLoad(b.getPtrTy(),
                        getEntryAddress(b, function->getArg(table), position));
  }
  llvm::Value *loadArray(size_t position) { return loadEntry(0, position); }
  llvm::Value *loadShape(size_t position) { return loadEntry(1, position); }
  SmallVector<llvm::Value *> getSizes(const Port &port, size_t position);
  llvm::Value *countBytes(const Port &port, ArrayRef<llvm::Value *> sizes);
  void pass(llvm::Value *data, ArrayRef<llvm::Value *> sizes);
  void offer(const Port &port, size_t position, llvm::Value *address);
  void definePlace();
  void deliver(const Returned &result, llvm::Value *descriptor);
  void deliverAll(llvm::Value *call);
  void clearSpareBits(const Port &port, llvm::Value *data, llvm::Value *count);

  llvm::IRBuilder<> b;
  llvm::Module &module;
  llvm::Function *function;
  llvm::IntegerType *index;
  llvm::StructType *offerType;
  llvm::Value *status = nullptr;
  SmallVector<llvm::Value *> operands;
  SmallVector<Returned> returned;
};
} // namespace

SmallVector<llvm::Value *> TableFunction::getSizes(const Port &port,
                                                   size_t position) {
  SmallVector<llvm::Value *> sizes;
  for (auto [axis, size] : llvm::enumerate(port.type.getShape()))
    sizes.push_back(
        ShapedType::isStatic(size)
            ? getIndex(size)
            : b.CreateLoad(index, b.CreateConstGEP1_64(
                                      index, loadShape(position), axis)));
  return sizes;
}

llvm::Value *TableFunction::countBytes(const Port &port,
                                       ArrayRef<llvm::Value *> sizes) {
  llvm::Value *bytes =
      getIndex(port.type.getElementType().isIndex() ? index->getBitWidth() / 8
                                                    : getElementSize(port));
  for (llvm::Value *size : sizes)
    bytes = b.CreateMul(bytes, size);
  return bytes;
}

/// Appends a memref's descriptor to the operands of the entry.
void TableFunction::pass(llvm::Value *data, ArrayRef<llvm::Value *> sizes) {
  SmallVector<llvm::Value *> strides(sizes.size());
  llvm::Value *stride = getIndex(1);
  for (auto [entry, size] :
       llvm::zip(llvm::reverse(strides), llvm::reverse(sizes)))
    entry = std::exchange(stride, b.CreateMul(stride, size));
  operands.append({data, data, getIndex(0)});
  llvm::append_range(operands, sizes);
  operands.append(strides);
}

void TableFunction::offer(const Port &port, size_t position,
                          llvm::Value *address) {
  llvm::Value *given = loadArray(position);
  returned.push_back({port, getEntryAddress(b, function->getArg(0), position),
                      loadShape(position), given});
  llvm::Value *bytes = b.CreateStructGEP(offerType, address, 1);
  b.CreateStore(given, address);
  b.CreateStore(getIndex(0), bytes);
  buildIf(b, b.CreateIsNotNull(given), [&] {
    b.CreateStore(countBytes(port, getSizes(port, position)), bytes);
  });
}

/// A result is computed in the caller's array if that has its size.
void TableFunction::definePlace() {
  llvm::Function *place = module.getFunction(placeFunctionName);
  if (!place)
    return;
  place->setLinkage(llvm::GlobalValue::InternalLinkage);
  auto createBlock = [&] {
    return llvm::BasicBlock::Create(b.getContext(), "", place);
  };
  b.SetInsertPoint(createBlock());
  llvm::BasicBlock *fits = createBlock(), *differs = createBlock();
  llvm::Value *offer = b.CreateLoad(
      offerType,
      b.CreateGEP(offerType, loadField(b, getFrame(b), FrameField::Host),
                  place->getArg(0)));
  b.CreateCondBr(
      b.CreateICmpEQ(b.CreateExtractValue(offer, 1), place->getArg(1)), fits,
      differs);
  b.SetInsertPoint(fits);
  b.CreateRet(b.CreateExtractValue(offer, 0));
  b.SetInsertPoint(differs);
  b.CreateRet(callMalloc(b, place->getArg(1)));
}

/// Gives the caller the result's shape, and its elements if they fit.
void TableFunction::deliver(const Returned &result, llvm::Value *descriptor) {
  constexpr unsigned dataField = 1, sizesField = 3;
  constexpr unsigned wrongShapeStatus = 2;
  SmallVector<llvm::Value *> sizes;
  for (unsigned axis : llvm::seq<unsigned>(result.port.type.getRank()))
    sizes.push_back(b.CreateExtractValue(descriptor, {sizesField, axis}));
  llvm::Value *bytes = countBytes(result.port, sizes);
  llvm::Value *isNew = b.CreateIsNull(result.given), *fits = b.getTrue();
  for (auto [axis, size] : llvm::enumerate(sizes)) {
    llvm::Value *address = b.CreateConstGEP1_64(index, result.shape, axis);
    if (result.port.type.isDynamicDim(axis))
      fits =
          b.CreateAnd(b.CreateICmpEQ(b.CreateLoad(index, address), size), fits);
    b.CreateStore(size, address);
  }
  fits = b.CreateLogicalOr(isNew, fits);
  buildIf(b, b.CreateNot(fits),
          [&] { b.CreateStore(b.getInt32(wrongShapeStatus), status); });
  // The caller gets memory of its own, which starts where `free` expects.
  buildIf(b, isNew, [&] { b.CreateStore(callMalloc(b, bytes), result.slot); });
  buildIf(b, fits, [&] {
    llvm::Value *data = b.CreateExtractValue(descriptor, dataField);
    llvm::Value *array = b.CreateLoad(b.getPtrTy(), result.slot);
    buildIf(b, b.CreateICmpNE(array, data),
            [&] { b.CreateMemCpy(array, {}, data, {}, bytes); });
    clearSpareBits(result.port, array, bytes);
  });
}

void TableFunction::deliverAll(llvm::Value *call) {
  SmallVector<llvm::Value *> buffers;
  for (auto [i, result] : llvm::enumerate(returned)) {
    llvm::Value *descriptor =
        returned.size() == 1 ? call : b.CreateExtractValue(call, i);
    deliver(result, descriptor);
    buffers.push_back(b.CreateExtractValue(descriptor, 0));
  }
  // Two results may be the same buffer.
  for (auto [i, buffer] : llvm::enumerate(buffers)) {
    llvm::Value *isOwn = b.CreateICmpNE(buffer, returned[i].given);
    for (llvm::Value *earlier : ArrayRef(buffers).take_front(i))
      isOwn = b.CreateAnd(isOwn, b.CreateICmpNE(buffer, earlier));
    b.CreateCall(
        module.getOrInsertFunction("free", b.getVoidTy(), b.getPtrTy()),
        b.CreateSelect(isOwn, buffer,
                       llvm::ConstantPointerNull::get(b.getPtrTy())));
  }
}

/// A store of a narrow element, or a copy of an input's, leaves anything in the
/// rest of its byte.
void TableFunction::clearSpareBits(const Port &port, llvm::Value *data,
                                   llvm::Value *count) {
  if (!hasSpareBits(port))
    return;
  llvm::BasicBlock *before = b.GetInsertBlock();
  auto *loop = llvm::BasicBlock::Create(b.getContext(), "", function);
  auto *after = llvm::BasicBlock::Create(b.getContext(), "", function);
  b.CreateCondBr(b.CreateIsNull(count), after, loop);
  b.SetInsertPoint(loop);
  llvm::PHINode *position = b.CreatePHI(index, /*NumReservedValues=*/2);
  llvm::Value *address = b.CreatePtrAdd(data, position);
  b.CreateStore(b.CreateAnd(b.CreateLoad(b.getInt8Ty(), address),
                            llvm::maxUIntN(port.type.getElementTypeBitWidth())),
                address);
  llvm::Value *following = b.CreateAdd(position, getIndex(1));
  position->addIncoming(getIndex(0), before);
  position->addIncoming(following, loop);
  b.CreateCondBr(b.CreateICmpEQ(following, count), after, loop);
  b.SetInsertPoint(after);
}

llvm::Function *TableFunction::build(llvm::Function *entry,
                                     ArrayRef<Port> inputs,
                                     ArrayRef<Port> results,
                                     int64_t workspaceSize) {
  status = b.CreateAlloca(b.getInt32Ty());
  llvm::Value *offers = llvm::ConstantPointerNull::get(b.getPtrTy());
  if (!llvm::all_of(
          results, [](const Port &port) { return port.type.hasStaticShape(); }))
    offers = b.CreateAlloca(llvm::ArrayType::get(offerType, results.size()));
  createFrame(b, function->getArg(3), function->getArg(4), offers);
  b.CreateStore(b.getInt32(0), status);

  for (auto [position, port] : llvm::enumerate(inputs))
    pass(loadArray(position), getSizes(port, position));
  for (auto [number, port] : llvm::enumerate(results)) {
    size_t position = inputs.size() + number;
    if (port.type.hasStaticShape())
      pass(loadArray(position), getSizes(port, position));
    else
      offer(port, position, b.CreateConstGEP1_64(offerType, offers, number));
  }
  pass(function->getArg(2), getIndex(workspaceSize));
  llvm::Value *call = b.CreateCall(entry, operands);
  // Shows the optimizer that the descriptors are only taken apart.
  entry->addFnAttr(llvm::Attribute::AlwaysInline);

  for (auto [number, port] : llvm::enumerate(results))
    if (port.type.hasStaticShape() && hasSpareBits(port))
      clearSpareBits(port, loadArray(inputs.size() + number),
                     getIndex(port.type.getNumElements()));
  deliverAll(call);
  b.CreateRet(b.CreateLoad(b.getInt32Ty(), status));
  definePlace();
  return function;
}

/// Defines `NAME_run`, which puts its parameters in tables and has no threads.
static void defineRun(StringRef name, ArrayRef<Port> inputs,
                      ArrayRef<Port> results, llvm::Function *table) {
  auto ports = llvm::to_vector(llvm::concat<const Port>(inputs, results));
  size_t count = 1;
  for (const Port &port : ports)
    count += port.type.hasStaticShape() ? 1 : 2;
  llvm::IRBuilder<> b = startRunFunction(*table->getParent(), name, count);
  auto *type = llvm::ArrayType::get(b.getPtrTy(), ports.size());
  llvm::Value *arrays = b.CreateAlloca(type), *shapes = b.CreateAlloca(type);
  llvm::Value *null = llvm::ConstantPointerNull::get(b.getPtrTy());
  llvm::Argument *next = b.GetInsertBlock()->getParent()->arg_begin();
  SmallVector<std::pair<llvm::Value *, llvm::Value *>> allocated;
  for (auto [position, port] : llvm::enumerate(ports)) {
    llvm::Value *slot = getEntryAddress(b, arrays, position), *array = next++;
    if (!port.type.hasStaticShape()) {
      b.CreateStore(next++, getEntryAddress(b, shapes, position));
      if (position >= inputs.size())
        allocated.emplace_back(slot, std::exchange(array, null));
    }
    b.CreateStore(array, slot);
  }
  llvm::Value *status = b.CreateCall(table, {arrays, shapes, next, null, null});
  for (auto pair : allocated)
    buildIf(b, b.CreateIsNull(status), [&] {
      b.CreateStore(b.CreateLoad(b.getPtrTy(), pair.first), pair.second);
    });
  b.CreateRet(status);
}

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

llvm::Error CInterface::define() {
  llvm::Module &module = *compiled.module;
  for (const ExternalConstant &constant : compiled.constants)
    defineConstant(module, constant);

  SmallVector<Port> results = getResults();
  llvm::Function *table =
      TableFunction(module, name + "_run_table")
          .build(std::exchange(compiled.entry, nullptr), signature.inputs,
                 results, compiled.convention.workspaceSize);
  defineRun(name + "_run", signature.inputs, results, table);
  llvm::for_each(module, ignoreSpareBits);
  launchTasks(module);
  checkAllocations(module);
  llvm::Error error = passFrames(module);
  if (!hasTable) {
    table->setLinkage(llvm::GlobalValue::InternalLinkage);
    table->addFnAttr(llvm::Attribute::AlwaysInline);
  }
  return error;
}
