//===- HostTensor.cpp - Constants in the memory of the compiler -----------===//

#include "Eval/HostTensor.h"

#include "Dialect/Constants.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::quant_ops;

HostTensor::HostTensor(Type type, int64_t splat)
    : elementType(getElementTypeOrSelf(type)),
      width(std::clamp(getScalarWidth(elementType), 1U, 64U)),
      elementBytes(llvm::bit_ceil(llvm::divideCeil(width, 8U))),
      splat(llvm::SignExtend64(splat, width)) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    shape = shaped.getShape();
}

HostTensor::HostTensor(Type type, ArrayRef<Attribute> elements)
    : HostTensor(HostTensor(type).clone()) {
  store(0, 1, llvm::map_to_vector(elements, toLane).data(), size());
}

std::optional<HostTensor> HostTensor::ofConstant(Value value) {
  Type type = value.getType();
  if (std::optional<ConstantData> data = ConstantData::get(value)) {
    HostTensor tensor(type, data->isSplat() ? data->getInteger(0) : 0);
    tensor.data = data->isSplat() ? nullptr : data->getBytes().data();
    if (data->isSplat() || llvm::size(data->getBytes()) == getTotalBytes(type))
      return tensor;
    tensor = HostTensor(type).clone();
    for (int64_t i : llvm::seq(data->size())) {
      uint64_t bits = data->getBits(i);
      std::memcpy(tensor.storage.get() + i * tensor.elementBytes, &bits,
                  tensor.elementBytes);
    }
    return tensor;
  }
  // What is left has over 64 bits.
  Attribute attr;
  matchPattern(value, m_Constant(&attr));
  if (auto dense = dyn_cast_if_present<DenseElementsAttr>(attr))
    return HostTensor(type, llvm::to_vector(dense.getValues<Attribute>()));
  if (isa_and_present<IntegerAttr, FloatAttr>(attr))
    return HostTensor(type, toLane(attr));
  return std::nullopt;
}

HostTensor HostTensor::clone() const {
  HostTensor result = *this;
  result.storage.reset(new char[size() * elementBytes]());
  result.data = result.storage.get();
  uint64_t bits = splat & llvm::maskTrailingOnes<uint64_t>(width);
  if (!isSplat())
    std::memcpy(result.storage.get(), data, size() * elementBytes);
  else if (bits)
    for (int64_t i : llvm::seq(size()))
      std::memcpy(result.storage.get() + i * elementBytes, &bits, elementBytes);
  return result;
}

/// Calls `fn` with a value of the integer type that is `bytes` wide.
template <typename Fn>
static void withIntegerOfSize(int64_t bytes, Fn fn) {
  if (bytes == 1)
    return fn(int8_t());
  if (bytes == 2)
    return fn(int16_t());
  return bytes == 4 ? fn(int32_t()) : fn(int64_t());
}

void HostTensor::load(int64_t offset, int64_t stride, int64_t *lanes,
                      int64_t count) const {
  if (isSplat())
    return std::fill(lanes, lanes + count, splat);
  withIntegerOfSize(elementBytes, [&, width = width](auto element) {
    const char *from = data + offset * sizeof(element);
    for (int64_t i = 0; i < count; ++i, from += stride * sizeof(element)) {
      std::memcpy(&element, from, sizeof(element));
      lanes[i] = llvm::SignExtend64(element, width);
    }
  });
}

void HostTensor::store(int64_t offset, int64_t stride, const int64_t *lanes,
                       int64_t count) const {
  uint64_t mask = llvm::maskTrailingOnes<uint64_t>(width);
  withIntegerOfSize(elementBytes, [&](auto element) {
    char *to = storage.get() + offset * sizeof(element);
    for (int64_t i = 0; i < count; ++i, to += stride * sizeof(element)) {
      element = static_cast<decltype(element)>(lanes[i] & mask);
      std::memcpy(to, &element, sizeof(element));
    }
  });
}

SmallVector<int64_t> HostTensor::getLanes() const {
  SmallVector<int64_t> lanes(size());
  load(0, 1, lanes.data(), size());
  return lanes;
}

SmallVector<Attribute> HostTensor::getElements() const {
  return llvm::map_to_vector(getLanes(), [&](int64_t lane) -> Attribute {
    return fromLane(elementType, lane);
  });
}

SmallVector<double> HostTensor::getFloats() const {
  return llvm::map_to_vector(getElements(), [](Attribute element) {
    return cast<FloatAttr>(element).getValueAsDouble();
  });
}

int64_t quant_ops::getTotalBytes(Type type) {
  HostTensor tensor(type);
  return tensor.size() * tensor.elementBytes;
}
