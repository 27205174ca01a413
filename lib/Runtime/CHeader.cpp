//===- CHeader.cpp - The header of a compiled function --------------------===//

#include "CPU/Passes.h"
#include "Runtime/CInterface.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;

std::string quant_ops::makeIdentifier(StringRef text) {
  std::string identifier;
  for (char c : text)
    identifier += llvm::isAlnum(c) ? c : '_';
  return !identifier.empty() && llvm::isAlpha(identifier.front())
             ? identifier
             : "model" + identifier;
}

/// A float that C lacks is the unsigned integer with its bits. An element
/// of less than a byte is not sign-extended, so it is unsigned too.
static std::string getCType(const Port &port) {
  Type type = port.type.getElementType();
  if (type.isIndex())
    return "intptr_t";
  if (type.isF32() || type.isF64())
    return type.isF32() ? "float" : "double";
  bool isSigned = type.isInteger() && !type.isUnsignedInteger() &&
                  !port.isUnsigned && type.getIntOrFloatBitWidth() >= 8;
  return llvm::formatv("{0}int{1}_t", isSigned ? "" : "u",
                       getElementSize(port) * 8);
}

/// Prints what the header says of one port, and adds its parameters.
static void describe(raw_ostream &os, StringRef macroPrefix, StringRef variable,
                     const Port &port, bool isInput,
                     SmallVectorImpl<std::string> &parameters) {
  bool isStatic = port.type.hasStaticShape();
  os << "/* " << variable << ": " << port.getDisplayType();
  if (!port.name.empty())
    os << ", " << makeIdentifier(port.name);
  os << " */\n";
  if (hasSpareBits(port))
    os << llvm::formatv("/* Each byte holds one element, in the bits of {0:x}. "
                        "The others are {1}. */\n",
                        llvm::maxUIntN(port.type.getElementTypeBitWidth()),
                        isInput ? "ignored" : "zero");
  if (isStatic)
    os << "#define " << macroPrefix << variable.upper() << "_COUNT "
       << port.type.getNumElements() << "\n";
  StringRef qualifier = isInput ? "const " : "";
  parameters.push_back(llvm::formatv("{0}{1} *{2}{3}", qualifier,
                                     getCType(port),
                                     isStatic || isInput ? "" : "*", variable));
  if (!isStatic)
    parameters.push_back(llvm::formatv("{0}size_t {1}_shape[{2}]", qualifier,
                                       variable, port.type.getRank()));
}

void CInterface::printHeader(raw_ostream &os,
                             const cpu::Machine &machine) const {
  std::string prefix = StringRef(name).upper() + "_";
  os << "/* Written by quant-compile for " << makeIdentifier(machine.triple)
     << ", " << (machine.cpu.empty() ? "any CPU" : machine.cpu) << ". */\n\n"
     << "#ifndef " << prefix << "QUANT_OPS_H\n#define " << prefix
     << "QUANT_OPS_H\n\n"
     << "#include <stddef.h>\n#include <stdint.h>\n\n";
  SmallVector<std::string> parameters;
  for (auto [i, port] : llvm::enumerate(signature.inputs))
    describe(os, prefix, "input" + std::to_string(i), port, true, parameters);
  for (auto [i, port] : llvm::enumerate(getResults()))
    describe(os, prefix, "output" + std::to_string(i), port, false, parameters);
  parameters.push_back("void *workspace");

  // C has no array of size 0.
  os << "\n#define " << prefix << "WORKSPACE_SIZE "
     << std::max(compiled.convention.workspaceSize, cpu::bufferAlignment)
     << "\n#define " << prefix << "WORKSPACE_ALIGNMENT " << cpu::bufferAlignment
     << "\n\n#ifdef __cplusplus\nextern \"C\"\n#endif\n"
     << "/* Returns 0, or 1 if a check on the inputs fails. Arrays are dense "
        "and\n"
     << " * row-major, and must not overlap. Calls with different workspaces "
        "may\n"
     << " * run at the same time. "
     << (compiled.module->getFunction("malloc")
             ? "It calls malloc; free each result that comes\n * back by a "
               "pointer."
             : "It uses no heap.")
     << " */\nint " << name << "_run(\n    "
     << llvm::join(parameters, ",\n    ") << ");\n\n#endif\n";
}
