//===- Types.cpp - The quantized tensor type ------------------------------===//

#include "Numerics/Formats.h"
#include "mlir/IR/DialectImplementation.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;

#define GET_TYPEDEF_CLASSES
#include "quant-ops/Dialect/QuantOpsTypes.cpp.inc"

void QuantOpsDialect::registerTypes() { addTypes<QuantizedTensorType>(); }

//===----------------------------------------------------------------------===//
// Verification
//===----------------------------------------------------------------------===//

using EmitErrorFn = function_ref<InFlightDiagnostic()>;

static LogicalResult verifyElementTypes(EmitErrorFn emitError, Type storage,
                                        Type zeroPoint, Type scale,
                                        bool withOffset) {
  // T1
  const StorageFormat *format = StorageFormat::get(storage);
  if (!format)
    return emitError() << "storage type (" << storage << ") must be one of "
                       << llvm::map_to_vector(StorageFormat::getAll(),
                                              [](const StorageFormat &f) {
                                                return StringRef(f.name);
                                              });
  if (!isa<Float32Type, Float16Type, BFloat16Type, Float8E4M3FNType,
           Float8E8M0FNUType>(scale))
    return emitError() << "scale type (" << scale
                       << ") must be f32, f16, bf16, f8E4M3FN or f8E8M0FNU";
  if (withOffset && !isa_and_present<Float32Type, Float16Type>(zeroPoint))
    return emitError() << "offset type (" << zeroPoint
                       << ") must be f32 or f16";
  if (!withOffset && zeroPoint && !zeroPoint.isF32() &&
      !zeroPoint.isSignlessInteger(32))
    return emitError() << "zero point type (" << zeroPoint
                       << ") must be i32 or f32";
  // T2
  if (zeroPoint && !format->allowsZeroPoint)
    return emitError() << storage << " storage must be 'symmetric'";
  return success();
}

/// T5. The margin below 2^63 keeps sizes in bits, and padded sizes, in range.
static LogicalResult verifySizes(EmitErrorFn emitError,
                                 ArrayRef<int64_t> shape) {
  uint64_t count = 1;
  for (int64_t size : shape) {
    if (ShapedType::isDynamic(size))
      continue;
    if (size < 0)
      return emitError() << "size (" << size << ") must not be negative";
    count = llvm::SaturatingMultiply<uint64_t>(count, size ? size : 1);
  }
  if (count <= uint64_t(1) << 56)
    return success();
  auto isStatic = [](int64_t size) { return ShapedType::isStatic(size); };
  return emitError() << "the sizes (" << llvm::filter_to_vector(shape, isStatic)
                     << ") overflow: they must multiply to at most 2^56";
}

/// T6
static LogicalResult verifyTable(EmitErrorFn emitError, DenseElementsAttr table,
                                 Type storage, Type zeroPoint) {
  if (!storage.isUnsignedInteger() || storage.getIntOrFloatBitWidth() > 8)
    return emitError() << "a table needs storage of ui1 to ui8, but the "
                          "storage is "
                       << storage;
  if (zeroPoint)
    return emitError() << "a table needs 'symmetric', in place of a zero point "
                          "or an offset";
  int64_t count = int64_t(1) << storage.getIntOrFloatBitWidth();
  Type element = table.getElementType();
  if ((!element.isF32() && !element.isSignlessInteger(8)) ||
      table.getType() != RankedTensorType::get(count, element))
    return emitError() << "the table (" << table.getType()
                       << ") must have an entry for each code of " << storage
                       << ", as tensor<" << count << "xf32> or tensor<" << count
                       << "xi8>";
  if (element.isF32())
    for (auto [code, entry] : llvm::enumerate(table.getValues<APFloat>()))
      if (!entry.isFinite())
        return emitError() << "entry " << code << " of the table ("
                           << entry.convertToFloat() << ") must be finite";
  return success();
}

/// T3. The maps may come from another project, so check them before any use.
static LogicalResult verifyGranularity(EmitErrorFn emitError,
                                       GranularityAttrInterface granularity,
                                       ArrayRef<int64_t> shape) {
  if (failed(granularity.verifyShape(emitError, shape)))
    return failure();
  AffineMap sizes = granularity.getShapeMap(shape.size());
  AffineMap indices = granularity.getIndexMap(shape.size());
  auto fits = [&](AffineMap map) {
    return map.getNumDims() == shape.size() && map.getNumSymbols() == 0 &&
           map.getNumResults() == sizes.getNumResults() &&
           llvm::all_of(map.getResults(),
                        [](AffineExpr e) { return e.isPureAffine(); });
  };
  if (!sizes || !fits(sizes) || (indices && !fits(indices)))
    return emitError() << "the maps of " << granularity
                       << " must be affine, with " << shape.size()
                       << " dimensions, no symbols and equally many results";
  return success();
}

LogicalResult QuantizedTensorType::verify(EmitErrorFn emitError,
                                          ArrayRef<int64_t> shape, Type storage,
                                          GranularityAttrInterface granularity,
                                          Type zeroPoint, FloatType scale,
                                          bool withOffset,
                                          DenseElementsAttr table) {
  if (failed(verifyElementTypes(emitError, storage, zeroPoint, scale,
                                withOffset)) ||
      (table && failed(verifyTable(emitError, table, storage, zeroPoint))) ||
      failed(verifySizes(emitError, shape)) ||
      failed(verifyGranularity(emitError, granularity, shape)))
    return failure();
  // T4
  if (!isa<Float8E8M0FNUType>(scale))
    return success();
  if (!StorageFormat::get(storage)->targetExponent)
    return emitError() << "an f8E8M0FNU scale needs i2 to i8 or float "
                          "storage, but the storage is "
                       << storage;
  if (storage.isInteger() && (zeroPoint || !isa<PerBlockAttr>(granularity)))
    return emitError() << "an f8E8M0FNU scale on integer storage needs "
                          "'per_block' and 'symmetric', but the type is "
                       << granularity
                       << (withOffset  ? " with an offset"
                           : zeroPoint ? " with a zero point"
                                       : "");
  return success();
}

//===----------------------------------------------------------------------===//
// Syntax
//===----------------------------------------------------------------------===//

namespace {
/// What follows the storage type. Each part is given at most once.
struct TypeOptions {
  std::optional<GranularityAttrInterface> granularity;
  std::optional<Type> zeroPoint;
  bool withOffset = false;
  std::optional<FloatType> scale;
  std::optional<DenseElementsAttr> table;
};
} // namespace

static ParseResult parseGranularity(AsmParser &parser,
                                    GranularityAttrInterface &granularity) {
  SMLoc loc = parser.getCurrentLocation();
  Attribute attr;
  if (succeeded(parser.parseOptionalKeyword(PerChannelAttr::getMnemonic())))
    attr = PerChannelAttr::parse(parser, {});
  else if (succeeded(parser.parseOptionalKeyword(PerBlockAttr::getMnemonic())))
    attr = PerBlockAttr::parse(parser, {});
  else if (!parser.parseOptionalAttribute(attr).has_value())
    return parser.emitError(loc, "expected 'per_channel', 'per_block', a "
                                 "granularity attribute, 'symmetric', "
                                 "'zero_point', 'offset', 'scale' or 'table'");
  if (!attr)
    return failure();
  granularity = dyn_cast<GranularityAttrInterface>(attr);
  if (!granularity)
    return parser.emitError(loc, "granularity (")
           << attr << ") must implement GranularityAttrInterface";
  return success();
}

static ParseResult parseOption(AsmParser &parser, TypeOptions &options) {
  SMLoc loc = parser.getCurrentLocation();
  auto once = [&](auto &option, StringRef what) -> ParseResult {
    if (option)
      return parser.emitError(loc, "a quantized type takes only one ") << what;
    option.emplace();
    return success();
  };
  StringRef zeroPoint = "of 'symmetric', 'zero_point' and 'offset'";
  if (succeeded(parser.parseOptionalKeyword("symmetric")))
    return once(options.zeroPoint, zeroPoint);
  bool isOffset = succeeded(parser.parseOptionalKeyword("offset"));
  options.withOffset |= isOffset;
  if (isOffset || succeeded(parser.parseOptionalKeyword("zero_point")))
    return failure(once(options.zeroPoint, zeroPoint) || parser.parseEqual() ||
                   parser.parseType(*options.zeroPoint));
  if (succeeded(parser.parseOptionalKeyword("table")))
    return failure(once(options.table, "'table'") || parser.parseEqual() ||
                   parser.parseAttribute(*options.table));
  if (succeeded(parser.parseOptionalKeyword("scale")))
    return failure(once(options.scale, "'scale'") || parser.parseEqual() ||
                   parser.parseType(*options.scale));
  GranularityAttrInterface granularity;
  if (parseGranularity(parser, granularity) ||
      once(options.granularity, "granularity"))
    return failure();
  options.granularity = granularity;
  return success();
}

Type QuantizedTensorType::parse(AsmParser &parser) {
  SMLoc loc = parser.getCurrentLocation();
  SmallVector<int64_t> shape;
  Type storage;
  if (parser.parseLess() || parser.parseDimensionList(shape) ||
      parser.parseType(storage))
    return {};
  TypeOptions options;
  while (succeeded(parser.parseOptionalComma()))
    if (parseOption(parser, options))
      return {};
  if (parser.parseGreater())
    return {};

  Builder &b = parser.getBuilder();
  return parser.getChecked<QuantizedTensorType>(
      loc, b.getContext(), shape, storage,
      options.granularity.value_or(b.getAttr<PerTensorAttr>()),
      options.zeroPoint.value_or(b.getI32Type()),
      options.scale.value_or(b.getF32Type()), options.withOffset,
      options.table.value_or(nullptr));
}

void QuantizedTensorType::print(AsmPrinter &printer) const {
  printer << '<';
  if (getRank()) {
    printer.printDimensionList(getShape());
    printer << 'x';
  }
  printer << getStorageType();
  TypeSwitch<Attribute>(getGranularity())
      .Case([](PerTensorAttr) {})
      .Case<PerChannelAttr, PerBlockAttr>([&](auto attr) {
        printer << ", " << attr.getMnemonic();
        attr.print(printer);
      })
      .Default([&](Attribute attr) { printer << ", " << attr; });
  if (isSymmetric())
    printer << ", symmetric";
  else if (hasFloatZeroPoint())
    printer << ", zero_point = f32";
  else if (hasOffset())
    printer << ", offset = " << getZeroPointType();
  if (!getScaleType().isF32())
    printer << ", scale = " << getScaleType();
  if (getTable())
    printer << ", table = " << getTable();
  printer << '>';
}

//===----------------------------------------------------------------------===//
// Queries
//===----------------------------------------------------------------------===//

int64_t QuantizedTensorType::getStorageMin() const {
  return isUnsigned() ? 0 : llvm::minIntN(getStorageWidth());
}

int64_t QuantizedTensorType::getStorageMax() const {
  return llvm::maxIntN(getStorageWidth() + isUnsigned());
}

RankedTensorType QuantizedTensorType::getStorageTensorType() const {
  Type element = getStorageType();
  if (isUnsigned())
    element = IntegerType::get(getContext(), getStorageWidth());
  return RankedTensorType::get(getShape(), element);
}

SmallVector<int64_t> QuantizedTensorType::getParameterShape() const {
  SmallVector<AffineExpr> sizes;
  for (auto [dim, size] : llvm::enumerate(getShape()))
    sizes.push_back(ShapedType::isDynamic(size)
                        ? getAffineDimExpr(dim, getContext())
                        : getAffineConstantExpr(size, getContext()));
  AffineMap map = getGranularity().getShapeMap(getRank());
  return llvm::map_to_vector(map.getResults(), [&](AffineExpr expr) {
    auto size = dyn_cast<AffineConstantExpr>(expr.replaceDims(sizes));
    return size ? size.getValue() : ShapedType::kDynamic;
  });
}

static Type getPartType(ArrayRef<int64_t> shape, Type element) {
  if (!element || shape.empty())
    return element;
  return RankedTensorType::get(shape, element);
}

Type QuantizedTensorType::getScalePartType() const {
  return getPartType(getParameterShape(), getScaleType());
}

Type QuantizedTensorType::getZeroPointPartType() const {
  return getPartType(getParameterShape(), getZeroPointType());
}

/// Returns the run length of `expr` along `dim`, or 0 if it ignores `dim`.
static int64_t getExprRunLength(AffineExpr expr, unsigned dim) {
  if (!expr.isFunctionOfDim(dim))
    return 0;
  auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
  if (!binary)
    return 1;
  if (expr.getKind() == AffineExprKind::FloorDiv &&
      isa<AffineDimExpr>(binary.getLHS()))
    return cast<AffineConstantExpr>(binary.getRHS()).getValue();
  return std::gcd(getExprRunLength(binary.getLHS(), dim),
                  getExprRunLength(binary.getRHS(), dim));
}

std::optional<int64_t> QuantizedTensorType::getRunLength(unsigned dim) const {
  int64_t length = 1;
  if (AffineMap map = getIndexMap()) {
    length = 0;
    for (AffineExpr expr : map.getResults())
      length = std::gcd(length, getExprRunLength(expr, dim));
  }
  int64_t size = getShape()[dim];
  if (length == 0 || (ShapedType::isStatic(size) && size > 0 && size <= length))
    return std::nullopt;
  return length;
}

QuantizedTensorType
QuantizedTensorType::clone(ArrayRef<int64_t> shape,
                           GranularityAttrInterface granularity) const {
  return get(getContext(), shape, getStorageType(),
             granularity ? granularity : getGranularity(), getZeroPointType(),
             getScaleType(), getWithOffset(), getTable());
}
