//===- Cache.cpp - Compiles that are kept in a folder ---------------------===//
//
// A file is a checksum, the number of sections and the size of each, as 64-bit
// words, and then the sections.
//
//===----------------------------------------------------------------------===//

#include "Driver/Cache.h"

#include "Driver/Files.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/xxhash.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Expected;
namespace fs = llvm::sys::fs;

//===----------------------------------------------------------------------===//
// The key
//===----------------------------------------------------------------------===//

namespace {
class HashStream : public raw_ostream {
public:
  HashStream() : raw_ostream(/*unbuffered=*/true) {}
  std::string getDigest() {
    constexpr size_t bytes = 20;
    return llvm::toHex(hash.final<bytes>(), /*LowerCase=*/true);
  }

private:
  void write_impl(const char *data, size_t size) override {
    hash.update(StringRef(data, size));
    position += size;
  }
  uint64_t current_pos() const override { return position; }

  llvm::BLAKE3 hash;
  uint64_t position = 0;
};
} // namespace

/// Builds from between two releases have the same version, so this also tells
/// apart the files that they are in.
static void describeCompiler(raw_ostream &os) {
  printVersion(os);
  void *address = reinterpret_cast<void *>(&describeCompiler);
  Dl_info module;
  // The name of a main program is only what it was started by.
  bool isLibrary =
      dladdr(address, &module) && StringRef(module.dli_fname).ends_with(".so");
  fs::file_status status;
  if (!fs::status(isLibrary ? module.dli_fname
                            : fs::getMainExecutable(nullptr, address),
                  status))
    os << status.getSize() << " "
       << llvm::sys::toTimeT(status.getLastModificationTime()) << "\n";
}

static std::optional<std::string>
getKey(ModuleOp module, const CompileOptions &options, StringRef settings) {
  HashStream os;
  if (failed(writeBytecodeToFile(module, os)))
    return std::nullopt;
  describeCompiler(os);
  const cpu::Machine &machine = options.machine;
  os << machine.triple << "\n"
     << machine.cpu << "\n"
     << machine.features << "\n"
     << machine.abi << "\n"
     << machine.threads << " " << static_cast<int>(options.backend) << " "
     << options.integerOnly << " " << static_cast<int>(options.guardPages)
     << "\n"
     << settings;
  return os.getDigest();
}

CacheEntry::CacheEntry(MLIRContext *context)
    : context(context), listener(context, [this](Diagnostic &) {
        hasDiagnostic = true;
        return failure();
      }) {}

Expected<std::unique_ptr<CacheEntry>>
CacheEntry::open(StringRef folder, ModuleOp module,
                 const CompileOptions &options, StringRef settings) {
  std::unique_ptr<CacheEntry> entry(new CacheEntry(module.getContext()));
  if (folder.empty() || options.profile || options.report)
    return entry;
  std::error_code code = fs::create_directories(folder);
  if (!code && !fs::is_directory(folder))
    code = std::make_error_code(std::errc::not_a_directory);
  if (code)
    return createStringError("cannot keep a cache in '" + folder +
                             "': " + code.message());
  if (std::optional<std::string> key = getKey(module, options, settings))
    entry->path = (folder + llvm::sys::path::get_separator() + *key).str();
  return entry;
}

//===----------------------------------------------------------------------===//
// The file
//===----------------------------------------------------------------------===//

/// It covers the key, so a file under another's name counts as damaged.
static uint64_t getChecksum(StringRef path, ArrayRef<StringRef> sections) {
  SmallVector<uint64_t> hashes = {
      llvm::xxh3_64bits(llvm::sys::path::filename(path))};
  for (StringRef section : sections)
    hashes.push_back(llvm::xxh3_64bits(section));
  return llvm::xxh3_64bits(
      ArrayRef(reinterpret_cast<const uint8_t *>(hashes.data()),
               hashes.size_in_bytes()));
}

/// A mapping would let a later change to the file change the running code.
static OwnedBuffer readWhole(StringRef path, uint64_t &size) {
  if (!fs::is_regular_file(path) || fs::file_size(path, size))
    return {};
  std::optional<fs::file_t> file =
      expectedToStdOptional(fs::openNativeFileForRead(path));
  if (!file)
    return {};
  llvm::scope_exit close([&] { std::ignore = fs::closeFile(*file); });
  OwnedBuffer buffer(allocateBuffer(size, GuardPages::None));
  for (uint64_t done = 0; buffer && done < size;) {
    size_t count =
        expectedToStdOptional(
            fs::readNativeFile(*file, {buffer.get() + done, size - done}))
            .value_or(0);
    if (count == 0)
      return {};
    done += count;
  }
  return buffer;
}

std::optional<CacheEntry::Content> CacheEntry::read() const {
  constexpr size_t firstSizeWord = 2;
  uint64_t size = 0;
  Content content{{}, isEnabled() ? readWhole(path, size) : OwnedBuffer()};
  if (!content.storage)
    return std::nullopt;
  ArrayRef words(reinterpret_cast<const uint64_t *>(content.storage.get()),
                 size / sizeof(uint64_t));
  if (words.size() < firstSizeWord || words[1] > words.size() - firstSizeWord)
    return std::nullopt;
  uint64_t position = (firstSizeWord + words[1]) * sizeof(uint64_t);
  for (uint64_t length : words.slice(firstSizeWord, words[1])) {
    position = llvm::alignTo(position, cpu::bufferAlignment);
    if (position > size || length > size - position)
      return std::nullopt;
    content.sections.emplace_back(content.storage.get() + position, length);
    position += length;
  }
  if (words[0] != getChecksum(path, content.sections))
    return std::nullopt;
  return content;
}

static std::error_code writeSections(StringRef path, uint64_t checksum,
                                     ArrayRef<StringRef> sections) {
  std::error_code code;
  llvm::raw_fd_ostream os(path, code, fs::CD_CreateNew);
  if (code)
    return code;
  SmallVector<uint64_t> words = {checksum, sections.size()};
  for (StringRef section : sections)
    words.push_back(section.size());
  os.write(reinterpret_cast<const char *>(words.data()), words.size_in_bytes());
  for (StringRef section : sections)
    os.write_zeros(
        llvm::offsetToAlignment(os.tell(), llvm::Align(cpu::bufferAlignment)))
        << section;
  os.close();
  code = os.error();
  os.clear_error();
  return code;
}

/// `OutputFiles` would install signal handlers, which a library must not.
void CacheEntry::write(ArrayRef<StringRef> sections) const {
  if (!isEnabled() || hasDiagnostic)
    return;
  std::string temporary = getTemporaryPath(path);
  std::error_code code =
      writeSections(temporary, getChecksum(path, sections), sections);
  if (!code)
    code = fs::rename(temporary, path);
  if (!code)
    return;
  std::ignore = fs::remove(temporary);
  emitWarning(NameLoc::get(StringAttr::get(context, path)))
      << "cannot keep the compile: " << code.message();
}

Expected<Image> quant_ops::compileImage(ModuleOp module,
                                        const CompileOptions &options,
                                        StringRef folder) {
  auto entry = CacheEntry::open(folder, module, options, "image");
  if (!entry)
    return entry.takeError();
  if (std::optional<CacheEntry::Content> content = (*entry)->read())
    if (std::optional<Image> image =
            Image::deserialize(content->sections, std::move(content->storage)))
      return std::move(*image);
  Expected<Image> image = Image::compile(module, options);
  if (image)
    image->serialize(
        [&](ArrayRef<StringRef> sections) { (*entry)->write(sections); });
  return image;
}
