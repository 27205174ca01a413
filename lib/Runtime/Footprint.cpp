//===- Footprint.cpp - The memory that compiled code needs ----------------===//

#include "Runtime/Footprint.h"

#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace mlir;
using namespace mlir::quant_ops;

static bool hasUnknownDepth(const llvm::Instruction &op) {
  if (const auto *alloca = dyn_cast<llvm::AllocaInst>(&op))
    return !alloca->isStaticAlloca();
  const auto *call = dyn_cast<llvm::CallBase>(&op);
  return call && call->isIndirectCall();
}

/// Adds to each function's frame in `sizes` the deepest of its callees.
static std::optional<uint64_t> getDeepestStack(llvm::Module &module,
                                               FrameSizes &sizes) {
  // On x86 a frame's size leaves out the return address, and on x86-64 the red
  // zone below the last frame.
  const llvm::Triple &triple = module.getTargetTriple();
  uint64_t perCall = triple.isX86() ? 8 : 0, deepest = 0;
  llvm::CallGraph graph(module);
  for (auto group = llvm::scc_begin(&graph); !group.isAtEnd(); ++group) {
    const llvm::CallGraphNode &node = *group->front();
    const llvm::Function *function = node.getFunction();
    if (!function || function->isDeclaration())
      continue;
    if (group.hasCycle() ||
        llvm::any_of(llvm::instructions(function), hasUnknownDepth))
      return std::nullopt;
    uint64_t below = 0;
    for (const auto &call : node)
      below = std::max(below, sizes.lookup(call.second->getFunction()));
    deepest = std::max(deepest, sizes[function] += perCall + below);
  }
  return deepest + (triple.isX86_64() ? 128 : 0);
}

llvm::Expected<Footprint> Footprint::measure(const CompiledModule &compiled,
                                             const cpu::Machine &machine) {
  std::unique_ptr<llvm::Module> module = llvm::CloneModule(*compiled.module);
  SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  FrameSizes frames;
  if (llvm::Error error =
          emitCode(*module, machine, stream, /*assembly=*/false, &frames))
    return error;
  auto object = llvm::object::ObjectFile::createObjectFile({bytes, "model"});
  if (!object)
    return object.takeError();
  Footprint footprint;
  for (const llvm::object::SectionRef &section : (*object)->sections())
    if (section.isText() || section.isData())
      (section.isText() ? footprint.code : footprint.constants) +=
          section.getSize();
  footprint.workspace = compiled.convention.workspaceSize;
  footprint.stack = getDeepestStack(*module, frames);
  return footprint;
}

void Footprint::print(raw_ostream &os) const {
  os << llvm::formatv("flash      {0} bytes: {1} of code, {2} of constants\n"
                      "workspace  {3} bytes\n"
                      "stack      {4}\n",
                      code + constants, code, constants, workspace,
                      stack ? std::to_string(*stack) + " bytes" : "unknown");
}
