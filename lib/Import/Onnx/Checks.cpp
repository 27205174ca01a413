//===- Checks.cpp - A node's rules, checked now or when the model runs ----===//

#include "Analysis/Limits.h"
#include "Analysis/Names.h"
#include "Import/Onnx/Node.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::onnx;

std::string Node::describeShape(ArrayRef<Index> shape) {
  auto names =
      llvm::map_range(shape, [&](Index size) { return describeSize(size); });
  return "[" + llvm::join(names, ", ") + "]";
}

std::string Node::describeOrigin(Tensor tensor, StringRef text) const {
  StringRef origin = origins.lookup(tensor);
  if (origin.empty())
    return text.str();
  return llvm::formatv("{0} (from input '{1}')", text, escapeControls(origin));
}

void Node::assertAll(Tensor tensor, function_ref<Value(Value)> test,
                     const Twine &message) {
  Type i32 = b.getI32Type();
  auto update = [&](Value x, Value all) {
    return b.op<arith::AndIOp>(all, b.op<arith::ExtUIOp>(i32, test(x)));
  };
  Value fine = reduceDims(b, tensor, llvm::to_vector(llvm::seq(tensor.rank())),
                          createInteger(b, i32, 1), update);
  cf::AssertOp::create(
      b, b.op<arith::TruncIOp>(b.getI1Type(), b.scalar(fold(fine))),
      (description.name + ": " + message).str());
}

LogicalResult Node::check(CmpIPredicate predicate, Index lhs, Index rhs,
                          const Twine &rule) {
  if (std::optional<bool> holds = b.solver.decide(predicate, lhs, rhs))
    return *holds ? success() : error() << rule;
  Sizes both = b.solver.simplify({lhs, rhs});
  std::string message =
      (description.name + ": " + getOpType() + ": " + rule).str();
  for (auto [number, input] : llvm::enumerate(b.solver.getInputs(both)))
    message += (number ? " and '" : "; see the shape of input '") + input + "'";
  cf::AssertOp::create(b, b.compare(predicate, both[0], both[1]), message);
  b.solver.assume(predicate, lhs, rhs);
  return success();
}

LogicalResult Node::checkEqual(ArrayRef<Index> lhs, ArrayRef<Index> rhs,
                               const Twine &rule) {
  if (lhs.size() != rhs.size())
    return error() << rule;
  for (auto [left, right] : llvm::zip_equal(lhs, rhs))
    if (failed(check(CmpIPredicate::eq, left, right, rule)))
      return failure();
  return success();
}

LogicalResult Node::checkSizes(Tensor tensor, StringRef name,
                               ArrayRef<Index> shape) {
  if (!tensor)
    return success();
  return checkEqual(b.sizes(tensor), shape,
                    name + " must have shape " + describeShape(shape) +
                        ", not " + describeShape(tensor));
}

LogicalResult Node::checkShape(ArrayRef<Index> shape) {
  Sizes sizes = b.solver.simplify(shape);
  std::string subject = "the shape " + describeShape(sizes);
  for (Index size : sizes)
    if (failed(check(CmpIPredicate::sge, size, 0,
                     subject + " has a negative size")) ||
        (!size.getStatic() &&
         failed(check(CmpIPredicate::slt, size, importer::dynamicSizeLimit,
                      subject + " has a dynamic size of 2^31 - 1 or more"))))
      return failure();
  if (llvm::Error fault = limits::checkShape(getStaticShape(sizes)))
    return error() << toString(std::move(fault)) << " in "
                   << describeShape(sizes);
  return success();
}

bool Node::stretch(Index &lhs, Index rhs, const Twine &rule) {
  // A slice such as the last entry of an axis has the size 1, unless the axis
  // is empty. Taking it to equal the other size would be the worse guess.
  if (!b.solver.isEqual(lhs, rhs))
    for (Index size : {lhs, rhs})
      if (!size.getStatic() &&
          b.solver.decide(CmpIPredicate::sle, size, 1) == true &&
          failed(check(CmpIPredicate::eq, size, 1, rule)))
        return false;
  if (b.solver.isEqual(rhs, 1))
    return true;
  if (!b.solver.isEqual(lhs, 1) &&
      failed(check(CmpIPredicate::eq, lhs, rhs, rule)))
    return false;
  lhs = lhs.getStatic() && !lhs.is(1) ? lhs : rhs;
  return true;
}

/// The end of the message for shapes that do not broadcast.
static StringRef explainStretching(ArrayRef<Sizes> shapes) {
  auto isStatic = [](const Sizes &shape) {
    return ShapedType::isStaticShape(getStaticShape(shape));
  };
  return llvm::all_of(shapes, isStatic)
             ? ""
             : " (a dynamic size is not stretched, even if it is 1)";
}

std::optional<Sizes> Node::broadcast(ArrayRef<Sizes> shapes,
                                     const Twine &rule) {
  Sizes result;
  for (const Sizes &shape : shapes) {
    if (shape.size() > result.size())
      result.insert(result.begin(), shape.size() - result.size(), 1);
    for (auto [size, next] :
         llvm::zip(llvm::reverse(result), llvm::reverse(shape)))
      if (!stretch(size, next, rule + explainStretching(shapes)))
        return std::nullopt;
  }
  if (failed(checkShape(result)))
    return std::nullopt;
  return b.solver.simplify(result);
}

std::optional<Sizes> Node::broadcast(ArrayRef<Tensor> tensors) {
  auto shapes = llvm::map_to_vector<2>(
      tensors, [&](Tensor tensor) { return b.sizes(tensor); });
  auto names = llvm::map_range(
      shapes, [&](const Sizes &shape) { return describeShape(shape); });
  return broadcast(shapes, "the shapes " + llvm::join(names, " and ") +
                               " do not broadcast");
}

LogicalResult Node::checkFits(Tensor tensor, ArrayRef<Index> shape) {
  Sizes own = b.sizes(tensor);
  std::string rule = "an input of shape " + describeShape(own) +
                     " does not broadcast to " + describeShape(shape) +
                     explainStretching({own, Sizes(shape)}).str();
  if (own.size() > shape.size())
    return error() << rule;
  for (auto [size, wanted] : llvm::zip(own, shape.take_back(own.size())))
    if (!size.is(1) && failed(check(CmpIPredicate::eq, size, wanted, rule)))
      return failure();
  return success();
}

LogicalResult Node::checkStatic(ArrayRef<Index> sizes) {
  for (Index size : b.solver.simplify(sizes))
    if (!size.getStatic())
      return error() << "the size '" << describeSize(size) << "' must be static"
                     << (b.solver.getInputs(size).empty()
                             ? ", but depends on the values in a tensor"
                             : "; give it with --shape");
  return success();
}

LogicalResult Node::checkTable(int64_t size) {
  constexpr int64_t maxSize = 1 << 22;
  if (size <= maxSize)
    return success();
  return error() << "a table of " << size << " positions is over the limit of "
                 << maxSize;
}

LogicalResult Node::checkRank(Tensor tensor, int64_t least, int64_t most) {
  if (tensor.rank() >= least && tensor.rank() <= most)
    return success();
  bool isLow = tensor.rank() < least;
  return error() << "an input of shape " << describeShape(tensor)
                 << " must have a rank of at " << (isLow ? "least " : "most ")
                 << (isLow ? least : most);
}
