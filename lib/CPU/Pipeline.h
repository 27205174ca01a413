//===- Pipeline.h - The stages of the CPU pipeline ------------------------===//

#ifndef QUANT_OPS_LIB_CPU_PIPELINE_H
#define QUANT_OPS_LIB_CPU_PIPELINE_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace mlir {
class OpPassManager;

namespace quant_ops::cpu {

/// The machine to generate code for.
struct Options {
  /// Checks the names and fills in what is empty. With no triple and no CPU the
  /// target is the host. `features` ("+a,-b") are applied on top of the CPU's.
  static llvm::Expected<Options> resolve(StringRef triple = {},
                                         StringRef cpu = {},
                                         StringRef features = {},
                                         unsigned threads = 1);

  /// Chooses a RISC-V calling convention, such as "ilp32". With an empty name,
  /// floats are passed in the widest registers that the features give.
  llvm::Error setABI(StringRef name);

  /// Whether the target has the LLVM feature `name`, such as "avx2".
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

/// quant_ops on tensors, to linalg and kernel ops on tensors.
void buildTensorPipeline(OpPassManager &pm, const Options &options);

/// Tensors to buffers. Without `optimize`, each has an allocation of its own.
void buildBufferPipeline(OpPassManager &pm, const Options &options,
                         bool optimize);

/// linalg and kernel ops on buffers, to loops and vector code.
void buildCodegenPipeline(OpPassManager &pm, const Options &options);

/// Loops and vector code to the LLVM dialect. Without `optimize`, math
/// functions are the C library's.
void buildLLVMPipeline(OpPassManager &pm, const Options &options,
                       bool optimize = true);

} // namespace quant_ops::cpu
} // namespace mlir

#endif // QUANT_OPS_LIB_CPU_PIPELINE_H
