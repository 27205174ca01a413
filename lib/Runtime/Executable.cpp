//===- Executable.cpp - Compiled code in this process ---------------------===//

#include "Runtime/Executable.h"

#include "CPU/Passes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace orc = llvm::orc;

static constexpr StringLiteral runName = "__quant_ops_run";

void Executable::fail(Executable *self, const char *message) {
  self->onFailure(message);
}

void *Executable::allocate(Executable *self, size_t size) {
  self->statistics.heapBytes += static_cast<int64_t>(size);
  void *pointer = allocateBuffer(size, self->guard);
  if (!pointer)
    self->onFailure(describeFailedAllocation(size));
  return pointer;
}

void Executable::release(Executable *self, void *pointer) {
  freeBuffer(pointer, self->guard);
}

void Executable::tick(Executable *self, size_t layer) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double, std::milli> time =
      Clock::now() - self->layerStart;
  if (self->currentLayer < self->statistics.layers.size())
    self->statistics.layerMilliseconds[self->currentLayer] += time.count();
  self->currentLayer = layer;
  self->layerStart = Clock::now();
}

/// Defines the function `name`, if `module` declares it, to call `callback`
/// with `self` and its own arguments. So several executables share no state.
template <typename Callback>
static void bindCallback(llvm::Module &module, StringRef name,
                         Callback *callback, Executable *self) {
  llvm::Function *function = module.getFunction(name);
  if (!function)
    return;
  // LLVM must not take it for the C library's function of that name.
  function->setName("callback." + name);
  function->setLinkage(llvm::GlobalValue::InternalLinkage);
  llvm::IRBuilder<> b(
      llvm::BasicBlock::Create(module.getContext(), "", function));
  auto getPointer = [&](auto *address) {
    return b.CreateIntToPtr(b.getInt64(reinterpret_cast<uintptr_t>(address)),
                            b.getPtrTy());
  };
  SmallVector<llvm::Value *> operands = {getPointer(self)};
  llvm::append_range(operands, llvm::make_pointer_range(function->args()));
  auto *type = llvm::FunctionType::get(
      function->getReturnType(),
      llvm::map_to_vector(operands, std::mem_fn(&llvm::Value::getType)),
      /*isVarArg=*/false);
  llvm::Value *result = b.CreateCall(type, getPointer(callback), operands);
  b.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
}

/// Defines `void run(const intptr_t *arguments, intptr_t *results)`.
static void defineRunFunction(llvm::Function *entry) {
  llvm::IRBuilder<> b(entry->getContext());
  auto *run = llvm::Function::Create(
      llvm::FunctionType::get(b.getVoidTy(), {b.getPtrTy(), b.getPtrTy()},
                              /*isVarArg=*/false),
      llvm::GlobalValue::ExternalLinkage, runName, entry->getParent());
  b.SetInsertPoint(llvm::BasicBlock::Create(b.getContext(), "", run));
  SmallVector<llvm::Value *> operands;
  for (llvm::Argument &argument : entry->args())
    operands.push_back(b.CreateLoad(
        argument.getType(), b.CreateConstGEP1_64(b.getPtrTy(), run->getArg(0),
                                                 argument.getArgNo())));
  llvm::Value *results = b.CreateCall(entry, operands);
  if (!results->getType()->isVoidTy())
    b.CreateStore(results, run->getArg(1));
  b.CreateRetVoid();
  // Shows the optimizer that the descriptors are only taken apart.
  entry->addFnAttr(llvm::Attribute::AlwaysInline);
}

static Error loadLibrary(const std::string &path) {
  std::string message;
  if (llvm::sys::DynamicLibrary::LoadLibraryPermanently(path.c_str(), &message))
    return createStringError("cannot load '" + path + "': " + message);
  return Error::success();
}

static Error loadOpenMP() {
  Error error = loadLibrary(QUANT_OPS_OPENMP_LIBRARY);
  if (!error)
    return error;
  consumeError(std::move(error));
  return loadLibrary("libomp.so.5");
}

Executable::Executable() = default;

Executable::~Executable() { freeHeapResults(); }

Error Executable::load(CompiledModule &compiled, const cpu::Machine &machine,
                       ArrayRef<std::string> libraries) {
  defineRunFunction(compiled.entry);
  bindCallback(*compiled.module, cpu::failFunctionName, fail, this);
  bindCallback(*compiled.module, "malloc", allocate, this);
  bindCallback(*compiled.module, "free", release, this);
  bindCallback(*compiled.module, tickFunctionName, tick, this);
  if (compiled.module->getFunction("__kmpc_fork_call"))
    if (Error error = loadOpenMP())
      return error;
  for (const std::string &library : libraries)
    if (Error error = loadLibrary(library))
      return error;
  SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream(object);
  if (Error error = emitCode(*compiled.module, machine, stream))
    return error;
  if (Error error = orc::LLJITBuilder().create().moveInto(jit))
    return error;

  orc::SymbolMap symbols;
  for (auto &[symbol, bytes] : compiled.constants) {
    const char *address = bytes.data();
    if (guard != GuardPages::None ||
        !llvm::isAddrAligned(llvm::Align(cpu::bufferAlignment), address)) {
      char *copy = allocateBuffer(bytes.size(), guard);
      if (!copy)
        return createStringError(
            "there is not enough memory for the constants");
      llvm::copy(bytes,
                 constantCopies.emplace_back(copy, BufferDeleter{guard}).get());
      address = copy;
    }
    symbols[jit->mangleAndIntern(symbol)] = {
        orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
  }
  if (Error error =
          jit->getMainJITDylib().define(orc::absoluteSymbols(symbols)))
    return error;
  if (Error error =
          jit->addObjectFile(std::make_unique<llvm::SmallVectorMemoryBuffer>(
              std::move(object), /*RequiresNullTerminator=*/false)))
    return error;
  std::string reason;
  jit->getExecutionSession().setErrorReporter(
      [&](Error error) { reason = toString(std::move(error)); });
  Expected<orc::ExecutorAddr> address = jit->lookup(runName);
  jit->getExecutionSession().setErrorReporter(llvm::consumeError);
  if (!address) {
    consumeError(address.takeError());
    return createStringError(
        "cannot link the program; --shared-libs adds libraries. " + reason);
  }
  function = address->toPtr<decltype(function)>();
  return Error::success();
}

/// A descriptor is two pointers, an offset, the sizes and the strides.
static constexpr size_t firstSizeField = 3;

static size_t getNumFields(const Port &port) {
  return firstSizeField + 2 * port.type.getRank();
}

static void appendDescriptor(SmallVectorImpl<intptr_t> &fields,
                             const char *data, ArrayRef<int64_t> shape) {
  auto address = reinterpret_cast<intptr_t>(data);
  fields.append({address, address, 0});
  llvm::append_range(fields, shape);
  llvm::append_range(fields, computeSuffixProduct(shape));
}

static Expected<Array> allocateResult(const Port &port, ArrayRef<int64_t> shape,
                                      GuardPages guard) {
  std::optional<DType> dtype =
      DType::get(port.type.getElementType(), port.isUnsigned);
  if (!dtype)
    return createStringError("no array can hold a result");
  return Array::allocate(*dtype, shape, guard);
}

Error Executable::allocateBuffers(const CallingConvention &convention) {
  results.resize(ports.size());
  for (const auto &[number, shape] : convention.staticResults)
    if (Error error = allocateResult(ports[number], shape, guard)
                          .moveInto(results[number]))
      return error;
  for (auto [port, result] : llvm::zip_equal(ports, results))
    if (!result)
      returned.append(getNumFields(port), 0);
  statistics.workspaceBytes = convention.workspaceSize;
  workspace = {allocateBuffer(convention.workspaceSize, guard), {guard}};
  if (!workspace)
    return createStringError("there is not enough memory for the workspace");
  return Error::success();
}

Expected<std::unique_ptr<Executable>>
Executable::create(ModuleOp module, ArrayRef<Port> results,
                   const CompileOptions &options,
                   ArrayRef<std::string> libraries) {
  Expected<CompiledModule> compiled = compile(module, options);
  if (!compiled)
    return compiled.takeError();
  std::unique_ptr<Executable> executable(new Executable());
  executable->guard = options.guardPages;
  executable->ports.assign(results);
  executable->statistics.layers = std::move(compiled->layers);
  if (Error error = executable->load(*compiled, options.machine, libraries))
    return error;
  if (Error error = executable->allocateBuffers(compiled->convention))
    return error;
  return executable;
}

void Executable::setInputs(ArrayRef<const Array *> inputs) {
  arguments.clear();
  for (const Array *input : inputs)
    appendDescriptor(arguments, input->getBytes().data(), input->getShape());
  for (const std::optional<Array> &result : results)
    if (result)
      appendDescriptor(arguments, result->getBytes().data(),
                       result->getShape());
  appendDescriptor(arguments, workspace.get(), statistics.workspaceBytes);
}

void Executable::run(function_ref<void(StringRef)> onFailure) {
  freeHeapResults();
  statistics.heapBytes = 0;
  statistics.layerMilliseconds.assign(statistics.layers.size(), 0);
  this->onFailure = onFailure;
  function(arguments.data(), returned.data());
}

void Executable::freeHeapResults() {
  if (returned.empty())
    return;
  // Two results may be the same buffer.
  llvm::SmallPtrSet<void *, 4> buffers;
  intptr_t *fields = returned.data();
  for (auto [port, result] : llvm::zip(ports, results)) {
    if (result)
      continue;
    buffers.insert(llvm::bit_cast<void *>(std::exchange(fields[0], 0)));
    fields += getNumFields(port);
  }
  llvm::for_each(buffers, BufferDeleter{guard});
}

Expected<std::vector<Array>> Executable::takeResults() {
  std::vector<Array> arrays;
  ArrayRef<intptr_t> fields = returned;
  for (auto [port, result] : llvm::zip_equal(ports, results)) {
    if (result) {
      arrays.push_back(std::move(*result));
    } else {
      Expected<Array> array =
          allocateResult(port,
                         llvm::to_vector_of<int64_t>(
                             fields.slice(firstSizeField, port.type.getRank())),
                         guard);
      if (!array)
        return array.takeError();
      std::copy_n(llvm::bit_cast<const char *>(fields[1]),
                  array->getBytes().size(), array->getBytes().data());
      arrays.push_back(std::move(*array));
      fields = fields.drop_front(getNumFields(port));
    }
    arrays.back().extendFrom(port.type.getElementType());
  }
  return arrays;
}
