//===- Intrinsics.cpp - Calling LLVM's intrinsics -------------------------===//

#include "CPU/Target/Intrinsics.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/LLVMContext.h"

using namespace mlir;
using namespace mlir::quant_ops;

Value cpu::callIntrinsic(ImplicitLocOpBuilder &b, StringRef name, Type type,
                         ValueRange operands) {
  return LLVM::CallIntrinsicOp::create(b, type, b.getStringAttr(name), operands)
      .getResult(0);
}

/// The name of an overloaded intrinsic's declaration ends in its types.
static std::string getDeclaredName(StringRef name, Type type,
                                   llvm::LLVMContext &context) {
  llvm::Intrinsic::ID id = llvm::Intrinsic::lookupIntrinsicID(name);
  SmallVector<llvm::Type *> overloads;
  llvm::Intrinsic::getIntrinsicSignature(
      id,
      cast<llvm::FunctionType>(
          LLVM::TypeToLLVMIRTranslator(context).translateType(type)),
      overloads);
  return llvm::Intrinsic::getNameNoUnnamedTypes(id, overloads);
}

void cpu::declareIntrinsics(Operation *op, SymbolTable &symbols) {
  llvm::LLVMContext context;
  op->walk([&](LLVM::CallIntrinsicOp call) {
    auto type = LLVM::LLVMFunctionType::get(
        call.getResultTypes()[0], llvm::to_vector(call.getArgs().getTypes()));
    std::string name = getDeclaredName(call.getIntrin(), type, context);
    if (!symbols.lookup(name)) {
      OpBuilder b(call.getContext());
      symbols.insert(LLVM::LLVMFuncOp::create(b, call.getLoc(), name, type));
    }
    auto function = symbols.lookup<LLVM::LLVMFuncOp>(name);
    if (function && function.getFunctionType() == type)
      IRRewriter(call).replaceOpWithNewOp<LLVM::CallOp>(call, function,
                                                        call.getArgs());
  });
}
