//===- LLVM.cpp - From the LLVM dialect to machine code -------------------===//

#include "Runtime/Compiler.h"

#include "Runtime/Frames.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/Target/LLVMIR/Dialect/Builtin/BuiltinToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Dialect/LLVMIR/LLVMToLLVMIRTranslation.h"
#include "mlir/Target/LLVMIR/Export.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;

CompiledModule::CompiledModule() = default;
CompiledModule::CompiledModule(CompiledModule &&) = default;
CompiledModule::~CompiledModule() = default;

/// Returns the bytes of a constant that is large and stored as in memory.
static ArrayRef<char> getLargeBytes(Attribute value) {
  constexpr size_t minSize = 256;
  if (auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(value))
    return resource.getData();
  auto dense = dyn_cast_if_present<DenseElementsAttr>(value);
  if (!dense || dense.isSplat() || !dense.getElementType().isIntOrFloat() ||
      dense.getRawData().size() < minSize ||
      !llvm::is_contained({8U, 16U, 32U, 64U},
                          dense.getElementType().getIntOrFloatBitWidth()))
    return {};
  return dense.getRawData();
}

/// LLVM would copy these several times over, and one element at a time.
static std::vector<ExternalConstant> takeLargeConstants(ModuleOp module) {
  std::vector<ExternalConstant> constants;
  for (auto global : module.getOps<LLVM::GlobalOp>()) {
    ArrayRef<char> bytes = getLargeBytes(global.getValueOrNull());
    if (bytes.empty() || !global.getConstant())
      continue;
    constants.push_back({global.getSymName().str(), bytes});
    global.removeValueAttr();
    global.setLinkage(LLVM::Linkage::External);
    global.setAlignment(std::nullopt);
  }
  return constants;
}

/// Replaces each call of `placeBufferFunctionName` by a memref's descriptor
/// around what `placeFunctionName` returns.
static void expandPlaceBuffer(llvm::Module &module) {
  for (llvm::CallInst *call : getCalls(module, placeBufferFunctionName)) {
    llvm::IRBuilder<> b(call);
    llvm::Value *number = call->getArgOperand(0),
                *bytes = call->getArgOperand(1);
    llvm::Type *index = bytes->getType();
    llvm::Value *data =
        b.CreateCall(module.getOrInsertFunction(placeFunctionName, b.getPtrTy(),
                                                index, index),
                     {number, bytes});
    llvm::Value *descriptor = llvm::Constant::getNullValue(call->getType());
    descriptor = b.CreateInsertValue(descriptor, data, 0);
    descriptor = b.CreateInsertValue(descriptor, data, 1);
    descriptor = b.CreateInsertValue(descriptor, bytes, {3, 0});
    call->replaceAllUsesWith(b.CreateInsertValue(
        descriptor, llvm::ConstantInt::get(index, 1), {4, 0}));
    call->eraseFromParent();
  }
}

Error quant_ops::translate(ModuleOp module, StringRef entryName,
                           CompiledModule &compiled) {
  MLIRContext &context = *module.getContext();
  registerBuiltinDialectTranslation(context);
  registerLLVMDialectTranslation(context);
  compiled.constants = takeLargeConstants(module);
  compiled.context = std::make_unique<llvm::LLVMContext>();
  compiled.module = translateModuleToLLVMIR(module, *compiled.context, "model");
  if (!compiled.module)
    return createStringError("");
  expandPlaceBuffer(*compiled.module);
  compiled.entry = compiled.module->getFunction(entryName);
  for (llvm::Function &function : *compiled.module) {
    function.setDoesNotThrow();
    if (function.isDeclaration())
      continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    // Leaves the C library's names free for the calls that LLVM makes.
    if (!function.getName().starts_with(cpu::taskFunctionPrefix))
      function.setName("model." + function.getName());
  }
  return Error::success();
}

/// The code arrives tiled, unrolled and vectorized, so this only removes the
/// memref descriptors and tidies the loops.
static constexpr StringLiteral passPipeline =
    "always-inline,function(lower-expect,sroa,early-cse),ipsccp,deadargelim,"
    "globaldce,"
    "function(instcombine<no-verify-fixpoint>,simplifycfg,reassociate,"
    "loop-mssa(loop-rotate,licm),early-cse<memssa>,loop(indvars,loop-deletion),"
    "sroa,vector-combine,instcombine<no-verify-fixpoint>,simplifycfg,adce)";

static Error optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, passPipeline))
    return error;
  passes.run(module, modules);
  return Error::success();
}

namespace {
/// Keeps the first error, at which LLVM would otherwise exit, and the sizes of
/// frames, which it gives as warnings.
struct ErrorKeeper : llvm::DiagnosticHandler {
  bool handleDiagnostics(const llvm::DiagnosticInfo &info) override {
    if (const auto *frame = dyn_cast<llvm::DiagnosticInfoStackSize>(&info);
        frame && frames) {
      (*frames)[&frame->getFunction()] = frame->getStackSize();
      return true;
    }
    if (info.getSeverity() != llvm::DS_Error)
      return false;
    if (message.empty()) {
      llvm::raw_string_ostream os(message);
      llvm::DiagnosticPrinterRawOStream printer(os);
      info.print(printer);
    }
    return true;
  }
  std::string message;
  FrameSizes *frames = nullptr;
};
} // namespace

static Error generate(llvm::Module &module, llvm::TargetMachine &machine,
                      llvm::raw_pwrite_stream &stream, bool assembly,
                      FrameSizes *frames) {
  auto handler = std::make_unique<ErrorKeeper>();
  handler->frames = frames;
  const std::string &message = handler->message;
  module.getContext().setDiagnosticHandler(std::move(handler));
  const std::string &triple = machine.getTargetTriple().str();
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr,
                                  assembly ? llvm::CodeGenFileType::AssemblyFile
                                           : llvm::CodeGenFileType::ObjectFile))
    return createStringError("LLVM cannot write such a file for " + triple);
  passes.run(module);
  if (message.empty())
    return Error::success();
  return createStringError("LLVM cannot compile this program for " + triple +
                           ": " + StringRef(message).trim());
}

/// LLVM 22 leaves Xtensa's literals unaligned among the code when it writes an
/// object directly, but its assembler gives them their own section.
static Error generateByWayOfText(llvm::Module &module,
                                 llvm::TargetMachine &machine,
                                 llvm::raw_pwrite_stream &stream,
                                 FrameSizes *frames) {
  SmallString<0> text;
  llvm::raw_svector_ostream textStream(text);
  if (Error error =
          generate(module, machine, textStream, /*assembly=*/true, frames))
    return error;
  llvm::Module holder(module.getName(), module.getContext());
  holder.setTargetTriple(module.getTargetTriple());
  holder.setDataLayout(module.getDataLayout());
  // The assembler does not align that section by itself.
  holder.setModuleInlineAsm(".section .literal,\"ax\"\n.p2align 2\n.text\n");
  holder.appendModuleInlineAsm(text);
  return generate(holder, machine, stream, /*assembly=*/false, frames);
}

/// Optimizing the machine code of a function that only starts the layers of a
/// network takes long, and gains nothing.
static bool isLongListOfCalls(llvm::Function &function) {
  constexpr int64_t maxCalls = 1000;
  SmallVector<std::pair<const llvm::BasicBlock *, const llvm::BasicBlock *>>
      backEdges;
  llvm::FindFunctionBackedges(function, backEdges);
  return backEdges.empty() &&
         llvm::count_if(llvm::instructions(function),
                        llvm::IsaPred<llvm::CallInst>) > maxCalls;
}

Error quant_ops::emitCode(llvm::Module &module, const cpu::Machine &machine,
                          llvm::raw_pwrite_stream &stream, bool assembly,
                          FrameSizes *frames) {
  std::unique_ptr<llvm::TargetMachine> llvmMachine =
      machine.createTargetMachine();
  const llvm::Triple &triple = llvmMachine->getTargetTriple();
  // The ABI decides the alignment of the stack.
  module.setDataLayout(llvmMachine->createDataLayout());
  if (Error error = optimize(module, *llvmMachine))
    return error;
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    makeFloatsExact(function, *llvmMachine);
    if (isLongListOfCalls(function)) {
      function.addFnAttr(llvm::Attribute::NoInline);
      function.addFnAttr(llvm::Attribute::OptimizeNone);
    }
    if (frames)
      function.addFnAttr("warn-stack-size", "0");
    // Windows walks the stack by these tables even where nothing throws.
    if (triple.isOSWindows() || triple.isUEFI())
      function.setUWTableKind(llvm::UWTableKind::Default);
  }
  if (triple.getArch() == llvm::Triple::xtensa && !assembly)
    return generateByWayOfText(module, *llvmMachine, stream, frames);
  return generate(module, *llvmMachine, stream, assembly, frames);
}
