//===- Einsum.cpp - Sums of products, by an equation ----------------------===//

#include "Analysis/Names.h"
#include "Import/Onnx/Node.h"

using namespace mlir;
using namespace mlir::quant_ops;
using namespace mlir::quant_ops::importer;
using namespace mlir::quant_ops::onnx;

namespace {
/// A label is a letter, or counts the axes of an ellipsis back from -1.
using Labels = SmallVector<int>;

/// A tensor with a label for each axis.
struct Term {
  Tensor tensor;
  Labels labels;
};

/// Multiplies the operands from left to right, and sums over each label as soon
/// as no later operand has it.
class Einsum {
public:
  explicit Einsum(Node &n) : n(n), b(n.b) {}
  LogicalResult run();

private:
  LogicalResult parse(StringRef equation);
  LogicalResult readSizes();
  /// Sums the products of `factors` over all labels but `kept`.
  Term contract(ArrayRef<Term> factors, const Labels &kept);
  /// The same, as a matrix product if it is one.
  std::optional<Term> multiplyMatrices(Term lhs, Term rhs, const Labels &kept);
  Sizes getSizes(ArrayRef<int> labels) const {
    return llvm::map_to_vector(labels, [&](int l) { return sizes.at(l); });
  }

  Node &n;
  LayerBuilder &b;
  SmallVector<Term> terms;
  Labels output;
  std::map<int, Index> sizes;
};
} // namespace

/// Reads the labels of `text`, in which an ellipsis stands for `hidden` axes.
static std::optional<Labels> parseTerm(StringRef text, int64_t hidden) {
  Labels labels;
  for (bool hasEllipsis = false; !text.empty();) {
    if (llvm::isAlpha(text.front())) {
      labels.push_back(text.front());
      text = text.drop_front();
    } else if (!std::exchange(hasEllipsis, true) && text.consume_front("...") &&
               hidden >= 0) {
      llvm::append_range(labels, llvm::seq(-static_cast<int>(hidden), 0));
    } else {
      return std::nullopt;
    }
  }
  return labels;
}

LogicalResult Einsum::parse(StringRef equation) {
  std::string text = equation.str();
  llvm::erase(text, ' ');
  auto fail = [&] {
    return n.error() << "the equation '" << escapeControls(equation) << "' ";
  };
  auto [left, right] = StringRef(text).split("->");
  SmallVector<StringRef> parts;
  left.split(parts, ',');
  if (parts.size() != n.inputs.size())
    return fail() << "must have a term for each of " << n.inputs.size()
                  << " inputs";
  std::map<int, int> counts;
  for (auto [part, input] : llvm::zip_equal(parts, n.inputs)) {
    std::optional<Labels> labels =
        parseTerm(part, input.rank() - llvm::count_if(part, llvm::isAlpha));
    if (!labels || llvm::size(*labels) != input.rank())
      return fail() << "does not suit an input of shape "
                    << n.describeShape(input);
    terms.push_back({widenFloats(b, input), *labels});
    for (int label : *labels)
      ++counts[label];
  }
  if (!StringRef(text).contains("->")) {
    for (auto [label, count] : counts)
      if (label < 0 || count == 1)
        output.push_back(label);
    return success();
  }
  std::optional<Labels> labels = parseTerm(
      right, counts.empty() ? 0 : std::max(-counts.begin()->first, 0));
  if (!labels || llvm::any_of(*labels, [&](int label) {
        return !counts.count(label) || llvm::count(*labels, label) > 1;
      }))
    return fail() << "must give its output distinct labels of the inputs";
  output = *labels;
  return success();
}

/// Finds the size of each label, and drops the axes that stretch to one.
LogicalResult Einsum::readSizes() {
  for (auto &[tensor, labels] : terms) {
    for (auto [label, size] : llvm::zip_equal(labels, b.sizes(tensor))) {
      Index &known = sizes.try_emplace(label, size).first->second;
      std::optional<Sizes> both = n.broadcast(
          {Sizes{known}, Sizes{size}}, "axes with one label have the sizes " +
                                           n.describeSize(known) + " and " +
                                           n.describeSize(size));
      if (!both)
        return failure();
      known = both->front();
    }
  }
  for (auto &[tensor, labels] : terms) {
    Labels kept;
    for (auto [label, size] : llvm::zip_equal(labels, b.sizes(tensor)))
      if (!size.is(1) || sizes[label].is(1))
        kept.push_back(label);
    tensor = b.reshape(tensor, getSizes(kept));
    labels = kept;
  }
  return n.checkShape(llvm::to_vector(llvm::make_second_range(sizes)));
}

static int64_t getPosition(const Labels &labels, int label) {
  return llvm::find(labels, label) - labels.begin();
}

Term Einsum::contract(ArrayRef<Term> factors, const Labels &kept) {
  Labels loops = kept;
  for (const Term &factor : factors)
    for (int label : factor.labels)
      if (!llvm::is_contained(loops, label))
        loops.push_back(label);
  Tensor first = factors.front().tensor;
  ElementType element = first.element();
  auto getProduct = [&](GenericBody &body) {
    Value product;
    for (const Term &factor : factors) {
      Value x = body.read(
          factor.tensor, llvm::map_to_vector(factor.labels, [&](int label) {
            return b.getAffineDimExpr(getPosition(loops, label));
          }));
      product = product
                    ? b.typed<arith::MulFOp, arith::MulIOp>(element, product, x)
                    : x;
    }
    return product;
  };
  if (loops.size() == kept.size())
    return {first.with(b.generate(getSizes(kept), getProduct)), kept};
  Value sums = buildReduction(
      b, b.fill(getSizes(kept), createZero(b, element.type)),
      b.getMultiDimIdentityMap(loops.size()).getSliceMap(0, kept.size()),
      [&](GenericBody &body, Value sum) {
        return b.typed<arith::AddFOp, arith::AddIOp>(element, sum,
                                                     getProduct(body));
      });
  return {first.with(sums), kept};
}

std::optional<Term> Einsum::multiplyMatrices(Term lhs, Term rhs,
                                             const Labels &kept) {
  Labels batch, rows, columns, depth;
  for (int label : llvm::make_first_range(sizes)) {
    int64_t left = llvm::count(lhs.labels, label);
    int64_t right = llvm::count(rhs.labels, label);
    bool isKept = llvm::is_contained(kept, label);
    if (left > 1 || right > 1 || (left != right && !isKept))
      return std::nullopt;
    if (left || right)
      (!left    ? columns
       : !right ? rows
       : isKept ? batch
                : depth)
          .push_back(label);
  }
  if (depth.empty() || !lhs.tensor.scalarType().isF32())
    return std::nullopt;
  auto getMatrixShape = [&](const Labels &outer, const Labels &inner) {
    Sizes shape = getSizes(batch);
    shape.append({getProduct(getSizes(outer)), getProduct(getSizes(inner))});
    return shape;
  };
  auto toMatrix = [&](const Term &term, Labels &outer, Labels &inner) {
    Shape order;
    for (int label : llvm::concat<int>(batch, outer, inner))
      order.push_back(getPosition(term.labels, label));
    return b.reshape(b.transpose(term.tensor, order),
                     getMatrixShape(outer, inner));
  };
  Tensor left = toMatrix(lhs, rows, depth),
         right = toMatrix(rhs, depth, columns);
  Value product = b.op<MatmulOp>(left, right, Value(), left.scalarType(),
                                 /*transposeB=*/false);
  b.solver.declare(product, getMatrixShape(rows, columns));
  auto labels =
      llvm::to_vector_of<int>(llvm::concat<int>(batch, rows, columns));
  return Term{b.reshape(product, getSizes(labels)), labels};
}

LogicalResult Einsum::run() {
  if (failed(n.require("equation")) ||
      failed(parse(n.get<std::string>("equation").value_or(""))) ||
      failed(readSizes()))
    return failure();
  Term result = terms.front();
  for (size_t next = 1; next < terms.size(); ++next) {
    auto isIn = [](ArrayRef<Term> some, int label) {
      return llvm::any_of(some, [&](const Term &term) {
        return llvm::is_contained(term.labels, label);
      });
    };
    Labels kept;
    for (int label : llvm::make_first_range(sizes))
      if (isIn({result, terms[next]}, label) &&
          (llvm::is_contained(output, label) ||
           isIn(ArrayRef(terms).drop_front(next + 1), label)))
        kept.push_back(label);
    std::optional<Term> product = multiplyMatrices(result, terms[next], kept);
    result = product ? *product : contract({result, terms[next]}, kept);
  }
  if (result.labels != output)
    result = contract(result, output);
  return n.addOutput(b.cast(result.tensor, n.input(0).element()));
}

ArrayRef<OpImporter> onnx::getEinsumOps() {
  static const OpImporter ops[] = {
      {"Einsum", "N*", [](Node &n) { return Einsum(n).run(); }}};
  return ops;
}
