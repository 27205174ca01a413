//===- Port.cpp - The arrays that a program takes and returns -------------===//

#include "Runtime/Entry.h"

#include "Analysis/Names.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Expected;

Type Port::getDisplayType() const {
  if (!isUnsigned || !type.getElementType().isSignlessInteger())
    return type;
  return type.cloneWith(std::nullopt,
                        IntegerType::get(type.getContext(),
                                         type.getElementTypeBitWidth(),
                                         IntegerType::Unsigned));
}

std::string quant_ops::describePort(StringRef role, size_t number,
                                    const Port &port) {
  std::string text = (role + " " + Twine(number)).str();
  return port.name.empty() ? text
                           : text + " '" + escapeControls(port.name) + "'";
}

Expected<SmallVector<std::optional<size_t>>>
quant_ops::matchPorts(ArrayRef<StringRef> flagNames, ArrayRef<Port> ports,
                      StringRef role) {
  if (flagNames.size() > ports.size())
    return createStringError(llvm::formatv("{0} flags are given for {1} {2}{3}",
                                           flagNames.size(), ports.size(), role,
                                           ports.size() == 1 ? "" : "s"));
  SmallVector<std::optional<size_t>> matches(ports.size());
  auto names = llvm::map_to_vector(
      ports, [](const Port &port) -> StringRef { return port.name; });
  for (auto [i, name] : llvm::enumerate(flagNames)) {
    if (name.empty())
      continue;
    size_t number = llvm::find(names, name) - names.begin();
    if (number == names.size())
      return createStringError(escapeControls(
          llvm::formatv("no {0} is named '{1}'; the names are [{2}]", role,
                        name, llvm::iterator_range(names))
              .str()));
    if (std::exchange(matches[number], i))
      return createStringError(role + " '" + name + "' is given twice");
  }
  for (auto [i, name] : llvm::enumerate(flagNames))
    if (name.empty())
      *llvm::find(matches, std::nullopt) = i;
  return matches;
}
