//===- SelectKernels.cpp - Products to kernel ops -------------------------===//

#include "CPU/Kernels/Algorithms.h"
#include "CPU/Passes.h"
#include "Dialect/Constraints.h"
#include "Lowering/KernelChoice.h"
#include "Numerics/Scalars.h"
#include "Transforms/Report/Report.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

namespace mlir::quant_ops::cpu {
#define GEN_PASS_DEF_SELECTKERNELSPASS
#include "CPU/Passes.h.inc"
} // namespace mlir::quant_ops::cpu

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::cpu;

/// Selects the elements of `tensor` that broadcast to `loops`, by NumPy's rule.
static SmallVector<AffineExpr> getBroadcastIndices(Value tensor,
                                                   AffineMap loops) {
  ArrayRef<int64_t> shape = getShapeOf(tensor);
  SmallVector<AffineExpr> indices(loops.getResults().take_back(shape.size()));
  for (auto [index, size] : llvm::zip(indices, shape))
    if (size == 1)
      index = getAffineConstantExpr(0, tensor.getContext());
  return indices;
}

/// Builds the scale of each `block` channels of each row of a matmul's result.
static Value buildRowScales(ImplicitLocOpBuilder &b, const Operand &lhs,
                            SmallVector<Index> sizes, int64_t depth,
                            int64_t block) {
  unsigned rank = lhs.type.getRank();
  Value scales = spreadParameter(b, lhs, lhs.scale, rank - 1, block);
  SmallVector<AffineExpr> indices =
      getBroadcastIndices(scales, b.getMultiDimIdentityMap(sizes.size()));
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
                const KernelChoice &choice, const Target &target,
                int64_t threads);

  SmallVector<Value> build();

  /// The names of the kernels that were built, each once.
  SmallVector<std::string, 1> kernelNames;

private:
  void useFloats();
  void useIntegers();
  void prepareInput();
  Value buildConvolution(const Weights &weights, SmallVector<Index> sizes);
  Value buildKernel(Problem part, Weights weights, SmallVector<Index> sizes,
                    SmallVector<int64_t> start);
  Value sumWeights(Value codes, Type type);
  Value readColumn(GenericBody &body, Value totals, unsigned rank);
  Value removeInputShift(Value sums, Value codes,
                         const Instruction &instruction);
  Value removeZeroPoints(Value sums, const Operand &lhs);

  ImplicitLocOpBuilder &b;
  Product product;
  const KernelChoice &choice;
  const Target &target;
  int64_t threads;
  std::optional<ConvGeometry> conv;
  Problem problem;

  Value input, zeroPoint, rowScales;
  int64_t rowSpan = 1;
  bool isUnsigned = false;
};
} // namespace

KernelBuilder::KernelBuilder(ImplicitLocOpBuilder &b, const Product &product,
                             const KernelChoice &choice, const Target &target,
                             int64_t threads)
    : b(b), product(product), choice(choice), target(target), threads(threads) {
  ProductOpInterface op = product.op;
  problem.groups = choice.groups;
  problem.depth = choice.depth;
  problem.columns = choice.columns;
  if (isa<MatmulOp>(op))
    return;
  conv.emplace(op);
  ArrayRef<int64_t> shape = getShapeOf(op.getRhs());
  problem.window.assign(shape.begin() + 2, shape.end());
  problem.strides = conv->strides;
  problem.dilations = conv->dilations;
}

void KernelBuilder::useFloats() {
  product.method = Product::Method::Float;
  problem.instruction = target.findInstruction(b.getF32Type());
  problem.weightType = getElementTypeOrSelf(product.rhs.storage);
  problem.hasScales = bool(product.rhs.type);
  if (problem.hasScales)
    chooseEncoding(product, target, choice.block, problem);
}

void KernelBuilder::useIntegers() {
  const Operand &lhs = product.lhs, &rhs = product.rhs;
  problem.hasScales = product.method == Product::Method::IntegerBlocks;
  problem.partialSize = choice.partialSize;
  problem.inputMagnitude = getMagnitude(lhs.getCentredRange());
  // Codes that fill an operand can be multiplied without being centred.
  auto hasCodesOf = [&](unsigned width) {
    return lhs.type.getStorageWidth() == width && lhs.hasOneZeroCode() &&
           !problem.hasScales;
  };
  bool centresInI16 = lhs.getCentredType().getWidth() <= 16;
  bool fitsI16 =
      (centresInI16 || hasCodesOf(16)) && rhs.getCentredType().getWidth() <= 16;
  problem.instruction =
      target.findInstruction(b.getIntegerType(fitsI16 ? 16 : 32));
  if (problem.hasScales ||
      (fitsI16 && centresInI16 && rhs.type.getStorageWidth() < 8 &&
       !suitsChannelwise(problem, target)))
    return chooseEncoding(product, target, choice.block, problem);
  measureWeights(product, problem);
  problem.hasByteInput = hasCodesOf(8);
  if (problem.sumMagnitude <= INT32_MAX)
    problem.partialSize = 0;
}

void KernelBuilder::prepareInput() {
  const Operand &lhs = product.lhs;
  input = lhs.storage;
  if (problem.instruction->isFloat) {
    if (lhs.type)
      input = decodeTensor(b, lhs, b.getF32Type());
  } else if (lhs.type.getTable() ||
             (lhs.zeroPoint && !lhs.type.isPerTensor())) {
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

/// Builds minus the sum of the centred `codes` of each output channel.
Value KernelBuilder::sumWeights(Value codes, Type type) {
  AffineMap kept = b.getMultiDimIdentityMap(getShapeOf(codes).size());
  kept =
      conv ? kept.getMajorSubMap(1) : kept.dropResult(product.getDepthDim(1));
  SmallVector<Index> all = getSizes(b, codes), sizes;
  for (unsigned i = 0; i < kept.getNumResults(); ++i)
    sizes.push_back(all[kept.getDimPosition(i)]);
  return buildReduction(b, createFilled(b, sizes, createZero(b, type)), kept,
                        [&](GenericBody &body, Value total) -> Value {
                          return arith::SubIOp::create(
                              b, total,
                              resizeInteger(b, body.read(codes), type));
                        });
}

/// Reads the entry of such `totals` for an element of a result of this `rank`.
Value KernelBuilder::readColumn(GenericBody &body, Value totals,
                                unsigned rank) {
  // The result's rows have no counterpart in the weights.
  AffineMap loops = b.getMultiDimIdentityMap(rank).dropResult(rank - 2);
  return body.read(totals, getBroadcastIndices(totals, loops));
}

/// An instruction whose operands the codes fill takes them in its own
/// signedness and not centred, which leaves the zero point times the sum of the
/// weights in each result.
Value KernelBuilder::removeInputShift(Value sums, Value codes,
                                      const Instruction &instruction) {
  int64_t flip = 0;
  if (isUnsigned != instruction.hasUnsignedInput)
    flip = llvm::minIntN(instruction.operandWidth) * (isUnsigned ? 1 : -1);
  CodeRange zeroPoints(product.lhs.minZeroPoint, product.lhs.maxZeroPoint);
  if (zeroPoint ? zeroPoints == CodeRange(-flip, -flip) : !flip)
    return sums;
  Type type = getElementTypeOrSelf(sums);
  Value shift = createInteger(b, type, flip);
  if (zeroPoint)
    shift =
        b.createOrFold<arith::AddIOp>(resizeInteger(b, zeroPoint, type), shift);

  Value totals = sumWeights(codes, type);
  // With the bias among them, the corrections cost each result nothing more.
  Value bias;
  if (product.isAccumulatorForm() && !(conv && conv->transposed))
    bias = std::exchange(product.bias, {});
  SmallVector<Index> sizes = getSizes(b, totals);
  Value corrections =
      buildElementwise(b, sizes, [&](GenericBody &body) -> Value {
        Value correction = arith::MulIOp::create(b, body.read(totals), shift);
        if (!bias)
          return correction;
        return arith::AddIOp::create(
            b, correction,
            body.read(bias, b.getAffineDimExpr(sizes.size() - 1)));
      });
  return buildElementwise(
      b, getSizes(b, sums), [&](GenericBody &body) -> Value {
        Value sum = body.read(sums);
        return arith::AddIOp::create(
            b, sum, readColumn(body, corrections, getShapeOf(sums).size()));
      });
}

/// Takes the zero point of each row of `lhs` out of the sums of its codes.
Value KernelBuilder::removeZeroPoints(Value sums, const Operand &lhs) {
  Type type = product.sumType;
  unsigned rank = getShapeOf(sums).size();
  Value totals = sumWeights(centreTensor(b, product.rhs), type);
  Value zeroPoints = spreadParameter(b, lhs, lhs.zeroPoint,
                                     product.getDepthDim(0), problem.depth);
  return buildElementwise(
      b, getSizes(b, sums), [&](GenericBody &body) -> Value {
        Value sum = resizeInteger(b, body.read(sums), type);
        Value z = body.read(
            zeroPoints,
            getBroadcastIndices(zeroPoints, b.getMultiDimIdentityMap(rank)));
        z = resizeInteger(b, z, type);
        return arith::AddIOp::create(
            b, sum,
            arith::MulIOp::create(b, z, readColumn(body, totals, rank)));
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
  part.hasStaticWidth = ShapedType::isStatic(getShapeOf(source).end()[-2]);

  KernelPlan plan = choosePlan(CostModel(part, target, threads), b.getLoc());
  if (std::string name = getKernelName(plan);
      !llvm::is_contained(kernelNames, name))
    kernelNames.push_back(name);
  Weights packed = packWeights(b, weights, part, plan, product.getDepthDim(1));
  Value init = createEmpty(b, sizes, part.getSumType());
  auto kernel = KernelOp::create(b, source, packed.codes, init, plan);
  for (auto [operand, value] :
       {std::pair(&KernelOp::getZeroPointMutable, zeroPoint),
        {&KernelOp::getTableMutable, packed.table},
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
  kernel.setRowSpan(rowSpan);
  kernel.setWeightZeroPoint(packed.zeroPoint);
  kernel.getScalesMutable().assign(packed.scales.levels);
  kernel.setScaleSpans(packed.scales.spans);
  kernel.getOffsetsMutable().assign(packed.offsets.levels);
  kernel.setOffsetSpans(packed.offsets.spans);
  if (packed.scales.codeType)
    kernel.setScaleCodes(packed.scales.codeType);
  if (packed.offsets.codeType)
    kernel.setOffsetCodes(packed.offsets.codeType);
  kernel.setComputedParameters(packed.hasComputedParameters);

  Value sums = kernel.getResult();
  if (!kernel.centresInput())
    sums = removeInputShift(sums, weights.codes, *plan.instruction);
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
  Operand lhs = product.lhs;
  if (choice.defersZeroPoints) {
    product.lhs.zeroPoint = {};
    product.lhs.minZeroPoint = product.lhs.maxZeroPoint = 0;
  }
  if (choice.kind == KernelChoice::Kind::Float)
    useFloats();
  else
    useIntegers();

  SmallVector<Index> sizes = getResultSizes(b, product);
  sizes[product.op.getResultChannelAxis()] = problem.groups * problem.columns;
  Weights weights = encodeWeights(b, product, problem, choice.block);
  problem.hasZeroPoints = bool(weights.zeroPoints);
  prepareInput();

  bool scalesInput = product.method == Product::Method::IntegerBlocks;
  if (scalesInput && !lhs.type.isPerTensor()) {
    std::optional<int64_t> run = lhs.type.getRunLength(product.getDepthDim(0));
    rowSpan = ceilDiv(std::min(run.value_or(problem.depth), problem.depth),
                      choice.block);
    rowScales =
        buildRowScales(b, lhs, sizes, problem.depth, rowSpan * choice.block);
  }
  Value sums = conv ? buildConvolution(weights, sizes)
                    : buildKernel(problem, weights, sizes, {});
  if (choice.defersZeroPoints)
    sums = removeZeroPoints(sums, lhs);
  if (scalesInput && !rowScales)
    sums = mapElements(b, {sums, lhs.scale}, [&](ValueRange x) -> Value {
      return arith::MulFOp::create(b, x[0], widenToF32(b, x[1]));
    });
  return finishProduct(b, product, sums);
}

Value cpu::buildKernels(ProductOpInterface op, const Target &target,
                        int64_t threads, Report *report) {
  KernelChoice choice(Product::analyze(op));
  if (choice.kind == KernelChoice::Kind::None) {
    if (report)
      report->setKernel(op, noKernelName);
    return {};
  }
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Operand lhs(b, op.getLhs()), rhs(b, op.getRhs());
  KernelBuilder builder(b, {op, lhs, rhs, op.getBias()}, choice, target,
                        threads);
  SmallVector<Value> parts = builder.build();
  if (report)
    report->setKernel(op, llvm::join(builder.kernelNames, ", "));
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
              buildKernels(op, *chosen, std::max<unsigned>(threads, 1), report))
        IRRewriter(op).replaceOp(op, result);
    });
  }

  Report *report = nullptr;
};
} // namespace

std::unique_ptr<Pass>
cpu::createSelectKernelsPass(SelectKernelsPassOptions options, Report *report) {
  auto pass = std::make_unique<SelectKernels>(std::move(options));
  pass->report = report;
  return pass;
}
