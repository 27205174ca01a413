//===- CortexM.cpp - Arm's microcontrollers -------------------------------===//
//
// The rates here count instructions, with the loads that each product needs.
//
//===----------------------------------------------------------------------===//

#include "CPU/Target/Descriptions.h"

#include "CPU/Target/Intrinsics.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Returns the words of a vector.
static SmallVector<Value> getWords(ImplicitLocOpBuilder &b, Value vector) {
  auto type = cast<VectorType>(vector.getType());
  int64_t count = type.getNumElements() * type.getElementTypeBitWidth() / 32;
  Value words = b.createOrFold<vector::BitCastOp>(
      VectorType::get(count, b.getI32Type()), vector);
  return vector::ToElementsOp::create(b, words).getResults();
}

/// `smlad` multiplies pairs of i16. `sxtb16` makes those from the even bytes of
/// a word, which it can first rotate.
static Value buildSmlad(ImplicitLocOpBuilder &b, const Instruction &self,
                        Value sums, Value lhs, Value rhs) {
  Type i32 = b.getI32Type();
  auto getPair = [&](Value word, int64_t number) {
    if (!self.multipliesBytes())
      return word;
    if (number)
      word = callIntrinsic(b, "llvm.fshr", i32,
                           {word, word, createInteger(b, i32, 8)});
    return callIntrinsic(b, "llvm.arm.sxtb16", i32, word);
  };
  SmallVector<Value> results = getWords(b, sums), inputs = getWords(b, lhs);
  SmallVector<Value> weights = getWords(b, rhs);
  for (auto [sum, x, w] : llvm::zip_equal(results, inputs, weights))
    for (int64_t pair = 0; pair < self.k / 2; ++pair)
      sum = callIntrinsic(b, "llvm.arm.smlad", i32,
                          {getPair(x, pair), getPair(w, pair), sum});
  return vector::FromElementsOp::create(b, sums.getType(), results);
}

static Instruction getSmlad(unsigned width, double rate) {
  Instruction smlad;
  smlad.name = "smlad.i" + std::to_string(width);
  smlad.architecture = "arm";
  smlad.k = 32 / width;
  smlad.operandWidth = width;
  smlad.productsPerCycle = rate;
  smlad.build = buildSmlad;
  return smlad;
}

/// Loads widen for nothing, so bytes need no instruction of their own.
static Value buildMlaI8(ImplicitLocOpBuilder &b, const Instruction &,
                        Value sums, Value lhs, Value rhs) {
  lhs = resizeInteger(b, lhs, b.getI32Type());
  rhs = resizeInteger(b, rhs, b.getI32Type());
  return arith::AddIOp::create(b, sums, arith::MulIOp::create(b, lhs, rhs));
}

static Instruction getMlaI8(int64_t lanes, double rate) {
  Instruction mla;
  mla.name = "mla.i8";
  mla.n = lanes;
  mla.operandWidth = 8;
  mla.productsPerCycle = rate;
  mla.build = buildMlaI8;
  return mla;
}

/// `vmullb` and `vmullt` multiply the even and the odd lanes.
static Value buildVmull(ImplicitLocOpBuilder &b, const Instruction &,
                        Value sums, Value lhs, Value rhs) {
  Value isUnsigned = createZero(b, b.getI32Type());
  for (bool isOdd : {false, true})
    sums = arith::AddIOp::create(
        b, sums,
        callIntrinsic(
            b, "llvm.arm.mve.vmull", sums.getType(),
            {lhs, rhs, isUnsigned, createInteger(b, b.getI32Type(), isOdd)}));
  return sums;
}

/// `vmladava` adds the products of two whole vectors to a scalar register.
static Value buildVmladava(ImplicitLocOpBuilder &b, const Instruction &self,
                           Value sums, Value lhs, Value rhs) {
  Type element = b.getIntegerType(128 / self.k);
  // It can also take unsigned operands, subtract, or exchange pairs of lanes.
  Value no = createZero(b, b.getI32Type());
  Value sum = callIntrinsic(b, "llvm.arm.mve.vmldava", b.getI32Type(),
                            {no, no, no, getWords(b, sums)[0],
                             resizeInteger(b, lhs, element),
                             resizeInteger(b, rhs, element)});
  return vector::FromElementsOp::create(b, sums.getType(), sum);
}

static Instruction getVmladava(unsigned width, int64_t k) {
  Instruction vmladava;
  vmladava.name = llvm::formatv("vmladava.{0}xi{1}", k, width);
  vmladava.k = k;
  vmladava.operandWidth = width;
  vmladava.productsPerCycle = static_cast<double>(k) / 2;
  vmladava.build = buildVmladava;
  return vmladava;
}

/// There are no caches to fill, so their sizes only bound a kernel's scratch.
/// With these, that stays near a kilobyte unless a single row needs more.
static Target getCortexM() {
  Target target = getScalarCore();
  target.l1Bytes = 2 << 10;
  target.l2Bytes = 1 << 10;
  return target;
}

Target cpu::getArmDSP() {
  Target target = getCortexM();
  target.name = "arm-dsp";
  target.features = {"mclass", "dsp"};
  target.copyBytes = 4;
  target = withInstructions(target, {getSmlad(/*width=*/8, /*rate=*/0.8),
                                     getSmlad(/*width=*/16, /*rate=*/0.8)});
  target.shapedInstructions.push_back(getMlaI8(target.lanes, /*rate=*/0.5));
  return target;
}

Target cpu::getHelium() {
  Target target = getCortexM();
  target.name = "helium";
  target.features = {"mve"};
  target.hasVectors = true;
  target.lanes = 4;
  target.copyBytes = 16;
  target.tileVectors = 2;
  target.multiplyHigh = "llvm.arm.mve.vqdmulh";
  target.multiplyHighRounding = "llvm.arm.mve.vqrdmulh";
  target.shiftRounding = "llvm.arm.mve.vshl.vector";
  Instruction vmull;
  vmull.name = "vmull";
  vmull.architecture = "arm";
  vmull.k = 2;
  vmull.operandWidth = 16;
  vmull.productsPerCycle = 1.5;
  vmull.build = buildVmull;
  target = withInstructions(target, {getMlaI8(target.lanes, 1.3), vmull});
  target.shapedInstructions = {getVmladava(/*width=*/8, /*k=*/16),
                               getVmladava(/*width=*/8, /*k=*/8),
                               getVmladava(/*width=*/16, /*k=*/8)};
  return target;
}
