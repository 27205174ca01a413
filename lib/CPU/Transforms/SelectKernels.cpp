//===- SelectKernels.cpp - Products to kernel ops -------------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Passes.h"
#include "Dialect/Constraints.h"
#include "Numerics/Scalars.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

#include <numeric>

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_SELECTKERNELSPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Whether the sizes of the weights of one sum, and the number of output
/// channels, are static, and nothing is statically empty.
static bool hasPlannableShapes(ProductOpInterface op) {
  ArrayRef<int64_t> weight = getShapeOf(op.getRhs());
  for (Value value : {op.getLhs(), op.getRhs(), Value(op->getResult(0))}) {
    QuantizedTensorType type = getQuantizedType(value);
    if (llvm::is_contained(getShapeOf(value), 0) ||
        (type && !type.getIndexMap()))
      return false;
  }
  return ShapedType::isStaticShape(isa<MatmulOp>(op) ? weight.take_back(2)
                                                     : weight);
}

/// Builds the scale of each block of each row of a matmul's result.
static Value buildRowScales(ImplicitLocOpBuilder &b, const Operand &lhs,
                            SmallVector<Index> sizes, int64_t depth,
                            int64_t block) {
  unsigned rank = lhs.type.getRank();
  Value scales = spreadParameter(b, lhs, lhs.scale, rank - 1, block);
  SmallVector<AffineExpr> indices(
      b.getMultiDimIdentityMap(sizes.size()).getResults().take_back(rank));
  for (auto [index, size] : llvm::zip(indices, getShapeOf(scales)))
    if (size == 1)
      index = b.getAffineConstantExpr(0);
  sizes.back() = Index(depth).ceilDiv(block);
  return buildElementwise(b, sizes, [&](GenericBody &body) {
    return widenToF32(b, body.read(scales, indices));
  });
}

namespace {
/// Builds the kernels for one product op, and the generics around them.
class KernelBuilder {
public:
  KernelBuilder(ImplicitLocOpBuilder &b, const Product &product,
                const Target &target, int64_t threads);

  /// Decides how the operands are encoded. Fails if no kernel can decode them.
  LogicalResult classify();
  SmallVector<Value> build();

private:
  bool hasIntegerKernel() const;
  LogicalResult chooseBlocks();
  void prepareInput();
  Value buildConvolution(const Weights &weights, SmallVector<Index> sizes);
  Value buildKernel(Problem part, Weights weights, SmallVector<Index> sizes,
                    SmallVector<int64_t> start);
  Value removeInputShift(Value sums, Value codes, bool toUnsigned);

  ImplicitLocOpBuilder &b;
  Product product;
  const Target &target;
  int64_t threads;
  std::optional<ConvGeometry> conv;
  Problem problem;
  /// The channels of the weight that share parameters.
  int64_t block = 0;

  Value input, zeroPoint, rowScales;
  bool isUnsigned = false;
};
} // namespace

KernelBuilder::KernelBuilder(ImplicitLocOpBuilder &b, const Product &product,
                             const Target &target, int64_t threads)
    : b(b), product(product), target(target), threads(threads) {
  ProductOpInterface op = product.op;
  ArrayRef<int64_t> shape = getShapeOf(op.getRhs());
  problem.depth = shape[product.getDepthDim(1)];
  problem.columns = shape[op.getRhsChannelAxis()];
  if (isa<MatmulOp>(op))
    return;
  conv.emplace(op);
  problem.groups = conv->groups;
  (conv->transposed ? problem.depth : problem.columns) /= conv->groups;
  problem.window.assign(shape.begin() + 2, shape.end());
  problem.strides = conv->strides;
  problem.dilations = conv->dilations;
}

/// Whether i32 holds the sums. If not, the product is computed in floats, which
/// is faster than in wider integers.
bool KernelBuilder::hasIntegerKernel() const {
  if (product.method == Product::Method::Float ||
      !product.sumType.isInteger(32))
    return false;
  if (product.method == Product::Method::Integer)
    return true;
  return product.lhs.getCentredType().getWidth() <= 16 &&
         product.rhs.getCentredType().getWidth() <= 16 &&
         product.blockSize % 2 == 0 &&
         (!conv || product.lhs.type.isPerTensor());
}

/// Sets up a kernel that decodes the weight's own codes, block by block.
LogicalResult KernelBuilder::chooseBlocks() {
  QuantizedTensorType type = product.rhs.type;
  block =
      product.method == Product::Method::IntegerBlocks
          ? product.blockSize
          : type.getRunLength(product.getDepthDim(1)).value_or(problem.depth);
  if (problem.groups > 1)
    block = std::gcd(block, problem.depth);
  block = std::min(block, problem.depth);

  problem.weightType = type.getStorageTensorType().getElementType();
  int64_t perLoad = WeightFormat::get(problem.weightType, *problem.instruction)
                        ->weightsPerLoad;
  if (block == problem.depth) {
    problem.blockSize = llvm::alignTo(block, perLoad);
    return success();
  }
  problem.blockSize = block;
  return success(block % perLoad == 0);
}

LogicalResult KernelBuilder::classify() {
  const Operand &lhs = product.lhs, &rhs = product.rhs;
  if (!hasIntegerKernel()) {
    product.method = Product::Method::Float;
    problem.instruction = target.findInstruction(b.getF32Type());
    problem.weightType = getElementTypeOrSelf(rhs.storage);
    problem.hasScales = bool(rhs.type);
    // A lone channel would leave most of each vector empty.
    if (rhs.type && problem.groups > 1 && problem.columns == 1)
      return failure();
    return rhs.type ? chooseBlocks() : success();
  }

  bool fitsI16 = lhs.getCentredType().getWidth() <= 16 &&
                 rhs.getCentredType().getWidth() <= 16;
  problem.inputMagnitude = getMagnitude(lhs.getCentredRange());
  problem.instruction =
      target.findInstruction(b.getIntegerType(fitsI16 ? 16 : 32));
  problem.hasScales = product.method == Product::Method::IntegerBlocks;
  if (problem.hasScales || (fitsI16 && rhs.type.getStorageWidth() < 8 &&
                            !suitsChannelwise(problem, target)))
    return chooseBlocks();
  measureWeights(product, problem);
  problem.hasByteInput = lhs.type.getStorageWidth() == 8 &&
                         (!lhs.zeroPoint || lhs.type.isPerTensor()) &&
                         lhs.minZeroPoint >= lhs.type.getStorageMin() &&
                         lhs.maxZeroPoint <= lhs.type.getStorageMax();
  return success();
}

void KernelBuilder::prepareInput() {
  const Operand &lhs = product.lhs;
  input = lhs.storage;
  if (problem.instruction->isFloat) {
    if (lhs.type)
      input = decodeTensor(b, lhs, b.getF32Type());
  } else if (lhs.zeroPoint && !lhs.type.isPerTensor()) {
    input = centreTensor(b, lhs);
  } else {
    zeroPoint = lhs.zeroPoint;
    isUnsigned = lhs.type.isUnsigned();
  }
  SmallVector<int64_t> shape(getShapeOf(input));
  shape[product.getDepthDim(0)] = problem.groups * problem.depth;
  input = castTensor(b, input,
                     RankedTensorType::get(shape, getElementTypeOrSelf(input)));
}

/// An instruction on bytes takes the input in its own signedness and not
/// centred, which leaves the zero point times the sum of the weights in each
/// result.
Value KernelBuilder::removeInputShift(Value sums, Value codes,
                                      bool toUnsigned) {
  Type i32 = b.getI32Type();
  int64_t flip = isUnsigned == toUnsigned ? 0 : isUnsigned ? -128 : 128;
  if (!zeroPoint && !flip)
    return sums;
  Value shift = createInteger(b, i32, flip);
  if (zeroPoint)
    shift = b.createOrFold<arith::AddIOp>(zeroPoint, shift);

  unsigned rank = getShapeOf(codes).size();
  AffineMap kept = b.getMultiDimIdentityMap(rank);
  kept =
      conv ? kept.getMajorSubMap(1) : kept.dropResult(product.getDepthDim(1));
  SmallVector<Index> all = getSizes(b, codes), sizes;
  for (unsigned i = 0; i < kept.getNumResults(); ++i)
    sizes.push_back(all[kept.getDimPosition(i)]);
  Value totals =
      buildReduction(b, createFilled(b, sizes, createZero(b, i32)), kept,
                     [&](GenericBody &body, Value total) -> Value {
                       return arith::SubIOp::create(
                           b, total, resizeInteger(b, body.read(codes), i32));
                     });
  // With the bias among them, the corrections cost each result nothing more.
  Value bias;
  if (product.isAccumulatorForm() && !(conv && conv->transposed))
    bias = std::exchange(product.bias, {});
  Value corrections =
      buildElementwise(b, sizes, [&](GenericBody &body) -> Value {
        Value correction = arith::MulIOp::create(b, body.read(totals), shift);
        if (!bias)
          return correction;
        return arith::AddIOp::create(
            b, correction,
            body.read(bias, b.getAffineDimExpr(sizes.size() - 1)));
      });

  // The result's rows have no counterpart in the weights.
  AffineMap loops = b.getMultiDimIdentityMap(getShapeOf(sums).size());
  SmallVector<AffineExpr> indices(loops.dropResult(loops.getNumDims() - 2)
                                      .getResults()
                                      .take_back(sizes.size()));
  for (auto [index, size] : llvm::zip(indices, sizes))
    if (size.is(1))
      index = b.getAffineConstantExpr(0);
  return buildElementwise(
      b, getSizes(b, sums), [&](GenericBody &body) -> Value {
        Value sum = body.read(sums);
        return arith::AddIOp::create(b, sum, body.read(corrections, indices));
      });
}

Value KernelBuilder::buildKernel(Problem part, Weights weights,
                                 SmallVector<Index> sizes,
                                 SmallVector<int64_t> start) {
  Value source = input;
  // The channelwise algorithm needs two spatial dimensions.
  bool addsRows = part.window.size() == 1 && !part.blockSize &&
                  suitsChannelwise(part, target);
  if (addsRows) {
    source = splitOuter(b, source, 1, 1);
    weights.codes = splitOuter(b, weights.codes, 2, 1);
    sizes.insert(sizes.begin() + 1, 1);
    start.insert(start.begin(), 0);
    for (auto *entries : {&part.window, &part.strides, &part.dilations})
      entries->insert(entries->begin(), 1);
  }
  SmallVector<int64_t> shape = getStaticShape(sizes);
  ArrayRef<int64_t> batch = getShapeOf(weights.codes).drop_back(2);
  bool isBatched =
      !conv && llvm::any_of(batch, [](int64_t n) { return n != 1; });
  size_t batchRank = isBatched ? shape.size() - 2 : 0;
  part.batchSizes.assign(shape.begin(), shape.begin() + batchRank);
  part.rowSizes.assign(shape.begin() + batchRank, shape.end() - 1);

  KernelPlan plan = choosePlan(CostModel(part, target, threads), b.getLoc());
  Weights packed = packWeights(b, weights, part, plan, product.getDepthDim(1));
  Value init = createEmpty(b, sizes, part.getSumType());
  auto kernel = KernelOp::create(b, source, packed.codes, init, plan);
  for (auto [operand, value] :
       {std::pair(&KernelOp::getZeroPointMutable, zeroPoint),
        {&KernelOp::getWeightScalesMutable, packed.scales},
        {&KernelOp::getWeightZeroPointsMutable, packed.zeroPoints},
        {&KernelOp::getRowScalesMutable, rowScales}})
    if (value)
      (kernel.*operand)().assign(value);
  kernel.setWindow(part.window);
  kernel.setStrides(part.strides);
  kernel.setDilations(part.dilations);
  kernel.setStart(start);
  kernel.setGroups(part.groups);
  kernel.setBatchRank(batchRank);
  kernel.setUnsignedInput(isUnsigned);
  kernel.setWeightOffset(packed.offset);

  Value sums = kernel.getResult();
  if (plan.instruction->multipliesBytes())
    sums = removeInputShift(sums, weights.codes,
                            plan.instruction->hasUnsignedInput);
  return addsRows ? mergeDims(b, sums, 1) : sums;
}

Value KernelBuilder::buildConvolution(const Weights &weights,
                                      SmallVector<Index> sizes) {
  auto order = llvm::to_vector(llvm::seq<int64_t>(sizes.size()));
  if (!conv->channelsLast)
    order = getChannelsLastOrder(sizes.size());
  input = permuteDims(b, input, order);
  sizes = applyPermutation(sizes, order);

  auto convolvePhase = [&](const Phase &phase) {
    Problem part = problem;
    part.window = llvm::to_vector<3>(getStaticShape(phase.kernel));
    part.strides.assign(conv->spatialRank, 1);
    part.dilations = phase.dilations;
    SmallVector<Index> partSizes = sizes;
    llvm::copy(phase.outputSizes, partSizes.begin() + 1);
    Weights gathered = weights.transform(
        [&](Value v) { return phase.gatherWeight(b, v, conv->groups); });
    return buildKernel(part, gathered, partSizes, getStaticShape(phase.start));
  };
  Value sums;
  if (conv->transposed) {
    ConvGeometry channelsLast = *conv;
    channelsLast.channelsLast = true;
    sums = interleavePhases(b, channelsLast, getSizes(b, weights.codes), sizes,
                            problem.getSumType(), convolvePhase);
  } else {
    sums = buildKernel(problem, weights, sizes,
                       llvm::map_to_vector<6>(conv->padBegin, std::negate<>()));
  }
  return permuteDims(b, sums, invertPermutationVector(order));
}

SmallVector<Value> KernelBuilder::build() {
  SmallVector<Index> sizes = getResultSizes(b, product);
  sizes[product.op.getResultChannelAxis()] = problem.groups * problem.columns;
  Weights weights = encodeWeights(b, product, problem, block);
  problem.hasZeroPoints = bool(weights.zeroPoints);
  prepareInput();

  const Operand &lhs = product.lhs;
  bool scalesInput = product.method == Product::Method::IntegerBlocks;
  if (scalesInput && !lhs.type.isPerTensor())
    rowScales = buildRowScales(b, lhs, sizes, problem.depth, block);
  Value sums = conv ? buildConvolution(weights, sizes)
                    : buildKernel(problem, weights, sizes, {});
  if (scalesInput && !rowScales)
    sums = mapElements(b, {sums, lhs.scale}, [&](ValueRange x) -> Value {
      return arith::MulFOp::create(b, x[0], widenToF32(b, x[1]));
    });
  return finishProduct(b, product, sums);
}

Value cpu::buildKernels(ProductOpInterface op, const Target &target,
                        int64_t threads) {
  if (!hasPlannableShapes(op))
    return {};
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Operand lhs(b, op.getLhs()), rhs(b, op.getRhs());
  KernelBuilder builder(b, {op, lhs, rhs, op.getBias()}, target, threads);
  if (failed(builder.classify()))
    return {};
  SmallVector<Value> parts = builder.build();
  QuantizedTensorType type = getQuantizedType(op->getResult(0));
  return type ? makeQuantized(b, op.getLoc(), type, {parts[0], parts[1], {}})
              : parts[0];
}

namespace {
struct SelectKernels : cpu::impl::SelectKernelsPassBase<SelectKernels> {
  using Base::Base;

  void runOnOperation() override {
    const Target *chosen = Target::lookup(
        target, [&] { return emitError(getOperation().getLoc()); });
    if (!chosen)
      return signalPassFailure();
    getOperation().walk([&](ProductOpInterface op) {
      if (failed(verifyConstantParameters(op)))
        return signalPassFailure();
      if (Value result =
              buildKernels(op, *chosen, std::max<unsigned>(threads, 1)))
        IRRewriter(op).replaceOp(op, result);
    });
  }
};
} // namespace
