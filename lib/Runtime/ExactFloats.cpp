//===- ExactFloats.cpp - The same float results on every target -----------===//

#include "Runtime/Compiler.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/CodeGen/TargetLowering.h"
#include "llvm/CodeGen/TargetSubtargetInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

/// Replaces each instruction for which `rewrite` builds a value.
static void
rewriteEach(Function &function,
            function_ref<Value *(IRBuilder<> &, Instruction &)> rewrite) {
  for (Instruction &old : make_early_inc_range(instructions(function))) {
    IRBuilder<> b(&old);
    if (Value *replacement = rewrite(b, old)) {
      old.replaceAllUsesWith(replacement);
      old.eraseFromParent();
    }
  }
}

static Intrinsic::ID getIntrinsic(const Instruction &op) {
  const auto *call = dyn_cast<IntrinsicInst>(&op);
  return call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

static User::op_range getArguments(Instruction &op) {
  auto *call = dyn_cast<CallInst>(&op);
  return call ? call->args() : op.operands();
}

//===----------------------------------------------------------------------===//
// Vectors
//===----------------------------------------------------------------------===//

/// Builds an element-wise operation one lane at a time.
static Value *unrollLanes(IRBuilder<> &b, Instruction &op) {
  auto *type = cast<FixedVectorType>(op.getType());
  Value *result = PoisonValue::get(type);
  for (unsigned lane : seq(type->getNumElements())) {
    auto operands = map_to_vector(getArguments(op), [&](Value *operand) {
      return operand->getType()->isVectorTy()
                 ? b.CreateExtractElement(operand, lane)
                 : operand;
    });
    Value *element = nullptr;
    if (Intrinsic::ID id = getIntrinsic(op))
      element = b.CreateIntrinsic(type->getElementType(), id, operands);
    else if (auto *comparison = dyn_cast<FCmpInst>(&op))
      element =
          b.CreateFCmp(comparison->getPredicate(), operands[0], operands[1]);
    else if (auto *conversion = dyn_cast<CastInst>(&op))
      element = b.CreateCast(conversion->getOpcode(), operands[0],
                             type->getElementType());
    else
      element = b.CreateNAryOp(op.getOpcode(), operands);
    result = b.CreateInsertElement(result, element, lane);
  }
  return result;
}

/// Builds a reduction of floats one lane at a time, if `op` is one.
static Value *unrollReduction(IRBuilder<> &b, Instruction &op) {
  switch (Intrinsic::ID id = getIntrinsic(op)) {
  case Intrinsic::vector_reduce_fadd:
  case Intrinsic::vector_reduce_fmul:
    return getOrderedReduction(b, op.getOperand(0), op.getOperand(1),
                               getArithmeticReductionInstruction(id));
  case Intrinsic::vector_reduce_fmax:
  case Intrinsic::vector_reduce_fmin:
  case Intrinsic::vector_reduce_fmaximum:
  case Intrinsic::vector_reduce_fminimum: {
    Value *vector = op.getOperand(0);
    unsigned lanes = cast<FixedVectorType>(vector->getType())->getNumElements();
    Value *result = b.CreateExtractElement(vector, uint64_t(0));
    for (unsigned lane : seq(1U, lanes))
      result =
          b.CreateBinaryIntrinsic(getMinMaxReductionIntrinsicOp(id), result,
                                  b.CreateExtractElement(vector, lane));
    return result;
  }
  default:
    return nullptr;
  }
}

/// Whether `op` computes a float, rather than moves one.
static bool computesFloat(const Instruction &op) {
  return op.getType()->isFPOrFPVectorTy() &&
         (isa<BinaryOperator, FPTruncInst, SIToFPInst, UIToFPInst>(op) ||
          isTriviallyVectorizable(getIntrinsic(op)));
}

/// Leaves only scalars to compute and compare floats.
static void unrollFloatVectors(Function &function) {
  rewriteEach(function, [](IRBuilder<> &b, Instruction &op) {
    if (op.getType()->isVectorTy() && (computesFloat(op) || isa<FCmpInst>(op)))
      return unrollLanes(b, op);
    return unrollReduction(b, op);
  });
}

//===----------------------------------------------------------------------===//
// Expansions
//===----------------------------------------------------------------------===//

/// From 2^(precision - 1) on, floats are a whole step apart. So adding that
/// number rounds a smaller magnitude, ties to even, and a larger one is whole.
static Value *expandRoundEven(IRBuilder<> &b, Value *x) {
  Type *type = x->getType();
  const fltSemantics &semantics = type->getScalarType()->getFltSemantics();
  int exponent = static_cast<int>(APFloat::semanticsPrecision(semantics)) - 1;
  Value *whole =
      ConstantFP::get(type, scalbn(APFloat::getOne(semantics), exponent,
                                   APFloat::rmNearestTiesToEven));
  Value *magnitude = b.CreateUnaryIntrinsic(Intrinsic::fabs, x);
  Value *rounded = b.CreateFSub(b.CreateFAdd(magnitude, whole), whole);
  Value *isSmall = b.CreateFCmpOLT(magnitude, whole);
  return b.CreateSelect(isSmall, b.CreateCopySign(rounded, x), x);
}

/// Builds a minimum or maximum of two f32 from comparisons.
static Value *expandMinMax(IRBuilder<> &b, Intrinsic::ID id, Value *x,
                           Value *y) {
  bool isMax = id == Intrinsic::maximum || id == Intrinsic::maxnum;
  bool keepsNaN = id == Intrinsic::maximum || id == Intrinsic::minimum;
  // Equal operands differ at most in the sign of zero.
  Value *xBits = b.CreateBitCast(x, b.getInt32Ty());
  Value *yBits = b.CreateBitCast(y, b.getInt32Ty());
  Value *tie = b.CreateBitCast(isMax ? b.CreateAnd(xBits, yBits)
                                     : b.CreateOr(xBits, yBits),
                               x->getType());
  Value *result = b.CreateSelect(b.CreateFCmpOEQ(x, y), tie, y);
  Value *tested = keepsNaN ? x : y;
  Value *isBetter = isMax ? b.CreateFCmpOGT(x, y) : b.CreateFCmpOLT(x, y);
  return b.CreateSelect(b.CreateOr(isBetter, b.CreateFCmpUNO(tested, tested)),
                        x, result);
}

//===----------------------------------------------------------------------===//
// x87
//===----------------------------------------------------------------------===//

/// Rounding first to x87's 64 bits and then to the 53 of an f64 can be wrong,
/// so this sets the precision to 53 bits for one operation. A product or a
/// quotient is also moved down to where x87's own subnormals begin, and back.
static Value *computeInDoublePrecision(IRBuilder<> &b, Instruction &op,
                                       Value *savedControl) {
  StringRef code;
  if (getIntrinsic(op) == Intrinsic::sqrt)
    code = "fsqrt";
  else if (op.getOpcode() == Instruction::FAdd)
    code = "faddl $4";
  else if (op.getOpcode() == Instruction::FSub)
    code = "fsubl $4";
  else if (op.getOpcode() == Instruction::FMul)
    code = "fldt $5; fmulp; fmull $4; fldt $6; fmulp";
  else if (op.getOpcode() == Instruction::FDiv)
    code = "fldt $5; fmulp; fdivl $4; fldt $6; fmulp";
  else
    return nullptr;

  // All exceptions masked, 53 bits, and rounding to nearest.
  constexpr uint16_t control = 0x27F;
  const fltSemantics &extended = APFloat::x87DoubleExtended();
  int shift = APFloat::semanticsMinExponent(extended) -
              APFloat::semanticsMinExponent(APFloat::IEEEdouble());
  auto getPower = [&](int exponent) {
    return ConstantFP::get(b.getContext(),
                           scalbn(APFloat::getOne(extended), exponent,
                                  APFloat::rmNearestTiesToEven));
  };
  Value *operands[] = {savedControl,     b.getInt16(control),
                       op.getOperand(0), *std::prev(getArguments(op).end()),
                       getPower(shift),  getPower(-shift)};
  auto *type = FunctionType::get(
      op.getType(), map_to_vector(operands, std::mem_fn(&Value::getType)),
      /*isVarArg=*/false);
  return b.CreateCall(
      InlineAsm::get(
          type,
          ("fnstcw ($1); fldcw $2; fldl $3; " + code + "; fldcw ($1)").str(),
          "=&{st},r,m,m,m,m,m,~{st(1)},~{fpsr},~{memory}",
          /*hasSideEffects=*/false),
      operands);
}

/// x87 keeps every result in 80 bits until it is stored. For f32 that is all
/// there is to mend, since rounding twice is harmless from over 50 bits.
static void roundThroughMemory(Function &function, bool hasScalarF32) {
  IRBuilder<> entry(&function.front().front());
  Value *slot = entry.CreateAlloca(entry.getDoubleTy());
  rewriteEach(function, [&](IRBuilder<> &b, Instruction &op) -> Value * {
    Type *type = op.getType();
    bool isInX87 = type->isDoubleTy() || (type->isFloatTy() && !hasScalarF32);
    if (!isInX87 || (!computesFloat(op) && !isa<CallInst>(op)))
      return nullptr;
    Value *wide =
        type->isDoubleTy() ? computeInDoublePrecision(b, op, slot) : nullptr;
    b.CreateStore(wide ? wide : b.Insert(op.clone()), slot,
                  /*isVolatile=*/true);
    return b.CreateLoad(type, slot, /*isVolatile=*/true);
  });
}

//===----------------------------------------------------------------------===//
// What each target needs
//===----------------------------------------------------------------------===//

static bool hasInstruction(const TargetSubtargetInfo &subtarget,
                           unsigned opcode, Type *type) {
  // An f16 without instructions of its own is computed as an f32.
  Type *element = type->getScalarType();
  return subtarget.getTargetLowering()->isOperationLegalOrCustom(
      opcode, element->isHalfTy() ? MVT::f32 : MVT::getVT(element));
}

/// `roundeven` came with C23, and many C libraries lack it.
static void avoidRoundEvenCalls(Function &function,
                                const TargetSubtargetInfo &subtarget) {
  rewriteEach(function, [&](IRBuilder<> &b, Instruction &op) -> Value * {
    if (getIntrinsic(op) != Intrinsic::roundeven ||
        hasInstruction(subtarget, ISD::FROUNDEVEN, op.getType()))
      return nullptr;
    return expandRoundEven(b, op.getOperand(0));
  });
}

/// LLVM builds a scalar minimum or maximum from 32-bit Arm's vector unit.
static void avoidVectorMinMax(Function &function,
                              const TargetSubtargetInfo &subtarget) {
  rewriteEach(function, [&](IRBuilder<> &b, Instruction &op) -> Value * {
    Intrinsic::ID id = getIntrinsic(op);
    bool mayUseVectors =
        id == Intrinsic::minimum || id == Intrinsic::maximum ||
        ((id == Intrinsic::minnum || id == Intrinsic::maxnum) &&
         !hasInstruction(subtarget, ISD::FMINNUM, op.getType()));
    if (!mayUseVectors || !op.getType()->isFloatTy())
      return nullptr;
    return expandMinMax(b, id, op.getOperand(0), op.getOperand(1));
  });
}

void mlir::quant_ops::makeFloatsExact(Function &function,
                                      const TargetMachine &machine) {
  const TargetSubtargetInfo &subtarget = *machine.getSubtargetImpl(function);
  auto has = [&](StringRef feature) {
    return subtarget.checkFeatures(feature);
  };
  const Triple &triple = machine.getTargetTriple();
  avoidRoundEvenCalls(function, subtarget);
  if (triple.isX86_32() && has("+x87") && !has("+sse2") &&
      !has("+soft-float")) {
    unrollFloatVectors(function);
    roundThroughMemory(function, has("+sse"));
  }
  // These vector units flush subnormals to zero, so they get only integers.
  if ((triple.isARM() || triple.isThumb()) &&
      (has("+neon") || has("+mve.fp"))) {
    unrollFloatVectors(function);
    avoidVectorMinMax(function, subtarget);
  }
}
