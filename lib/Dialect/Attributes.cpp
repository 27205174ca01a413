//===- Attributes.cpp - The built-in granularities ------------------------===//

#include "mlir/IR/DialectImplementation.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::quant_ops;

#include "quant-ops/Dialect/QuantOpsAttrInterfaces.cpp.inc"
#include "quant-ops/Dialect/QuantOpsEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "quant-ops/Dialect/QuantOpsAttrs.cpp.inc"

void QuantOpsDialect::registerAttributes() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "quant-ops/Dialect/QuantOpsAttrs.cpp.inc"
      >();
}

AffineMap PerTensorAttr::getShapeMap(unsigned rank) const {
  return getIndexMap(rank);
}

AffineMap PerTensorAttr::getIndexMap(unsigned rank) const {
  return AffineMap::get(rank, 0, getContext());
}

LogicalResult
PerChannelAttr::verifyShape(function_ref<InFlightDiagnostic()> emitError,
                            ArrayRef<int64_t> shape) const {
  if (getAxis() < 0 || getAxis() >= static_cast<int64_t>(shape.size()))
    return emitError() << "per_channel axis (" << getAxis()
                       << ") must be at least 0 and less than the rank ("
                       << shape.size() << ")";
  return success();
}

AffineMap PerChannelAttr::getShapeMap(unsigned rank) const {
  return getIndexMap(rank);
}

AffineMap PerChannelAttr::getIndexMap(unsigned rank) const {
  return AffineMap::get(rank, 0, getAffineDimExpr(getAxis(), getContext()));
}

LogicalResult PerBlockAttr::verify(function_ref<InFlightDiagnostic()> emitError,
                                   ArrayRef<int64_t> blockSizes) {
  for (int64_t size : blockSizes)
    if (size != kWhole && (size < 1 || size > INT32_MAX))
      return emitError() << "block size (" << size
                         << ") must be '*', or positive and below 2^31";
  return success();
}

LogicalResult
PerBlockAttr::verifyShape(function_ref<InFlightDiagnostic()> emitError,
                          ArrayRef<int64_t> shape) const {
  if (shape.empty())
    return emitError() << "per_block needs rank 1 or more, but the rank is 0";
  if (getBlockSizes().size() != shape.size())
    return emitError() << "the number of block sizes ("
                       << getBlockSizes().size() << ") must equal the rank ("
                       << shape.size() << ")";
  return success();
}

AffineMap PerBlockAttr::getShapeMap(unsigned rank) const {
  SmallVector<AffineExpr> sizes;
  for (auto [dim, block] : llvm::enumerate(getBlockSizes()))
    sizes.push_back(block == kWhole
                        ? getAffineConstantExpr(1, getContext())
                        : getAffineDimExpr(dim, getContext()).ceilDiv(block));
  return AffineMap::get(rank, 0, sizes, getContext());
}

AffineMap PerBlockAttr::getIndexMap(unsigned rank) const {
  SmallVector<AffineExpr> indices;
  for (auto [dim, block] : llvm::enumerate(getBlockSizes()))
    indices.push_back(
        block == kWhole ? getAffineConstantExpr(0, getContext())
                        : getAffineDimExpr(dim, getContext()).floorDiv(block));
  return AffineMap::get(rank, 0, indices, getContext());
}

Attribute PerBlockAttr::parse(AsmParser &parser, Type) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> sizes;
  auto parseSize = [&]() -> ParseResult {
    if (succeeded(parser.parseOptionalStar())) {
      sizes.push_back(kWhole);
      return success();
    }
    return parser.parseInteger(sizes.emplace_back());
  };
  if (parser.parseCommaSeparatedList(AsmParser::Delimiter::LessGreater,
                                     parseSize))
    return {};
  return parser.getChecked<PerBlockAttr>(loc, parser.getContext(), sizes);
}

void PerBlockAttr::print(AsmPrinter &printer) const {
  printer << '<';
  llvm::interleaveComma(getBlockSizes(), printer, [&](int64_t size) {
    if (size == kWhole)
      printer << '*';
    else
      printer << size;
  });
  printer << '>';
}
