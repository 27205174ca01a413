//===- NamedForms.cpp - The forms of upstream's named ops -----------------===//
//
// Hosts have kernels, and upstream has vectorizers, for the named ops. Each
// nest has the loops and the indexing maps of one, in the same order, so that
// `--linalg-specialize-generic-ops` and a host's own matchers recognize it.
//
//===----------------------------------------------------------------------===//

#include "Conversion/QuantOpsToLinalg/Products/ProductNest.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::quant_ops;

using SumFn = function_ref<Value(ProductNest)>;

/// Takes the size of a loop from an operand that has it static, if either does.
static Index preferStatic(Index first, Index second) {
  return first.getStatic() ? first : second;
}

//===----------------------------------------------------------------------===//
// matmul
//===----------------------------------------------------------------------===//

/// The loops are `batch..., m, n, k`. An operand is viewed without its batch
/// dimensions of size 1.
static Value multiplyMatrices(ImplicitLocOpBuilder &b, const Product &product,
                              ArrayRef<Index> sizes, SumFn sum) {
  ProductNest nest(b, product);
  for (Index size : sizes)
    nest.result.push_back(nest.addLoop(size));
  unsigned m = nest.result.end()[-2], n = nest.result.back();
  unsigned k = nest.addLoop(
      preferStatic(getSize(b, product.lhs.storage, product.getDepthDim(0)),
                   getSize(b, product.rhs.storage, product.getDepthDim(1))));
  nest.order = join(nest.result, k);
  nest.depth = k;
  nest.column = n;

  std::array<Loops, 2> loops;
  std::array<SmallVector<int64_t>, 2> units;
  bool isTransposed = cast<MatmulOp>(*product.op).getTransposeB();
  for (unsigned operand : {0, 1}) {
    ArrayRef<int64_t> batch =
        getShapeOf(product.op->getOperand(operand)).drop_back(2);
    SmallVector<AffineExpr> &element = nest.elements[operand];
    for (auto [dim, size] : llvm::enumerate(batch)) {
      unsigned loop = m - batch.size() + dim;
      element.push_back(size == 1 ? b.getAffineConstantExpr(0)
                                  : b.getAffineDimExpr(loop));
      if (size == 1)
        units[operand].push_back(static_cast<int64_t>(dim));
      else
        loops[operand].push_back(loop);
    }
    nest.weight = join(loops[1], {k, n});
    for (unsigned loop : operand == 0   ? Loops{m, k}
                         : isTransposed ? Loops{n, k}
                                        : Loops{k, n}) {
      element.push_back(b.getAffineDimExpr(loop));
      loops[operand].push_back(loop);
    }
  }
  auto view = [&](unsigned operand, Value tensor) {
    return nest.getView(dropUnitDims(b, tensor, units[operand]),
                        loops[operand]);
  };
  nest.viewLhs = [&](Value tensor, Value) { return view(0, tensor); };
  nest.viewRhs = [&](Value tensor) { return view(1, tensor); };
  return sum(nest);
}

//===----------------------------------------------------------------------===//
// conv
//===----------------------------------------------------------------------===//

namespace {
/// The order of the loops and of each tensor's dimensions. The letters are the
/// batch `n`, the group `g`, a group's input and output channels `c` and `f`,
/// all the output's spatial dimensions `o`, and all the kernel's taps `k`. In
/// the input, `o` stands for the windows.
struct ConvForm {
  StringRef loops, input, weight, result;
};
} // namespace

/// Upstream has no named op for groups in one or three dimensions. They get the
/// form that it has for two.
static ConvForm getForm(const ConvGeometry &conv, bool isDepthwise,
                        bool hasMultiplier) {
  bool is3D = conv.spatialRank == 3;
  if (!conv.channelsLast) {
    if (conv.groups == 1) // conv_2d_nchw_fchw
      return {"nfock", "nco", "fck", "nfo"};
    if (isDepthwise && !hasMultiplier) // depthwise_conv_2d_nchw_chw
      return {is3D ? "nokg" : "nogk", "ngo", "gk", "ngo"};
    // conv_2d_ngchw_gfchw
    return {"ngfock", "ngco", "gfck", "ngfo"};
  }
  if (conv.groups == 1) // conv_2d_nhwc_hwcf
    return {"nofkc", "noc", "kcf", "nof"};
  if (!isDepthwise) // conv_2d_nhwgc_gfhwc
    return {"nogfkc", "nogc", "gfkc", "nogf"};
  if (hasMultiplier) // depthwise_conv_2d_nhwc_hwcm
    return {is3D ? "nofkg" : "nogfk", "nog", "kgf", "nogf"};
  // depthwise_conv_2d_nhwc_hwc
  return {is3D ? "nokg" : "nogk", "nog", "kg", "nog"};
}

namespace {
/// Builds the nest of a convolution, or of each phase of a transposed one.
class ConvBuilder {
public:
  ConvBuilder(ImplicitLocOpBuilder &b, const Product &product);

  /// `phase` is null unless the convolution is transposed.
  Value build(ArrayRef<Index> sizes, const Phase *phase, SumFn sum);

private:
  Loops spell(StringRef letters) const;
  void setElements(ProductNest &nest, const Phase *phase) const;
  Value pad(Value input, Value fill);
  Value sliceForPhase(Value padded, const Phase &phase);
  Value trimSingleWindows(Value padded, ArrayRef<Index> resultSizes);
  /// Gives a tensor whose channels are at `dim` the dimensions of `letters`.
  Value splitGroups(Value tensor, unsigned dim, StringRef letters, char within);

  ImplicitLocOpBuilder &b;
  const Product &product;
  ConvGeometry conv;
  SmallVector<Index> weightSizes, padBegin, padEnd;
  /// The input and the output channels of a group.
  Index depth, columns;
  ConvForm form;
  /// The loops of the current nest, by letter.
  llvm::SmallDenseMap<char, Loops> loops;
  /// The phases share their padded inputs.
  DenseMap<Value, Value> padded;
};
} // namespace

ConvBuilder::ConvBuilder(ImplicitLocOpBuilder &b, const Product &product)
    : b(b), product(product), conv(product.op),
      weightSizes(getSizes(b, product.rhs.storage)),
      padBegin(toIndices(conv.padBegin)), padEnd(toIndices(conv.padEnd)),
      depth(weightSizes[1]), columns(weightSizes[0] / conv.groups) {
  if (conv.transposed) {
    std::swap(depth, columns);
    for (unsigned i = 0; i < conv.spatialRank; ++i) {
      Index reach = (weightSizes[2 + i] - 1) * conv.dilations[i];
      padBegin[i] = (reach - conv.padBegin[i]).max(0) / conv.strides[i];
      padEnd[i] = (reach + (conv.outputPadding[i] - conv.padEnd[i])).max(0) /
                  conv.strides[i];
    }
  }
  form = getForm(conv, depth.is(1), !columns.is(1));
}

Loops ConvBuilder::spell(StringRef letters) const {
  Loops all;
  for (char letter : letters)
    all.append(loops.lookup(letter));
  return all;
}

void ConvBuilder::setElements(ProductNest &nest, const Phase *phase) const {
  auto getIndex = [&](char letter, unsigned i = 0) {
    return form.loops.contains(letter) ? b.getAffineDimExpr(loops.at(letter)[i])
                                       : b.getAffineConstantExpr(0);
  };
  AffineExpr input = getIndex('g') * nest.getExpr(depth) + getIndex('c');
  AffineExpr output = getIndex('g') * nest.getExpr(columns) + getIndex('f');
  auto &[lhs, rhs] = nest.elements;
  lhs.assign(conv.spatialRank + 2, b.getAffineConstantExpr(0));
  lhs[0] = getIndex('n');
  lhs[conv.getChannelDim()] = input;
  rhs = {phase ? input : output, getIndex(phase ? 'f' : 'c')};
  for (unsigned i = 0; i < conv.spatialRank; ++i)
    rhs.push_back(phase ? nest.getExpr(phase->lastTap[i]) -
                              getIndex('k', i) * phase->tapStep[i]
                        : getIndex('k', i));
}

Value ConvBuilder::pad(Value input, Value fill) {
  SmallVector<Index> low(conv.spatialRank + 2), high = low;
  llvm::copy(padBegin, low.begin() + conv.getSpatialDim(0));
  llvm::copy(padEnd, high.begin() + conv.getSpatialDim(0));
  Value &result = padded[input];
  if (!result)
    result = padTensor(b, input, low, high, fill);
  return result;
}

/// The part of a padded input that the windows of `phase` cover.
Value ConvBuilder::sliceForPhase(Value padded, const Phase &phase) {
  SmallVector<Index> sizes = getSizes(b, padded);
  SmallVector<Index> offsets(sizes.size()), strides(sizes.size(), 1);
  for (unsigned i = 0; i < conv.spatialRank; ++i) {
    unsigned dim = conv.getSpatialDim(i);
    offsets[dim] = phase.start[i] + padBegin[i];
    sizes[dim] =
        phase.outputSizes[i] + (phase.kernel[i] - 1) * phase.dilations[i];
    // Only a dynamic kernel can leave a phase without elements.
    if (!phase.kernel[i].getStatic())
      sizes[dim] = sizes[dim].max(0);
  }
  return tensor::ExtractSliceOp::create(b, padded, getFoldResults(b, offsets),
                                        getFoldResults(b, sizes),
                                        getFoldResults(b, strides));
}

/// Cuts off what follows the window in each dimension that has only one. If
/// upstream drops that loop of one step, the input must match the kernel.
Value ConvBuilder::trimSingleWindows(Value padded,
                                     ArrayRef<Index> resultSizes) {
  SmallVector<Index> sizes = getSizes(b, padded);
  SmallVector<Index> offsets(sizes.size()), strides(sizes.size(), 1);
  bool isTrimmed = false;
  for (unsigned i = 0; i < conv.spatialRank; ++i) {
    unsigned dim = conv.getSpatialDim(i);
    if (!resultSizes[dim].is(1) || conv.strides[i] == 1)
      continue;
    sizes[dim] = conv.getSpan(i, weightSizes[2 + i]);
    isTrimmed = true;
  }
  return isTrimmed ? sliceTensor(b, padded, offsets, sizes, strides) : padded;
}

Value ConvBuilder::splitGroups(Value tensor, unsigned dim, StringRef letters,
                               char within) {
  return letters.contains('g') && letters.contains(within)
             ? splitOuter(b, tensor, dim, conv.groups)
             : tensor;
}

Value ConvBuilder::build(ArrayRef<Index> sizes, const Phase *phase, SumFn sum) {
  ProductNest nest(b, product);
  unsigned channelDim = conv.getChannelDim();
  loops.clear();
  for (auto [letter, size] :
       {std::pair('n', sizes[0]),
        {'g', conv.groups},
        {'c', depth},
        {'f', columns.getStatic() ? columns : sizes[channelDim] / conv.groups}})
    if (form.loops.contains(letter))
      loops[letter] = {nest.addLoop(size)};

  SmallVector<AffineExpr> windows;
  for (unsigned i = 0; i < conv.spatialRank; ++i) {
    unsigned position = nest.addLoop(sizes[conv.getSpatialDim(i)]);
    unsigned tap = nest.addLoop(phase ? phase->kernel[i] : weightSizes[2 + i]);
    loops['o'].push_back(position);
    loops['k'].push_back(tap);
    windows.push_back(b.getAffineDimExpr(position) *
                          (phase ? 1 : conv.strides[i]) +
                      b.getAffineDimExpr(tap) *
                          (phase ? phase->dilations[i] : conv.dilations[i]));
    if (padBegin[i].is(0) && padEnd[i].is(0))
      continue;
    nest.hasPadding = true;
    nest.addBound(windows.back() +
                      nest.getExpr(phase ? phase->start[i] : -conv.padBegin[i]),
                  getSize(b, product.lhs.storage, conv.getSpatialDim(i)));
  }
  nest.order = spell(form.loops);
  nest.result = spell(form.result);
  nest.weight = spell(form.weight);
  if (form.loops.contains('c'))
    nest.depth = loops['c'].front();
  if (form.loops.contains('f'))
    nest.column = loops['f'].front();
  setElements(nest, phase);

  nest.viewLhs = [&](Value tensor, Value fill) {
    tensor = pad(tensor, fill);
    tensor = phase ? sliceForPhase(tensor, *phase)
                   : trimSingleWindows(tensor, sizes);
    View view = nest.getView(splitGroups(tensor, channelDim, form.input, 'c'),
                             spell(form.input));
    llvm::copy(windows, view.indices.begin() + form.input.find('o'));
    return view;
  };
  nest.viewRhs = [&](Value tensor) {
    if (phase)
      tensor = phase->gatherWeight(b, tensor, conv.groups);
    if (!nest.depth)
      tensor = dropUnitDims(b, tensor, 1);
    return nest.getView(splitGroups(tensor, 0, form.weight, 'f'),
                        spell("gfck"));
  };
  Value sums = sum(nest);
  return conv.groups > 1 && nest.column ? mergeDims(b, sums, channelDim) : sums;
}

Value quant_ops::buildProductNests(ImplicitLocOpBuilder &b,
                                   const Product &product, Type elementType,
                                   SumFn sum) {
  SmallVector<Index> sizes = getResultSizes(b, product);
  // linalg's verifier misjudges the windows of an empty result.
  if (llvm::any_of(sizes, [](Index size) { return size.is(0); }))
    return createEmpty(b, sizes, elementType);
  if (isa<MatmulOp>(product.op))
    return multiplyMatrices(b, product, sizes, sum);

  ConvBuilder builder(b, product);
  ConvGeometry conv(product.op);
  if (!conv.transposed)
    return builder.build(sizes, nullptr, sum);
  return interleavePhases(b, conv, getSizes(b, product.rhs.storage), sizes,
                          elementType, [&](const Phase &phase) {
                            SmallVector<Index> part = sizes;
                            llvm::copy(phase.outputSizes,
                                       part.begin() + conv.getSpatialDim(0));
                            return builder.build(part, &phase, sum);
                          });
}
