//===- Files.cpp - Reading and writing users' files -----------------------===//

#include "Driver/Files.h"

#include "Analysis/Limits.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

#include <csignal>

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;
using llvm::MemoryBuffer;
namespace fs = llvm::sys::fs;

llvm::Expected<std::unique_ptr<MemoryBuffer>>
quant_ops::readFile(StringRef path) {
  uint64_t size = 0;
  if (path != "-" && !fs::file_size(path, size) && size > limits::maxBytes)
    return createStringError("cannot read '" + path + "': its " + Twine(size) +
                             " bytes are over the limit of " +
                             Twine(limits::maxBytes));
  constexpr llvm::Align alignment = llvm::Align::Constant<64>();
  auto buffer =
      MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                   /*RequiresNullTerminator=*/true, alignment);
  if (!buffer)
    return createStringError("cannot read '" + path +
                             "': " + buffer.getError().message());
  StringRef content = (*buffer)->getBuffer();
  // LLVM ignores the alignment when it reads a pipe.
  if (!content.consume_front("\xEF\xBB\xBF") &&
      llvm::isAddrAligned(alignment, content.data()))
    return std::move(*buffer);
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      content.size(), (*buffer)->getBufferIdentifier(), alignment);
  if (!copy)
    return createStringError("cannot read '" + path +
                             "': there is not enough memory");
  llvm::copy(content, copy->getBufferStart());
  return copy;
}

static Error makeWriteError(StringRef path, std::error_code code) {
  return createStringError("cannot write '" + path + "': " + code.message());
}

Error quant_ops::checkOutputPaths(ArrayRef<StringRef> paths,
                                  StringRef program) {
  SmallVector<SmallString<128>> seen;
  for (StringRef path : paths) {
    fs::file_status status;
    if (path.empty() || path == "-" ||
        (!fs::status(path, status) && fs::is_other(status)))
      continue;
    if (fs::equivalent(path, program))
      return createStringError("the output '" + path + "' is the input file");
    SmallString<128> real;
    if (fs::real_path(path, real)) {
      StringRef folder = llvm::sys::path::parent_path(path);
      if (std::error_code code =
              fs::real_path(folder.empty() ? "." : folder, real))
        return makeWriteError(path, code);
      llvm::sys::path::append(real, llvm::sys::path::filename(path));
    }
    if (llvm::is_contained(seen, real))
      return createStringError("'" + path + "' is given for two outputs");
    seen.push_back(real);
  }
  return Error::success();
}

static Error writeAndFlush(StringRef path, llvm::raw_fd_ostream &stream,
                           function_ref<Error(llvm::raw_fd_ostream &)> write) {
  Error error = write(stream);
  stream.flush();
  std::error_code code = stream.error();
  stream.clear_error();
  if (error || !code)
    return error;
  return makeWriteError(path, code);
}

std::string quant_ops::getTemporaryPath(StringRef path) {
  // Only the suffix is a model, since the user's path may hold a '%'.
  SmallString<16> suffix;
  fs::createUniquePath(".%%%%%%%%%%.tmp", suffix, /*MakeAbsolute=*/false);
  return (path + suffix).str();
}

OutputFiles::~OutputFiles() {
  for (const Pending &file : pending) {
    std::ignore = fs::remove(file.temporary);
    llvm::sys::DontRemoveFileOnSignal(file.temporary);
  }
}

Error OutputFiles::add(StringRef path,
                       function_ref<Error(llvm::raw_fd_ostream &)> write) {
  if (path == "-")
    return writeAndFlush(path, llvm::outs(), write);

  fs::file_status status;
  bool exists = !fs::status(path, status);
  if (exists && !fs::is_regular_file(status)) {
    std::error_code code;
    llvm::raw_fd_ostream stream(path, code);
    return code ? makeWriteError(path, code)
                : writeAndFlush(path, stream, write);
  }

  // A symbolic link stays one: the file that it names is replaced.
  SmallString<128> destination;
  if (!exists || fs::real_path(path, destination))
    destination = path;
  std::string temporary = getTemporaryPath(destination);
  std::error_code code;
  llvm::raw_fd_ostream stream(temporary, code, fs::CD_CreateNew);
  if (code)
    return makeWriteError(path, code);
  llvm::sys::RemoveFileOnSignal(temporary);
#ifdef SIGXFSZ
  // A file size limit is then a failed write, like a full disk.
  std::signal(SIGXFSZ, SIG_IGN);
#endif
  pending.push_back({temporary, destination.str().str()});
  if (exists)
    std::ignore = fs::setPermissions(temporary, status.permissions());
  return writeAndFlush(path, stream, write);
}

Error OutputFiles::commit() {
  for (const Pending &file : pending)
    if (std::error_code code = fs::rename(file.temporary, file.destination))
      return makeWriteError(file.destination, code);
  return Error::success();
}
