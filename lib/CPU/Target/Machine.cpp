//===- Machine.cpp - The machine to generate code for ---------------------===//

#include "CPU/Target/Machine.h"
#include "Analysis/Limits.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

using namespace mlir;
using namespace mlir::quant_ops;
using cpu::Machine;
using llvm::createStringError;

static const llvm::Target *lookupTarget(const llvm::Triple &triple) {
  [[maybe_unused]] static const bool initialized = [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
    llvm::InitializeAllAsmParsers();
    return true;
  }();
  std::string ignored;
  return llvm::TargetRegistry::lookupTarget(triple, ignored);
}

static SmallVector<std::string> getHostFeatures() {
  SmallVector<std::string> features;
  for (const auto &feature : llvm::sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  llvm::sort(features);
  return features;
}

static bool isKnownFeature(const llvm::MCSubtargetInfo &info, StringRef flag) {
  return (flag.consume_front("+") || flag.consume_front("-")) &&
         llvm::any_of(info.getAllProcessorFeatures(),
                      [&](const auto &known) { return flag == known.Key; });
}

/// Spells out what `flags` make of the features of the CPU in `info`.
static std::string expandFeatures(llvm::MCSubtargetInfo &info,
                                  ArrayRef<std::string> flags) {
  llvm::FeatureBitset defaults = info.getFeatureBits();
  for (const std::string &flag : flags)
    if (isKnownFeature(info, flag))
      info.ApplyFeatureFlag(flag);
  SmallVector<std::string> on, off;
  for (const llvm::SubtargetFeatureKV &feature :
       info.getAllProcessorFeatures()) {
    if (info.hasFeature(feature.Value))
      on.push_back(std::string("+") + feature.Key);
    else if (defaults.test(feature.Value))
      off.push_back(std::string("-") + feature.Key);
  }
  llvm::append_range(on, off);
  return llvm::join(on, ",");
}

llvm::Expected<Machine> Machine::resolve(StringRef triple, StringRef cpu,
                                         StringRef features, unsigned threads) {
  if (threads < 1 || threads > limits::maxThreads)
    return createStringError("threads (" + Twine(threads) +
                             ") must be from 1 to " +
                             Twine(limits::maxThreads));
  llvm::Triple parsed(triple.empty() ? llvm::sys::getProcessTriple()
                                     : llvm::Triple::normalize(triple));
  const llvm::Target *target = lookupTarget(parsed);
  if (!target)
    return createStringError(
        "unknown target triple '" + triple +
        "'; examples are x86_64-linux-gnu, aarch64-linux-gnu and "
        "thumbv7m-none-eabi");
  if (!parsed.isLittleEndian() || parsed.isArch16Bit() ||
      parsed.isSPIRVLogical())
    return createStringError(
        "the target '" + triple +
        "' must be little-endian, with 32-bit or 64-bit pointers");

  bool isHost = cpu == "native" || (cpu.empty() && triple.empty());
  Machine machine{parsed.str(),
                  (isHost ? llvm::sys::getHostCPUName() : cpu).str(), "",
                  threads, ""};
  bool isX86 = parsed.getArch() == llvm::Triple::x86_64;
  if (isX86 && machine.cpu.empty())
    machine.cpu = "x86-64";
  std::unique_ptr<llvm::MCSubtargetInfo> info(
      target->createMCSubtargetInfo(parsed, "", ""));
  if (!machine.cpu.empty() && !info->isCPUStringValid(machine.cpu))
    return createStringError("unknown CPU '" + machine.cpu + "' for " +
                             machine.triple);

  SmallVector<std::string> flags;
  if (isHost)
    flags = getHostFeatures();
  for (StringRef flag : llvm::split(features, ',')) {
    if (flag.empty())
      continue;
    if (!isKnownFeature(*info, flag))
      return createStringError("unknown feature '" + flag + "' for " +
                               machine.triple +
                               "; write each as +name or -name");
    flags.push_back(flag.str());
  }
  info.reset(target->createMCSubtargetInfo(parsed, machine.cpu, ""));
  machine.features = expandFeatures(*info, flags);
  if (isX86 && !machine.hasFeature("64bit"))
    return createStringError("the CPU '" + machine.cpu +
                             "' cannot run 64-bit code");
  if (isX86 && !machine.hasFeature("sse2"))
    return createStringError(
        "x86-64 needs the feature sse2, with which it passes floats");
  return machine;
}

llvm::Error Machine::setABI(StringRef name) {
  if (name.empty())
    return llvm::Error::success();
  llvm::Triple parsed(triple);
  if (!parsed.isRISCV())
    return createStringError("--abi is only for RISC-V; for " + triple +
                             " the triple gives the ABI");
  StringRef base = parsed.isArch64Bit() ? "lp64" : "ilp32", suffix = name;
  if (!suffix.consume_front(base) ||
      !llvm::is_contained<StringRef>({"", "f", "d", "e"}, suffix))
    return createStringError(
        llvm::formatv("the ABI ({0}) must be {1}, {1}f, {1}d or {1}e for {2}",
                      name, base, triple));
  if ((suffix == "f" || suffix == "d") && !hasFeature(suffix))
    return createStringError("the ABI " + name + " needs the feature +" +
                             suffix);
  if (suffix != "e" && hasFeature("e"))
    return createStringError("the ABI (" + name + ") must be " + base +
                             "e with the feature +e");
  abi = name;
  return llvm::Error::success();
}

bool Machine::hasFeature(StringRef name) const {
  return llvm::any_of(llvm::split(features, ','), [&](StringRef flag) {
    return flag.consume_front("+") && flag == name;
  });
}

unsigned Machine::getPointerWidth() const {
  // Some ABIs, such as x32, have narrower pointers than their architecture.
  return llvm::DataLayout(getDataLayout()).getPointerSizeInBits();
}

std::string Machine::getDataLayout() const {
  return llvm::Triple(triple).computeDataLayout(abi);
}

std::unique_ptr<llvm::TargetMachine> Machine::createTargetMachine() const {
  llvm::Triple parsed(triple);
  llvm::TargetOptions targetOptions;
  targetOptions.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  // One section for all the weights would be copied each time that it grows.
  targetOptions.DataSections = true;
  targetOptions.MCOptions.ABIName = abi;
  bool isBareMetal = parsed.getOS() == llvm::Triple::UnknownOS;
  return std::unique_ptr<llvm::TargetMachine>(
      lookupTarget(parsed)->createTargetMachine(
          parsed, cpu, features, targetOptions,
          isBareMetal ? llvm::Reloc::Static : llvm::Reloc::PIC_));
}
