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

void CInterface::printTableFunction(raw_ostream &os,
                                    const cpu::Machine &machine) const {
  os << llvm::formatv(R"(#define {1}_INPUTS {2}
#define {1}_OUTPUTS {3}
#define {1}_THREADS {4}

/* Calls task(closure, i) once for each i below count, on any threads and in any
 * order, and returns once all have returned. count is at most {1}_THREADS. */
typedef void {0}_parallel(void *pool, void (*task)(void *, size_t),
    void *closure, size_t count);

#ifdef __cplusplus
extern "C"
#endif
/* The same, with the inputs and then the outputs in arrays. Where a shape is
 * dynamic, the same entry of shapes points to all its sizes. Such an output may
 * be NULL, and is then set to memory that the caller frees. Otherwise its sizes
 * say what it holds: if they are not the result's, they are set to those, and
 * the function returns 2. If parallel is NULL, it runs on the calling thread.
)",
                      name, StringRef(name).upper(), signature.inputs.size(),
                      signature.results.size(), machine.threads);
  for (auto [result, input] : compiled.convention.updates)
    os << " * output" << result << " may be the same array as input" << input
       << ", with the same sizes.\n";
  os << llvm::formatv(R"( */
int {0}_run_table(void **arrays, size_t *const *shapes, void *workspace,
    {0}_parallel *parallel, void *pool);

)",
                      name);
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
     << llvm::join(parameters, ",\n    ") << ");\n\n";
  if (hasTable)
    printTableFunction(os, machine);
  os << "#endif\n";
}
