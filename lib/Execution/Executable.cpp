//===- Executable.cpp - Compiled code in this process ---------------------===//

#include "Execution/Executable.h"

#include "CPU/Backend/Passes.h"
#include "Execution/LLVM.h"
#include "Support/Files.h"
#include "Support/Limits.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/DynamicLibrary.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"

#include <chrono>
#include <csignal>
#include <mutex>

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::Error;
using llvm::Expected;
namespace orc = llvm::orc;

static constexpr StringLiteral runName = "__quant_ops_run";
static constexpr StringLiteral allocateName = "__quant_ops_allocate";
static constexpr StringLiteral freeName = "__quant_ops_free";

/// The functions that compiled code calls.
struct mlir::quant_ops::Runtime {
  static inline Executable *running = nullptr;

  [[noreturn]] static void fail(const char *message) {
    static std::mutex firstThreadOnly;
    firstThreadOnly.lock();
    llvm::outs().flush();
    std::_Exit(reportError(makeError(message + running->failureNote)));
  }

  /// Generated code holds no lock, so a handler that interrupts it may print.
  static void failDivision(int signal) {
    if (!running) {
      std::signal(signal, SIG_DFL);
      return;
    }
    fail("the program divides an integer by zero, or the least one by -1");
  }

  static void *allocate(size_t size) {
    running->statistics.heapBytes += static_cast<int64_t>(size);
    if (void *pointer = allocateBuffer(size))
      return pointer;
    fail(("cannot allocate " + Twine(size) + " bytes; the limit is " +
          Twine(limits::maxBytes))
             .str()
             .c_str());
  }

  static void tick(size_t layer) {
    using Clock = std::chrono::steady_clock;
    static Clock::time_point start;
    static size_t current = SIZE_MAX;
    std::vector<double> &times = running->statistics.layerMilliseconds;
    if (current < times.size())
      times[current] +=
          std::chrono::duration<double, std::milli>(Clock::now() - start)
              .count();
    current = layer;
    start = Clock::now();
  }
};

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
    return makeError("cannot load '" + path + "': " + message);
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

Error Executable::load(CompiledModule &compiled, const cpu::Options &target,
                       ArrayRef<std::string> libraries) {
  defineRunFunction(compiled.entry);
  for (auto [from, to] :
       {std::pair("malloc", allocateName), {"free", freeName}})
    if (llvm::Function *function = compiled.module->getFunction(from))
      function->setName(to);
  if (compiled.module->getFunction("__kmpc_fork_call"))
    if (Error error = loadOpenMP())
      return error;
  for (const std::string &library : libraries)
    if (Error error = loadLibrary(library))
      return error;
  SmallVector<char, 0> object;
  llvm::raw_svector_ostream stream(object);
  if (Error error = emitCode(*compiled.module, target, stream))
    return error;
  if (Error error = orc::LLJITBuilder().create().moveInto(jit))
    return error;

  orc::SymbolMap symbols;
  auto define = [&](StringRef name, auto *address) {
    symbols[jit->mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                           llvm::JITSymbolFlags::Exported};
  };
  define(cpu::failFunctionName, Runtime::fail);
  define(allocateName, Runtime::allocate);
  define(freeName, freeBuffer);
  define(tickFunctionName, Runtime::tick);
  for (auto &[symbol, bytes] : compiled.constants) {
    const char *address = bytes.data();
    if (getGuardPages() != GuardPages::None ||
        !llvm::isAddrAligned(llvm::Align(cpu::bufferAlignment), address)) {
      char *copy = allocateBuffer(bytes.size());
      if (!copy)
        return makeError("there is not enough memory for the constants");
      llvm::copy(bytes, constantCopies.emplace_back(copy).get());
      address = copy;
    }
    define(symbol, address);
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
    return makeError("cannot link the program; --shared-libs adds libraries. " +
                     reason);
  }
  function = address->toPtr<decltype(function)>();
  std::signal(SIGFPE, Runtime::failDivision);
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
  for (size_t axis = 0; axis < shape.size(); ++axis)
    fields.push_back(ShapedType::getNumElements(shape.drop_front(axis + 1)));
}

static Expected<Array> allocateResult(const Port &port,
                                      ArrayRef<int64_t> shape) {
  std::optional<DType> dtype =
      DType::get(port.type.getElementType(), port.isUnsigned);
  if (!dtype)
    return makeError("no array can hold a result");
  return Array::allocate(*dtype, shape);
}

Error Executable::allocateBuffers(const CallingConvention &convention) {
  results.resize(ports.size());
  for (const auto &[number, shape] : convention.staticResults)
    if (Error error =
            allocateResult(ports[number], shape).moveInto(results[number]))
      return error;
  for (auto [port, result] : llvm::zip_equal(ports, results))
    if (!result)
      returned.append(getNumFields(port), 0);
  statistics.workspaceBytes = convention.workspaceSize;
  workspace.reset(allocateBuffer(convention.workspaceSize));
  if (!workspace)
    return makeError("there is not enough memory for the workspace");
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
  executable->ports.assign(results);
  executable->statistics.layers = std::move(compiled->layers);
  if (Error error = executable->load(*compiled, options.target, libraries))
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

void Executable::run() {
  freeHeapResults();
  statistics.heapBytes = 0;
  statistics.layerMilliseconds.assign(statistics.layers.size(), 0);
  Runtime::running = this;
  function(arguments.data(), returned.data());
  Runtime::running = nullptr;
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
  llvm::for_each(buffers, freeBuffer);
}

Expected<std::vector<Array>> Executable::takeResults() {
  std::vector<Array> arrays;
  ArrayRef<intptr_t> fields = returned;
  for (auto [port, result] : llvm::zip_equal(ports, results)) {
    if (result) {
      arrays.push_back(std::move(*result));
    } else {
      Expected<Array> array =
          allocateResult(port, llvm::to_vector_of<int64_t>(fields.slice(
                                   firstSizeField, port.type.getRank())));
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
