//===- Formats.cpp - One record for each storage format -------------------===//

#include "Numerics/Formats.h"

#include "mlir/IR/BuiltinTypes.h"

#include <numeric>

using namespace mlir;
using namespace mlir::quant_ops;

template <unsigned Width>
static bool isSigned(Type type) {
  return type.isSignlessInteger(Width);
}

template <unsigned Width>
static bool isUnsigned(Type type) {
  return type.isUnsignedInteger(Width);
}

template <typename FloatTy>
static bool isFloat(Type type) {
  return isa<FloatTy>(type);
}

static constexpr StorageFormat kFormats[] = {
    {"i2", isSigned<2>, /*allowsZeroPoint=*/true, /*targetExponent=*/0},
    {"i3", isSigned<3>, /*allowsZeroPoint=*/true, /*targetExponent=*/1},
    {"i4", isSigned<4>, /*allowsZeroPoint=*/true, /*targetExponent=*/2},
    {"i5", isSigned<5>, /*allowsZeroPoint=*/true, /*targetExponent=*/3},
    {"i6", isSigned<6>, /*allowsZeroPoint=*/true, /*targetExponent=*/4},
    {"i7", isSigned<7>, /*allowsZeroPoint=*/true, /*targetExponent=*/5},
    {"i8", isSigned<8>, /*allowsZeroPoint=*/true, /*targetExponent=*/6},
    {"i16", isSigned<16>, /*allowsZeroPoint=*/true},
    {"i32", isSigned<32>, /*allowsZeroPoint=*/false},
    {"ui1", isUnsigned<1>, /*allowsZeroPoint=*/true},
    {"ui2", isUnsigned<2>, /*allowsZeroPoint=*/true},
    {"ui3", isUnsigned<3>, /*allowsZeroPoint=*/true},
    {"ui4", isUnsigned<4>, /*allowsZeroPoint=*/true},
    {"ui5", isUnsigned<5>, /*allowsZeroPoint=*/true},
    {"ui6", isUnsigned<6>, /*allowsZeroPoint=*/true},
    {"ui7", isUnsigned<7>, /*allowsZeroPoint=*/true},
    {"ui8", isUnsigned<8>, /*allowsZeroPoint=*/true},
    {"ui16", isUnsigned<16>, /*allowsZeroPoint=*/true},
    {"f8E4M3FN", isFloat<Float8E4M3FNType>, /*allowsZeroPoint=*/false,
     /*targetExponent=*/8},
    {"f8E4M3", isFloat<Float8E4M3Type>, /*allowsZeroPoint=*/false,
     /*targetExponent=*/7},
    {"f8E5M2", isFloat<Float8E5M2Type>, /*allowsZeroPoint=*/false,
     /*targetExponent=*/15},
    {"f8E4M3FNUZ", isFloat<Float8E4M3FNUZType>, /*allowsZeroPoint=*/false,
     /*targetExponent=*/7},
    {"f8E5M2FNUZ", isFloat<Float8E5M2FNUZType>, /*allowsZeroPoint=*/false,
     /*targetExponent=*/15},
    {"f6E2M3FN", isFloat<Float6E2M3FNType>, /*allowsZeroPoint=*/false,
     /*targetExponent=*/2},
    {"f6E3M2FN", isFloat<Float6E3M2FNType>, /*allowsZeroPoint=*/false,
     /*targetExponent=*/4},
    {"f4E2M1FN", isFloat<Float4E2M1FNType>, /*allowsZeroPoint=*/false,
     /*targetExponent=*/2},
};

ArrayRef<StorageFormat> StorageFormat::getAll() { return kFormats; }

const StorageFormat *StorageFormat::get(Type type) {
  for (const StorageFormat &format : kFormats)
    if (format.matches(type))
      return &format;
  return nullptr;
}

Packing::Packing(int64_t width)
    : width(width), codes(8 / std::gcd(width, 8)), bytes(codes * width / 8) {}
