//===- Target.cpp - What differs between processors -----------------------===//

#include "CPU/Target.h"

#include "CPU/Pipeline.h"
#include "mlir/IR/Operation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::quant_ops::cpu;

static constexpr int64_t kKiB = 1024;

static constexpr PackInstructions kPacks512 = {"llvm.x86.avx512.packssdw.512",
                                               "llvm.x86.avx512.packsswb.512",
                                               "llvm.x86.avx512.packuswb.512"};
static constexpr PackInstructions kPacks256 = {"llvm.x86.avx2.packssdw",
                                               "llvm.x86.avx2.packsswb",
                                               "llvm.x86.avx2.packuswb"};

// Best first. The rates of AVX2 are measured on Zen 3, and those of AVX-512
// VNNI on Ice Lake. The others are estimates from them, by vector width and by
// instructions for each step.
// clang-format off
static const Target kTargets[] = {
    {"avx512-vnni", "avx512bw avx512vnni", 16, 6, 4, 192 * kKiB, true, true,
     {"llvm.x86.avx512.pmaddw.d.512", 60},
     {"llvm.x86.avx512.vpdpbusd.512", 120}, true, {}, &kPacks512},
    {"avx512", "avx512bw", 16, 6, 4, 192 * kKiB, true, true,
     {"llvm.x86.avx512.pmaddw.d.512", 32}, {}, true,
     {"llvm.x86.avx512.pmaddubs.w.512", 42}, &kPacks512},
    {"avx-vnni", "avx2 fma avxvnni", 8, 6, 2, 128 * kKiB, true, true,
     {"llvm.x86.avx2.pmadd.wd", 30},
     {"llvm.x86.avx512.vpdpbusd.256", 60}, true, {}, &kPacks256},
    {"avx2", "avx2 fma", 8, 6, 2, 128 * kKiB, true, true,
     {"llvm.x86.avx2.pmadd.wd", 25}, {}, true,
     {"llvm.x86.avx2.pmadd.ub.sw", 30}, &kPacks256},
    {"sse2", "sse2", 4, 4, 2, 128 * kKiB, true, false,
     {"llvm.x86.sse2.pmadd.wd", 12}, {}, true, {}},
    {"neon-dot", "neon dotprod", 4, 4, 4, 128 * kKiB, true, true,
     {"", 5}, {"llvm.aarch64.neon.sdot", 30}, false, {}, nullptr,
     "aarch64"},
    {"neon", "neon fp-armv8", 4, 4, 4, 128 * kKiB, true, true,
     {"", 5}, {}, false, {}},
    {"portable", "", 2, 2, 1, 0, false, false, {"", 0.5}, {}, false, {}},
};
// clang-format on

const Target &Target::select(const Options &options) {
  StringRef architecture =
      llvm::Triple::getArchTypePrefix(llvm::Triple(options.triple).getArch());
  return *llvm::find_if(kTargets, [&](const Target &target) {
    if (!target.architecture.empty() && target.architecture != architecture)
      return false;
    return llvm::all_of(llvm::split(target.features, ' '), [&](StringRef name) {
      return name.empty() || options.hasFeature(name);
    });
  });
}

const Target *Target::lookup(StringRef name, Operation *op) {
  SmallVector<StringRef> names;
  for (const Target &target : kTargets) {
    if (target.name == name)
      return &target;
    names.push_back(target.name);
  }
  emitError(op->getLoc()) << "the target (" << name << ") must be one of "
                          << llvm::join(names, ", ");
  return nullptr;
}
