//===- Executable.cpp - Compiled code in this process ---------------------===//

#include "Runtime/Executable.h"

#include "Runtime/Run.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/Support/DynamicLibrary.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::Expected;
namespace orc = llvm::orc;

static Error loadLibrary(const std::string &path) {
  std::string message;
  if (llvm::sys::DynamicLibrary::LoadLibraryPermanently(path.c_str(), &message))
    return createStringError("cannot load '" + path + "': " + message);
  return Error::success();
}

Executable::Executable(Image image, Signature signature, GuardPages guard)
    : image(std::move(image)), signature(std::move(signature)), guard(guard),
      heap(guard) {}

Executable::~Executable() = default;

Error Executable::link(ArrayRef<std::string> libraries) {
  // An interpreter that loads us as a module does not see the C compiler's
  // helpers. Another compiler has them elsewhere, so this may fail.
  consumeError(loadLibrary("libgcc_s.so.1"));
  for (const std::string &library : libraries)
    if (Error error = loadLibrary(library))
      return error;
  if (Error error = orc::LLJITBuilder().create().moveInto(jit))
    return error;

  orc::SymbolMap symbols;
  auto define = [&](StringRef name, auto *address) {
    symbols[jit->mangleAndIntern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                           llvm::JITSymbolFlags::Exported};
  };
  define(getHostFunctionName(cpu::failFunctionName), Run::fail);
  define(getHostFunctionName("malloc"), Run::allocate);
  define(getHostFunctionName("free"), Run::release);
  define(getHostFunctionName(placeFunctionName), Run::place);
  define(getHostFunctionName(tickFunctionName), Run::tick);
  for (auto &[symbol, bytes] : image.constants) {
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
    define(symbol, address);
  }
  if (Error error =
          jit->getMainJITDylib().define(orc::absoluteSymbols(symbols)))
    return error;
  if (Error error = jit->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(
          std::exchange(image.object, {}))))
    return error;
  std::string reason;
  jit->getExecutionSession().setErrorReporter(
      [&](Error error) { reason = toString(std::move(error)); });
  Expected<orc::ExecutorAddr> address = jit->lookup(runFunctionName);
  jit->getExecutionSession().setErrorReporter(llvm::consumeError);
  if (!address) {
    consumeError(address.takeError());
    return createStringError(
        "cannot link the program; --shared-libs adds libraries. " + reason);
  }
  function = address->toPtr<decltype(function)>();
  return Error::success();
}

Expected<std::unique_ptr<Executable>>
Executable::load(Image image, Signature signature,
                 const CompileOptions &options,
                 ArrayRef<std::string> libraries) {
  GuardPages guard = options.guardPages;
  std::unique_ptr<Executable> self(
      new Executable(std::move(image), std::move(signature), guard));
  if (Error error = self->link(libraries))
    return error;
  int64_t size = self->image.convention.workspaceSize;
  self->statistics.workspaceBytes = size;
  self->statistics.layers = std::move(self->image.layers);
  self->workspace = {allocateBuffer(size, guard), {guard}};
  if (!self->workspace)
    return createStringError("there is not enough memory for the workspace");
  if (options.machine.threads > 1)
    if (Error error =
            ThreadPool::create(options.machine.threads).moveInto(self->pool))
      return error;
  return self;
}

Error Executable::run(ArrayRef<const Array *> inputs,
                      MutableArrayRef<std::optional<Array>> results) {
  return Run(*this, inputs, results).execute();
}
