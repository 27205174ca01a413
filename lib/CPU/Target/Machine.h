//===- Machine.h - The machine to generate code for -----------------------===//

#ifndef QUANT_OPS_LIB_CPU_TARGET_MACHINE_H
#define QUANT_OPS_LIB_CPU_TARGET_MACHINE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace mlir::quant_ops::cpu {

/// The machine as LLVM names it. Its features select a `Target`.
struct Machine {
  /// Checks the names and fills in what is empty. With no triple and no CPU the
  /// machine is the host. `features` ("+a,-b") are applied on top of the CPU's.
  static llvm::Expected<Machine> resolve(StringRef triple = {},
                                         StringRef cpu = {},
                                         StringRef features = {},
                                         unsigned threads = 1);

  /// Chooses a RISC-V calling convention, such as "ilp32". With an empty name,
  /// floats are passed in the widest registers that the features give.
  llvm::Error setABI(StringRef name);

  /// Whether the machine has the LLVM feature `name`, such as "avx2".
  bool hasFeature(StringRef name) const;
  unsigned getPointerWidth() const;
  std::string getDataLayout() const;
  std::unique_ptr<llvm::TargetMachine> createTargetMachine() const;

  std::string triple;
  std::string cpu;
  /// Every feature that is on, implied ones included, as "+a,+b,", and then
  /// those of the CPU that are off, as "-c".
  std::string features;
  unsigned threads = 1;
  std::string abi;
};

} // namespace mlir::quant_ops::cpu

#endif // QUANT_OPS_LIB_CPU_TARGET_MACHINE_H
