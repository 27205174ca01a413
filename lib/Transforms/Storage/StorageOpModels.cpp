//===- StorageOpModels.cpp - Upstream ops on storage ----------------------===//

#include "Analysis/Elements.h"
#include "Builder/Generics.h"
#include "Dialect/Shapes.h"
#include "quant-ops/Transforms/StorageOpInterface.h"

using namespace mlir;
using namespace mlir::quant_ops;

#include "quant-ops/Transforms/StorageOpInterface.cpp.inc"

using Inputs = SmallVector<StorageInput>;
using Role = StorageInput::Role;

Inputs quant_ops::detail::getFloatOperands(Operation *op) {
  Inputs inputs;
  for (Value operand : llvm::make_filter_range(op->getOperands(), isFloat))
    inputs.push_back({operand});
  return inputs;
}

Value quant_ops::detail::cloneOnStorage(OpBuilder &builder, Operation *op,
                                        IRMapping &storage, Type elementType) {
  Value result = builder.clone(*op, storage)->getResult(0);
  result.setType(cast<ShapedType>(result.getType()).clone(elementType));
  return result;
}

/// The axes of an input whose elements stay where they are along the dimensions
/// for which `stays` holds.
static SmallVector<int64_t> getAxesWhere(Value input,
                                         function_ref<bool(int64_t)> stays) {
  auto type = dyn_cast<RankedTensorType>(input.getType());
  return llvm::map_to_vector(
      llvm::seq(type ? type.getRank() : 0),
      [&](int64_t dim) { return stays(dim) ? dim : int64_t(-1); });
}

static SmallVector<int64_t> getAllAxes(Value input) {
  return getAxesWhere(input, [](int64_t) { return true; });
}

static Role getRole(const Extremum &extremum) {
  return extremum.isMax ? Role::Floor : Role::Ceiling;
}

//===----------------------------------------------------------------------===//
// linalg
//===----------------------------------------------------------------------===//

namespace {
/// Reads the body of a linalg op backward from what it yields.
class BodyReader {
public:
  explicit BodyReader(linalg::LinalgOp op) : op(op) {
    if (!op.hasPureTensorSemantics() || op->getNumResults() != 1 ||
        !isFloat(op->getResult(0)) || !read(getYielded(), Role::Element))
      inputs.clear();
    else if (OpOperand *init = op.getDpsInitOperand(0);
             !writesEveryElement(*init))
      inputs.push_back({init->get(), getAllAxes(init->get())});
  }

  Value build(OpBuilder &builder, IRMapping &storage, Type elementType,
              bool isUnsigned);

  Inputs inputs;
  bool compares = false;

private:
  Value getYielded() { return op.getBlock()->getTerminator()->getOperand(0); }
  bool isInBody(Value value) { return value.getParentBlock() == op.getBlock(); }
  int64_t getResultAxis(AffineExpr loop);
  bool read(Value value, Role role);
  bool readOperand(OpOperand *operand, Role role);
  bool readExtract(tensor::ExtractOp extract);
  Value convert(ImplicitLocOpBuilder &b, Value value, IRMapping &mapping,
                bool isUnsigned);

  linalg::LinalgOp op;
  DenseSet<std::pair<Value, Role>> seen;
};
} // namespace

int64_t BodyReader::getResultAxis(AffineExpr loop) {
  AffineMap map = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  std::optional<unsigned> axis = map.getResultPosition(loop);
  return axis && isa<AffineDimExpr>(loop) ? *axis : int64_t(-1);
}

bool BodyReader::readOperand(OpOperand *operand, Role role) {
  auto axes =
      llvm::map_to_vector(op.getMatchingIndexingMap(operand).getResults(),
                          [&](AffineExpr expr) { return getResultAxis(expr); });
  inputs.push_back({operand->get(), std::move(axes), role});
  return true;
}

/// Whether `tensor` surely has along `dim` the size of `init` along `axis`.
static bool hasSizeOf(Value tensor, int64_t dim, Value init, int64_t axis) {
  if (int64_t size = getShapeOf(init)[axis]; ShapedType::isStatic(size))
    return size == getShapeOf(tensor)[dim];
  auto empty = init.getDefiningOp<tensor::EmptyOp>();
  auto size = empty ? empty.getDynamicSize(axis).getDefiningOp<tensor::DimOp>()
                    : nullptr;
  return size && size.getSource() == tensor && size.getConstantIndex() == dim;
}

bool BodyReader::readExtract(tensor::ExtractOp extract) {
  StorageInput input{extract.getTensor()};
  for (auto [dim, index] : llvm::enumerate(extract.getIndices())) {
    auto loop = index.getDefiningOp<linalg::IndexOp>();
    int64_t axis =
        loop ? getResultAxis(getAffineDimExpr(loop.getDim(), op.getContext()))
             : -1;
    // Unlike an operand, this tensor may be longer than the loop.
    bool isReadInFull =
        axis >= 0 && hasSizeOf(input.value, dim, op.getDpsInits()[0], axis);
    input.axes.push_back(isReadInFull ? axis : -1);
    if (!read(index, Role::Element))
      return false;
  }
  inputs.push_back(input);
  return !isInBody(input.value);
}

bool BodyReader::read(Value value, Role role) {
  if (!seen.insert({value, role}).second)
    return true;
  Operation *def = value.getDefiningOp();
  if (!isFloat(value))
    return !def || !isInBody(value) ||
           (!def->getNumRegions() && isMemoryEffectFree(def) &&
            llvm::all_of(def->getOperands(), [&](Value operand) {
              return !isFloat(operand) && read(operand, Role::Element);
            }));
  if (!def && isInBody(value))
    return readOperand(getMatchingOperand(value), role);
  if (getSplatConstant(value)) {
    inputs.push_back({value, {}, role});
    return true;
  }
  if (!isInBody(value))
    return false;
  if (std::optional<Extremum> extremum = Extremum::match(def)) {
    compares = true;
    return llvm::all_of(extremum->operands, [&](unsigned operand) {
      return read(def->getOperand(operand), getRole(*extremum));
    });
  }
  if (auto extract = dyn_cast<tensor::ExtractOp>(def))
    return readExtract(extract);
  return isa<arith::SelectOp>(def) &&
         llvm::all_of(def->getOperands(), [&](Value operand) {
           return read(operand, Role::Element);
         });
}

Value BodyReader::convert(ImplicitLocOpBuilder &b, Value value,
                          IRMapping &mapping, bool isUnsigned) {
  if (mapping.contains(value) || !isInBody(value))
    return mapping.lookupOrDefault(value);
  Operation *def = value.getDefiningOp();
  auto operand = [&](unsigned index) {
    return convert(b, def->getOperand(index), mapping, isUnsigned);
  };
  if (std::optional<Extremum> extremum = Extremum::match(def)) {
    Value lhs = operand(extremum->operands[0]);
    Value rhs = operand(extremum->operands[1]);
    mapping.map(value,
                createExtremum(b, extremum->isMax, isUnsigned, lhs, rhs));
    return mapping.lookup(value);
  }
  Type storageType;
  for (unsigned index : llvm::seq(def->getNumOperands()))
    if (Value converted = operand(index); isFloat(def->getOperand(index)))
      storageType = getElementTypeOrSelf(converted);
  b.clone(*def, mapping);
  if (storageType)
    mapping.lookup(value).setType(storageType);
  return mapping.lookup(value);
}

Value BodyReader::build(OpBuilder &builder, IRMapping &storage,
                        Type elementType, bool isUnsigned) {
  ImplicitLocOpBuilder b(op.getLoc(), builder);
  // An operand that is not read, like a pooling's window, only gives sizes.
  auto operands = llvm::map_to_vector(op->getOperands(), [&](Value operand) {
    return storage.contains(operand) || !isFloatTensor(operand)
               ? storage.lookupOrDefault(operand)
               : createEmptyLike(b, operand, elementType);
  });
  auto body = [&](ValueRange arguments) {
    storage.map(op.getBlock()->getArguments(), arguments);
    return convert(b, getYielded(), storage, isUnsigned);
  };
  // A named op reads its integers as signed.
  if (isa<linalg::GenericOp>(op) || (compares && isUnsigned))
    return buildGenericLike(b, op, ArrayRef(operands).drop_back(),
                            operands.back(), body);

  Operation *named = b.insert(op->cloneWithoutRegions());
  named->setOperands(operands);
  named->getResult(0).setType(operands.back().getType());
  Block *block = b.createBlock(&named->getRegion(0));
  for (unsigned index : llvm::seq(op.getBlock()->getNumArguments()))
    block->addArgument(getElementTypeOrSelf(operands[index]), op.getLoc());
  linalg::YieldOp::create(b, body(block->getArguments()));
  return named->getResult(0);
}

//===----------------------------------------------------------------------===//
// tensor
//===----------------------------------------------------------------------===//

/// The dimension that holds the elements of a group, if just one does.
static int64_t getSoleDim(ArrayRef<int64_t> group, ArrayRef<int64_t> shape) {
  auto wide = llvm::filter_to_vector(
      group, [&](int64_t dim) { return shape[dim] != 1; });
  return wide.empty() ? group.front() : wide.size() == 1 ? wide.front() : -1;
}

static Inputs getInputs(tensor::CollapseShapeOp op) {
  SmallVector<int64_t> axes(op.getSrcType().getRank(), -1);
  for (auto [axis, group] : llvm::enumerate(op.getReassociationIndices()))
    if (int64_t dim = getSoleDim(group, op.getSrcType().getShape()); dim >= 0)
      axes[dim] = axis;
  return {{op.getSrc(), axes}};
}

static Inputs getInputs(tensor::ExpandShapeOp op) {
  SmallVector<int64_t> axes;
  for (const ReassociationIndices &group : op.getReassociationIndices())
    axes.push_back(getSoleDim(group, op.getResultType().getShape()));
  return {{op.getSrc(), axes}};
}

static Inputs getInputs(tensor::CastOp op) {
  if (!isFloatTensor(op.getSource()))
    return {};
  return {{op.getSource(), getAllAxes(op.getSource())}};
}

/// For each dimension of `whole`, its place in a slice that takes all of it.
template <typename SliceOp>
static SmallVector<int64_t> getUncutAxes(SliceOp op, Value whole) {
  llvm::SmallBitVector dropped = op.getDroppedDims();
  SmallVector<int64_t> axes;
  int64_t axis = 0;
  for (auto [dim, size] :
       llvm::enumerate(cast<ShapedType>(whole.getType()).getShape())) {
    bool isUncut = ShapedType::isStatic(size) && !dropped[dim] &&
                   op.getStaticSizes()[dim] == size &&
                   op.getStaticStrides()[dim] == 1;
    axes.push_back(isUncut ? axis : -1);
    axis += !dropped[dim];
  }
  return axes;
}

static Inputs getInputs(tensor::ExtractSliceOp op) {
  return {{op.getSource(), getUncutAxes(op, op.getSource())}};
}

static Inputs getInputs(tensor::InsertSliceOp op) {
  SmallVector<int64_t> axes(op.getSourceType().getRank(), -1);
  for (auto [axis, dim] : llvm::enumerate(getUncutAxes(op, op.getDest())))
    if (dim >= 0)
      axes[dim] = axis;
  return {{op.getSource(), axes}, {op.getDest(), getAllAxes(op.getDest())}};
}

static Inputs getInputs(tensor::ConcatOp op) {
  int64_t joined = op.getDim();
  return llvm::map_to_vector(op.getInputs(), [&](Value input) {
    return StorageInput{
        input, getAxesWhere(input, [&](int64_t dim) { return dim != joined; })};
  });
}

static Role getCommonRole(ArrayRef<Role> roles) {
  return !roles.empty() && llvm::all_equal(roles) ? roles[0] : Role::Element;
}

/// The role of the padding for `user`. It is only a bound if `user` is a
/// pooling and each of its windows also holds an element of the input.
static Role getPaddingRole(tensor::PadOp pad, Operation *user) {
  auto pool = dyn_cast<linalg::LinalgOp>(user);
  if (!pool || pad->getNumOperands() != 1 ||
      llvm::count(user->getOperands(), pad.getResult()) != 1 ||
      user->getOperand(0) != pad.getResult())
    return Role::Element;
  SmallVector<int64_t> ranges = pool.getStaticLoopRanges();
  SmallVector<unsigned> reductions;
  pool.getReductionDims(reductions);
  AffineMap map = pool.getIndexingMapsArray().front();
  for (auto [dim, expr] : llvm::enumerate(map.getResults())) {
    int64_t window = 1;
    if (auto sum = dyn_cast<AffineBinaryOpExpr>(expr);
        sum && sum.getKind() == AffineExprKind::Add)
      for (AffineExpr term : {sum.getLHS(), sum.getRHS()})
        if (auto loop = dyn_cast<AffineDimExpr>(term))
          if (llvm::is_contained(reductions, loop.getPosition()))
            window = ranges[loop.getPosition()];
    if (std::max(pad.getStaticLow()[dim], pad.getStaticHigh()[dim]) >= window)
      return Role::Element;
  }
  SmallVector<Role> roles;
  for (const StorageInput &input : BodyReader(pool).inputs)
    if (input.value == pad.getResult())
      roles.push_back(input.role);
  return getCommonRole(roles);
}

/// The role that the padding has for every user. Each of them may ask for it,
/// so this stops at the first that is no pooling.
static Role getPaddingRole(tensor::PadOp pad) {
  SmallVector<Role> roles;
  for (Operation *user : pad->getUsers())
    if (!isa<tensor::DimOp>(user) &&
        roles.emplace_back(getPaddingRole(pad, user)) == Role::Element)
      break;
  return getCommonRole(roles);
}

static Inputs getInputs(tensor::PadOp op) {
  Value padding = op.getConstantPaddingValue();
  if (!padding || !getSplatConstant(padding))
    return {};
  llvm::SmallBitVector padded = op.getPaddedDims();
  return {{op.getSource(),
           getAxesWhere(op.getSource(), [&](int64_t d) { return !padded[d]; })},
          {padding, {}, getPaddingRole(op)}};
}

//===----------------------------------------------------------------------===//
// Models
//===----------------------------------------------------------------------===//

namespace {
template <typename Model, typename OpTy>
using ModelBase = StorageOpInterface::ExternalModel<Model, OpTy>;

struct LinalgModel : ModelBase<LinalgModel, linalg::LinalgOp> {
  Inputs getStorageInputs(Operation *op) const {
    return BodyReader(cast<linalg::LinalgOp>(op)).inputs;
  }
  bool comparesElements(Operation *op) const {
    return BodyReader(cast<linalg::LinalgOp>(op)).compares;
  }
  Value buildOnStorage(Operation *op, OpBuilder &b, IRMapping &storage,
                       Type elementType, bool isUnsigned) const {
    return BodyReader(cast<linalg::LinalgOp>(op))
        .build(b, storage, elementType, isUnsigned);
  }
};

template <typename OpTy>
struct TensorModel : ModelBase<TensorModel<OpTy>, OpTy> {
  Inputs getStorageInputs(Operation *op) const {
    return getInputs(cast<OpTy>(op));
  }
};

template <typename OpTy>
struct DefaultModel : ModelBase<DefaultModel<OpTy>, OpTy> {};

struct PadModel : ModelBase<PadModel, tensor::PadOp> {
  Inputs getStorageInputs(Operation *op) const {
    return getInputs(cast<tensor::PadOp>(op));
  }
  Value buildOnStorage(Operation *op, OpBuilder &b, IRMapping &storage,
                       Type elementType, bool) const {
    auto pad = cast<tensor::PadOp>(op);
    // An amount that is an operand must stay one, or the type would not fit.
    return tensor::PadOp::create(
        b, op->getLoc(), pad.getType().clone(elementType),
        storage.lookup(pad.getSource()),
        getMixedValues(pad.getStaticLow(), pad.getLow(), b),
        getMixedValues(pad.getStaticHigh(), pad.getHigh(), b),
        storage.lookup(pad.getConstantPaddingValue()), pad.getNofold());
  }
};

template <typename OpTy>
struct ArithModel : ModelBase<ArithModel<OpTy>, OpTy> {
  Inputs getStorageInputs(Operation *op) const {
    std::optional<Extremum> extremum = Extremum::match(op);
    Inputs inputs = quant_ops::detail::getFloatOperands(op);
    for (StorageInput &input : inputs) {
      input.axes = getAllAxes(input.value);
      input.role = extremum ? getRole(*extremum) : Role::Element;
    }
    return inputs;
  }
  bool comparesElements(Operation *op) const {
    return Extremum::match(op).has_value();
  }
  Value buildOnStorage(Operation *op, OpBuilder &b, IRMapping &storage,
                       Type elementType, bool isUnsigned) const {
    std::optional<Extremum> extremum = Extremum::match(op);
    if (!extremum)
      return quant_ops::detail::cloneOnStorage(b, op, storage, elementType);
    auto [lhs, rhs] = extremum->operands;
    ImplicitLocOpBuilder located(op->getLoc(), b);
    return createExtremum(located, extremum->isMax, isUnsigned,
                          storage.lookup(op->getOperand(lhs)),
                          storage.lookup(op->getOperand(rhs)));
  }
};
} // namespace

template <template <typename> class Model, typename... OpTys>
static void attach(MLIRContext *context) {
  (OpTys::template attachInterface<Model<OpTys>>(*context), ...);
}

void quant_ops::registerStorageOpModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, linalg::LinalgDialect *) {
    // These go by name because versions of MLIR differ in which they have.
    for (StringRef name :
         {"broadcast", "copy", "elementwise", "generic", "map", "max", "min",
          "pooling_nchw_max", "pooling_ncw_max", "pooling_ndhwc_max",
          "pooling_ndhwc_min", "pooling_nhwc_max", "pooling_nhwc_min",
          "pooling_nwc_max", "pooling_nwc_min", "reduce", "select",
          "transpose"})
      if (auto op = RegisteredOperationName::lookup(("linalg." + name).str(),
                                                    context))
        op->attachInterface<LinalgModel>();
  });
  registry.addExtension(+[](MLIRContext *context, tensor::TensorDialect *) {
    using namespace tensor;
    attach<TensorModel, CastOp, CollapseShapeOp, ConcatOp, ExpandShapeOp,
           ExtractSliceOp, InsertSliceOp>(context);
    attach<DefaultModel, GatherOp, ReshapeOp>(context);
    PadOp::attachInterface<PadModel>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, arith::ArithDialect *) {
    using namespace arith;
    attach<ArithModel, MaximumFOp, MaxNumFOp, MinimumFOp, MinNumFOp, SelectOp>(
        context);
  });
}
