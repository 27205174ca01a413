//===- FileKinds.cpp - Files that are not programs ------------------------===//

#include "Driver/FileKinds.h"

#include "Import/TFLite/Import.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;

namespace {
struct Format {
  size_t offset;
  StringLiteral magic;
  StringLiteral description;
};
} // namespace

static constexpr Format otherFormats[] = {
    {0, "\xFF\xFE", "UTF-16; save it as UTF-8"},
    {0, "\xFE\xFF", "UTF-16; save it as UTF-8"},
    {0, "\x93NUMPY",
     "an array, not a program; quant-run takes arrays with --input"},
    {0, "version https://git-lfs",
     "a Git LFS pointer; fetch the file with git lfs pull"},
    {4, "ORTM", "a model in ONNX Runtime's own format; use the .onnx file"},
    {4, "ET12", "an ExecuTorch program; export the model to ONNX or MLIR"},
    {0, "GGUF", "a GGUF file; export the model to ONNX or MLIR"},
    // The upper half of the header's length, and the start of its JSON.
    {4, StringLiteral::withInnerNUL("\0\0\0\0{"),
     "a safetensors file, which has only weights; export the model to ONNX or "
     "MLIR"},
    {0, "PK\3\4",
     "a zip archive, such as PyTorch and Keras save; export the model to ONNX "
     "or MLIR"},
    {0, "\x89HDF", "an HDF5 file; export the model to ONNX or MLIR"},
    {0, "\x1F\x8B", "compressed with gzip; unpack it first"},
    {0, "\177ELF", "an ELF file of machine code, not a model"},
};

Error quant_ops::checkIsProgram(StringRef content, StringRef path) {
  for (const Format &format : otherFormats)
    if (content.substr(format.offset).starts_with(format.magic))
      return createStringError(path + ": this is " + format.description);
  return Error::success();
}

/// Whether `content` starts as no text does. A comment, a string or a dialect's
/// own syntax may hold any byte, so from there on only a null counts.
static bool isBinary(StringRef content) {
  constexpr size_t maxBytes = 1024;
  // Upstream takes a null for a space, so text may be padded with them.
  content = content.rtrim('\0');
  StringRef start = content.take_front(content.find_first_of("/\"<"));
  return content.take_front(maxBytes).contains('\0') ||
         !llvm::json::isUTF8(start) || llvm::any_of(start, [](char c) {
           return llvm::isASCII(c) && !llvm::isPrint(c) && !llvm::isSpace(c);
         });
}

Error quant_ops::checkIsMlir(llvm::MemoryBufferRef file, StringRef path) {
  if (isBytecode(file))
    return Error::success();
  StringRef content = file.getBuffer();
  if (Error error = checkIsProgram(content, path))
    return error;
  if (tflite::isModel(content))
    return createStringError(path + ": this is a TFLite model; convert it with "
                                    "quant-translate --import-tflite");
  if (content.starts_with("\x08"))
    return createStringError(path + ": this looks like ONNX; convert it with "
                                    "quant-translate --import-onnx");
  if (isBinary(content))
    return createStringError(
        path + ": this is a binary file, not MLIR, ONNX or TFLite; " +
        "it starts with the bytes " + llvm::toHex(content.take_front(8)));
  return checkNesting(content, path);
}
