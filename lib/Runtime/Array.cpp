//===- Array.cpp - NumPy's arrays -----------------------------------------===//

#include "Runtime/Array.h"

#include "Analysis/Limits.h"
#include "Numerics/Scalars.h"
#include "Runtime/Entry.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/FormatVariadic.h"

#include <charconv>

using namespace mlir;
using namespace mlir::quant_ops;
using llvm::createStringError;
using llvm::Error;

std::optional<DType> DType::get(Type elementType, bool isUnsigned) {
  if (!elementType.isIntOrIndexOrFloat())
    return std::nullopt;
  unsigned width = getScalarWidth(elementType);
  if (width == 0 || (width > 8 && !llvm::is_contained({16U, 32U, 64U}, width)))
    return std::nullopt;
  unsigned size = llvm::divideCeil(width, 8);
  if (elementType.isInteger(1) && !isUnsigned)
    return DType{'b', size};
  if (isa<Float16Type, Float32Type, Float64Type>(elementType))
    return DType{'f', size};
  isUnsigned |= elementType.isUnsignedInteger() || isa<FloatType>(elementType);
  return DType{isUnsigned ? 'u' : 'i', size};
}

std::string DType::str() const {
  if (kind == 'b')
    return "bool";
  const char *prefix = kind == 'i'   ? "int"
                       : kind == 'u' ? "uint"
                       : kind == 'f' ? "float"
                       : kind == 'c' ? "complex"
                                     : "void";
  return prefix + std::to_string(size * 8);
}

llvm::Expected<Array> Array::allocate(DType dtype, ArrayRef<int64_t> shape,
                                      GuardPages guard) {
  if (Error error = limits::checkShape(shape))
    return error;
  uint64_t size = ShapedType::getNumElements(shape) * dtype.size;
  OwnedBuffer data(allocateBuffer(size, guard), {guard});
  if (!data)
    return createStringError(describeFailedAllocation(size));
  return Array(dtype, shape, std::move(data));
}

std::string Array::describe() const {
  return llvm::formatv("{0}[{1}]", dtype.str(), llvm::iterator_range(shape));
}

static bool canHold(DType given, DType wanted, Type elementType) {
  if (given.size != wanted.size)
    return false;
  if (given.kind == 'b')
    return elementType.isInteger(1);
  if (wanted.kind == 'b' || wanted.kind == 'f')
    return given.kind == wanted.kind;
  // ml_dtypes saves its types as raw bytes, and float8_e5m2 as a float.
  if (isa<FloatType>(elementType))
    return given.kind == 'u' || given.kind == 'V' ||
           (given.kind == 'f' && isa<Float8E5M2Type>(elementType));
  if (given.kind == 'V')
    return getScalarWidth(elementType) < 8;
  return elementType.isSignlessIntOrIndex()
             ? given.kind == 'i' || given.kind == 'u'
             : given.kind == wanted.kind;
}

/// Turns `f8E4M3FN` into `float8_e4m3fn`.
std::string quant_ops::getMlDtypesName(Type type) {
  if (type.isBF16())
    return "bfloat16";
  std::string name = StringRef(llvm::formatv("{0}", type).str()).lower();
  return "float" + name.substr(1).insert(name.find('e') - 1, "_");
}

static std::string describeConversion(DType wanted, Type elementType) {
  if (wanted.kind == 'u' && isa<FloatType>(elementType))
    return "convert it with array.astype(ml_dtypes." +
           getMlDtypesName(elementType) + ")";
  return "convert it with array.astype(" +
         (wanted.kind == 'b' ? "bool" : "np." + wanted.str()) + ")";
}

Error Array::bindTo(TensorType type, bool isUnsigned) {
  Type elementType = type.getElementType();
  std::optional<DType> wanted = DType::get(elementType, isUnsigned);
  auto refuse = [&](const Twine &advice) {
    return createStringError(llvm::formatv(
        "expected {0}, but the array is {1}{2}",
        Port{"", type, isUnsigned}.getDisplayType(), describe(), advice));
  };
  if (!wanted ||
      (type.hasRank() && failed(verifyCompatibleShape(type.getShape(), shape))))
    return refuse("");
  if (!canHold(dtype, *wanted, elementType))
    return refuse("; " + describeConversion(*wanted, elementType));

  unsigned width = getScalarWidth(elementType);
  if (width >= 8)
    return Error::success();
  for (auto [position, byte] : llvm::enumerate(getBytes())) {
    int value = dtype.kind == 'i' ? int(int8_t(byte)) : int(uint8_t(byte));
    if (dtype.kind == 'b')
      value = value != 0;
    if (!llvm::isIntN(width, value) && !llvm::isUIntN(width, value))
      return createStringError(
          llvm::formatv("element {0} is {1}, which does not fit {2}", position,
                        value, elementType));
    // An array that needs no change may be in memory that cannot be written.
    if (auto bits = static_cast<char>(value & ((1 << width) - 1)); bits != byte)
      byte = bits;
  }
  return Error::success();
}

void Array::extendFrom(Type elementType) {
  unsigned width = getScalarWidth(elementType);
  if (width >= 8)
    return;
  for (char &byte : getBytes()) {
    int bits = byte & ((1 << width) - 1);
    byte = static_cast<char>(dtype.kind == 'i' ? llvm::SignExtend32(bits, width)
                                               : bits);
  }
}

APInt Array::getBits(int64_t position) const {
  uint64_t bits = 0;
  std::memcpy(&bits, data + position * dtype.size, dtype.size);
  return APInt(dtype.size * 8, bits);
}

double Array::getValue(int64_t position, Type elementType) const {
  APInt bits = getBits(position);
  if (auto type = dyn_cast<FloatType>(elementType))
    return APFloat(type.getFloatSemantics(), bits.trunc(type.getWidth()))
        .convertToDouble();
  return bits.roundToDouble(/*isSigned=*/dtype.kind == 'i');
}

void Array::printElement(raw_ostream &os, int64_t position,
                         Type elementType) const {
  if (!isa<FloatType>(elementType))
    return getBits(position).print(os, /*isSigned=*/dtype.kind == 'i');
  // The shortest text that reads back as the same value.
  double value = getValue(position, elementType);
  std::array<char, 32> text;
  char *begin = text.data(), *limit = begin + text.size();
  char *end = elementType.isF64()
                  ? std::to_chars(begin, limit, value).ptr
                  : std::to_chars(begin, limit, static_cast<float>(value)).ptr;
  os << (std::isnan(value) ? "nan" : StringRef(begin, end - begin));
}

void Array::print(raw_ostream &os, Type elementType) const {
  if (getNumElements() == 0) {
    os << "[]\n";
    return;
  }
  // The number of lists that begin or end between two elements.
  auto countBoundaries = [&](int64_t position) {
    size_t count = 0;
    for (; count < shape.size() && position % shape.rbegin()[count] == 0;
         ++count)
      position /= shape.rbegin()[count];
    return count;
  };
  for (int64_t i = 0, e = getNumElements(); i < e; ++i) {
    size_t opened = countBoundaries(i), closed = countBoundaries(i + 1);
    os.indent(opened ? shape.size() - opened : 0) << std::string(opened, '[');
    printElement(os, i, elementType);
    os << std::string(closed, ']')
       << (i + 1 == e ? "\n"
           : closed   ? ",\n"
                      : ", ");
  }
}
