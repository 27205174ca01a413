//===- Target.cpp - What differs between processors -----------------------===//

#include "CPU/Target/Target.h"

#include "CPU/Target/Descriptions.h"
#include "CPU/Target/Intrinsics.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/TargetParser/Triple.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

//===----------------------------------------------------------------------===//
// Instructions
//===----------------------------------------------------------------------===//

Type Instruction::getOperandType(MLIRContext *context) const {
  return isFloat ? getSumType(context)
                 : IntegerType::get(context, operandWidth);
}

Type Instruction::getSumType(MLIRContext *context) const {
  return isFloat ? Type(Float32Type::get(context))
                 : IntegerType::get(context, 32);
}

template <typename MulOp, typename AddOp>
static Value buildMultiplyAdd(ImplicitLocOpBuilder &b, const Instruction &,
                              Value sums, Value lhs, Value rhs) {
  return AddOp::create(b, sums, MulOp::create(b, lhs, rhs));
}

static Value buildFma(ImplicitLocOpBuilder &b, const Instruction &, Value sums,
                      Value lhs, Value rhs) {
  return math::FmaOp::create(b, lhs, rhs, sums);
}

static Value buildWideningMultiplyAdd(ImplicitLocOpBuilder &b,
                                      const Instruction &self, Value sums,
                                      Value lhs, Value rhs) {
  auto wide = VectorType::get(self.n * self.k, b.getI32Type());
  lhs = arith::ExtSIOp::create(b, wide, lhs);
  rhs = arith::ExtSIOp::create(b, wide, rhs);
  auto products =
      vector::DeinterleaveOp::create(b, arith::MulIOp::create(b, lhs, rhs));
  return arith::AddIOp::create(
      b, sums,
      arith::AddIOp::create(b, products.getResult(0), products.getResult(1)));
}

static Value buildDotProduct(ImplicitLocOpBuilder &b, const Instruction &self,
                             Value sums, Value lhs, Value rhs) {
  return callIntrinsic(b, self.intrinsics[0], sums.getType(), {sums, lhs, rhs});
}

static Value buildPmaddwd(ImplicitLocOpBuilder &b, const Instruction &self,
                          Value sums, Value lhs, Value rhs) {
  return arith::AddIOp::create(
      b, sums,
      callIntrinsic(b, self.intrinsics.back(), sums.getType(), {lhs, rhs}));
}

Value Instruction::multiplyToShort(ImplicitLocOpBuilder &b, Value lhs,
                                   Value rhs) const {
  return callIntrinsic(b, intrinsics[0],
                       VectorType::get(2 * getLanes(), b.getI16Type()),
                       {lhs, rhs});
}

Value Instruction::addShort(ImplicitLocOpBuilder &b, Value sums,
                            Value shortSums) const {
  return buildPmaddwd(b, *this, sums, shortSums,
                      createInteger(b, shortSums.getType(), 1));
}

static Value buildPmaddubsw(ImplicitLocOpBuilder &b, const Instruction &self,
                            Value sums, Value lhs, Value rhs) {
  return self.addShort(b, sums, self.multiplyToShort(b, lhs, rhs));
}

/// Plain vector arithmetic on i16, for which LLVM chooses the instructions.
static Instruction getMlaI16(double rate) {
  Instruction mla;
  mla.name = "mla.i16";
  mla.k = 2;
  mla.operandWidth = 16;
  mla.productsPerCycle = rate;
  mla.build = buildWideningMultiplyAdd;
  return mla;
}

static Instruction getPmaddwd(StringRef intrinsic, double rate) {
  Instruction pmaddwd = getMlaI16(rate);
  pmaddwd.name = "pmaddwd";
  pmaddwd.architecture = "x86";
  pmaddwd.intrinsics = {intrinsic};
  pmaddwd.build = buildPmaddwd;
  return pmaddwd;
}

static Instruction getSdot(double rate) {
  Instruction sdot;
  sdot.name = "sdot";
  sdot.architecture = "aarch64";
  sdot.k = 4;
  sdot.operandWidth = 8;
  sdot.productsPerCycle = rate;
  sdot.intrinsics = {"llvm.aarch64.neon.sdot"};
  sdot.build = buildDotProduct;
  return sdot;
}

static Instruction getSmmla(double rate) {
  Instruction smmla = getSdot(rate);
  smmla.name = "smmla";
  smmla.m = smmla.n = 2;
  smmla.k = 8;
  smmla.intrinsics = {"llvm.aarch64.neon.smmla"};
  return smmla;
}

static Instruction getVpdpbusd(StringRef intrinsic, double rate) {
  Instruction vpdpbusd = getSdot(rate);
  vpdpbusd.name = "vpdpbusd";
  vpdpbusd.architecture = "x86";
  vpdpbusd.hasUnsignedInput = true;
  vpdpbusd.intrinsics = {intrinsic};
  return vpdpbusd;
}

static Instruction getPmaddubsw(StringRef intrinsic, StringRef pmaddwd,
                                double rate) {
  Instruction pmaddubsw = getVpdpbusd(intrinsic, rate);
  pmaddubsw.name = "pmaddubsw";
  // Two products of 255 and 64 are the most that an i16 holds.
  pmaddubsw.maxWeightMagnitude = 64;
  pmaddubsw.hasShortSums = true;
  pmaddubsw.intrinsics.push_back(pmaddwd);
  pmaddubsw.build = buildPmaddubsw;
  return pmaddubsw;
}

//===----------------------------------------------------------------------===//
// Targets
//===----------------------------------------------------------------------===//

Target cpu::withInstructions(Target target, ArrayRef<Instruction> own) {
  Instruction integer;
  integer.name = "mla.i32";
  integer.productsPerCycle = own.back().productsPerCycle / 2;
  integer.build = buildMultiplyAdd<arith::MulIOp, arith::AddIOp>;
  Instruction real = integer;
  real.name = "mla.f32";
  real.isFloat = true;
  real.build = buildMultiplyAdd<arith::MulFOp, arith::AddFOp>;
  if (target.hasFusedMultiplyAdd)
    real.build = buildFma;
  target.instructions.assign(own);
  target.instructions.append({integer, real});
  for (Instruction &instruction : target.instructions)
    instruction.n = target.lanes;

  constexpr int64_t kMinColumns = 4;
  for (Instruction folded :
       ArrayRef(target.instructions).take_front(own.size()))
    for (std::string name = folded.name; folded.n > kMinColumns;) {
      folded.n /= 2;
      folded.k *= 2;
      folded.lanesPerSum *= 2;
      folded.name = name + ".n" + std::to_string(folded.n);
      target.shapedInstructions.push_back(folded);
    }
  return target;
}

// The rates of AVX2 are measured on Zen 3, and those of AVX-512 VNNI on Ice
// Lake. The others are estimates from them, by vector width and by the number
// of machine instructions.

static Target getAVX512(bool hasVNNI) {
  Target target;
  target.name = hasVNNI ? "avx512-vnni" : "avx512";
  target.features = {"avx512bw"};
  target.lanes = 16;
  target.tileRows = 6;
  target.tileVectors = 4;
  target.tileVectorsWithTotals = 2;
  target.l2Bytes = 1 << 20;
  target.packToI16 = "llvm.x86.avx512.packssdw.512";
  target.packToI8 = "llvm.x86.avx512.packsswb.512";
  target.packToU8 = "llvm.x86.avx512.packuswb.512";
  target.shuffleBytes = "llvm.x86.avx512.pshuf.b.512";
  target.shuffleLanes = "llvm.x86.avx512.permvar.sf.512";
  StringRef pmaddwd = "llvm.x86.avx512.pmaddw.d.512";
  if (!hasVNNI)
    return withInstructions(
        target,
        {getPmaddubsw("llvm.x86.avx512.pmaddubs.w.512", pmaddwd, /*rate=*/42),
         getPmaddwd(pmaddwd, /*rate=*/32)});
  target.features.push_back("avx512vnni");
  return withInstructions(
      target, {getVpdpbusd("llvm.x86.avx512.vpdpbusd.512", /*rate=*/120),
               getPmaddwd(pmaddwd, /*rate=*/60)});
}

static Target getAVX512VBMI() {
  Target target = getAVX512(/*hasVNNI=*/true);
  target.name = "avx512-vbmi";
  target.features.push_back("avx512vbmi");
  target.permuteBytes = "llvm.x86.avx512.vpermi2var.qi.512";
  return target;
}

/// Zen 4 takes two cycles for each instruction on 512 bits, so that saving
/// products is worth larger weights. Only AMD's processors have SSE4A.
static Target getZen4() {
  Target target = getAVX512VBMI();
  target.name = "avx512-zen";
  target.features.push_back("sse4a");
  for (Instruction &instruction : llvm::concat<Instruction>(
           target.instructions, target.shapedInstructions))
    instruction.productsPerCycle /= 2;
  return target;
}

static Target getAVX2(bool hasVNNI) {
  Target target;
  target.name = hasVNNI ? "avx-vnni" : "avx2";
  target.features = {"avx2", "fma"};
  target.lanes = 8;
  target.tileRows = 6;
  target.tileVectors = 2;
  target.packToI16 = "llvm.x86.avx2.packssdw";
  target.packToI8 = "llvm.x86.avx2.packsswb";
  target.packToU8 = "llvm.x86.avx2.packuswb";
  target.shuffleBytes = "llvm.x86.avx2.pshuf.b";
  target.shuffleLanes = "llvm.x86.avx2.permps";
  StringRef pmaddwd = "llvm.x86.avx2.pmadd.wd";
  if (!hasVNNI)
    return withInstructions(target, {getPmaddubsw("llvm.x86.avx2.pmadd.ub.sw",
                                                  pmaddwd, /*rate=*/30),
                                     getPmaddwd(pmaddwd, /*rate=*/25)});
  target.features.push_back("avxvnni");
  return withInstructions(
      target, {getVpdpbusd("llvm.x86.avx512.vpdpbusd.256", /*rate=*/60),
               getPmaddwd(pmaddwd, /*rate=*/30)});
}

static Target getSSE2() {
  Target target;
  target.name = "sse2";
  target.features = {"sse2"};
  target.hasFusedMultiplyAdd = false;
  target.lanes = 4;
  target.tileRows = 4;
  target.tileVectors = 2;
  return withInstructions(target,
                          getPmaddwd("llvm.x86.sse2.pmadd.wd", /*rate=*/12));
}

static Target getNeon(bool hasDot) {
  Target target;
  target.name = hasDot ? "neon-dot" : "neon";
  target.features = {"neon", hasDot ? "dotprod" : "fp-armv8"};
  target.lanes = 4;
  target.tileRows = 4;
  target.tileVectors = 4;
  target.shuffleBytes = "llvm.aarch64.neon.tbl1";
  Instruction mla = getMlaI16(/*rate=*/5);
  mla.architecture = "aarch64";
  if (!hasDot)
    return withInstructions(target, mla);
  return withInstructions(target, {getSdot(/*rate=*/30), mla});
}

/// 32-bit Arm has the same vectors, but not the shuffle.
static Target getNeon32() {
  Target target = getNeon(/*hasDot=*/false);
  target.name = "neon-32";
  target.shuffleBytes = {};
  for (Instruction &instruction : target.instructions)
    instruction.architecture = {};
  return target;
}

static Target getNeonI8MM() {
  Target target = getNeon(/*hasDot=*/true);
  target.name = "neon-i8mm";
  target.features.push_back("i8mm");
  target.shapedInstructions.push_back(getSmmla(/*rate=*/60));
  return target;
}

Target cpu::getScalarCore() {
  Target target;
  target.hasVectors = target.hasCaches = target.hasFusedMultiplyAdd = false;
  target.lanes = 2;
  target.tileRows = 2;
  target.tileVectors = 1;
  target.l1Bytes = 1 << 10;
  target.l2Bytes = 0;
  target.copyBytes = 1;
  return target;
}

static Target getPortable() {
  Target target = getScalarCore();
  target.name = "portable";
  return withInstructions(target, getMlaI16(/*rate=*/0.5));
}

/// Best first.
static ArrayRef<Target> getTargets() {
  static const Target targets[] = {getZen4(),
                                   getAVX512VBMI(),
                                   getAVX512(/*hasVNNI=*/true),
                                   getAVX512(/*hasVNNI=*/false),
                                   getAVX2(/*hasVNNI=*/true),
                                   getAVX2(/*hasVNNI=*/false),
                                   getSSE2(),
                                   getNeonI8MM(),
                                   getNeon(/*hasDot=*/true),
                                   getNeon(/*hasDot=*/false),
                                   getNeon32(),
                                   getHelium(),
                                   getArmDSP(),
                                   getPortable()};
  return targets;
}

const Target &Target::select(const Machine &machine) {
  StringRef architecture =
      llvm::Triple::getArchTypePrefix(llvm::Triple(machine.triple).getArch());
  auto hasFeature = [&](StringRef name) { return machine.hasFeature(name); };
  // Features alone would not do, as 32-bit Arm has those of AArch64.
  auto hasInstruction = [&](const Instruction &instruction) {
    return instruction.architecture.empty() ||
           instruction.architecture == architecture;
  };
  return *llvm::find_if(getTargets(), [&](const Target &target) {
    return llvm::all_of(target.features, hasFeature) &&
           llvm::all_of(target.instructions, hasInstruction);
  });
}

const Target *Target::lookup(StringRef name,
                             function_ref<InFlightDiagnostic()> emitError) {
  SmallVector<StringRef> names;
  for (const Target &target : getTargets()) {
    if (target.name == name)
      return &target;
    names.push_back(target.name);
  }
  if (emitError)
    emitError() << "the target (" << name << ") must be one of " << names;
  return nullptr;
}

const Instruction *Target::findInstruction(Type operandType,
                                           int64_t weightMagnitude) const {
  for (const Instruction &instruction : instructions)
    if (instruction.getOperandType(operandType.getContext()) == operandType &&
        weightMagnitude <= instruction.maxWeightMagnitude)
      return &instruction;
  return nullptr;
}

const Instruction *Target::lookupInstruction(StringRef name) const {
  for (const Instruction &instruction :
       llvm::concat<const Instruction>(instructions, shapedInstructions))
    if (instruction.name == name)
      return &instruction;
  return nullptr;
}
