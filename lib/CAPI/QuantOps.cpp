//===- QuantOps.cpp - The C API -------------------------------------------===//

#include "quant-ops-c/QuantOps.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Registration.h"
#include "quant-ops/Dialect/QuantOps.h"
#include "quant-ops/Pipelines/LinalgPipeline.h"

using namespace mlir;
using namespace mlir::quant_ops;

MLIR_DEFINE_CAPI_DIALECT_REGISTRATION(QuantOps, quant_ops, QuantOpsDialect)

void mlirQuantOpsRegisterPasses() { registerPasses(); }

MlirAttribute mlirQuantOpsPerTensorAttrGet(MlirContext context) {
  return wrap(PerTensorAttr::get(unwrap(context)));
}

MlirAttribute mlirQuantOpsPerChannelAttrGet(MlirContext context, int64_t axis) {
  return wrap(PerChannelAttr::get(unwrap(context), axis));
}

MlirAttribute mlirQuantOpsPerBlockAttrGetChecked(MlirLocation location,
                                                 intptr_t rank,
                                                 const int64_t *blockSizes) {
  Location loc = unwrap(location);
  return wrap(PerBlockAttr::getChecked([&] { return emitError(loc); },
                                       loc.getContext(),
                                       ArrayRef(blockSizes, rank)));
}

/// `thirdType` is that of the offset or of the zero point.
static MlirType getTensorType(MlirLocation location, ArrayRef<int64_t> shape,
                              MlirType storageType, MlirAttribute granularity,
                              Type thirdType, MlirType scaleType,
                              bool withOffset, DenseElementsAttr table) {
  Location loc = unwrap(location);
  auto grain =
      dyn_cast_if_present<GranularityAttrInterface>(unwrap(granularity));
  auto scale = dyn_cast_if_present<FloatType>(unwrap(scaleType));
  if (!unwrap(storageType) || !grain || !scale) {
    emitError(loc, "a quantized tensor needs a storage type, a granularity and "
                   "a float scale type");
    return wrap(Type());
  }
  return wrap(QuantizedTensorType::getChecked(
      [&] { return emitError(loc); }, loc.getContext(), shape,
      unwrap(storageType), grain, thirdType, scale, withOffset, table));
}

MlirType mlirQuantOpsTensorTypeGetChecked(MlirLocation location, intptr_t rank,
                                          const int64_t *shape,
                                          MlirType storageType,
                                          MlirAttribute granularity,
                                          MlirType zeroPointType,
                                          MlirType scaleType) {
  return getTensorType(location, ArrayRef(shape, rank), storageType,
                       granularity, unwrap(zeroPointType), scaleType,
                       /*withOffset=*/false, /*table=*/{});
}

MlirType mlirQuantOpsTensorTypeGetWithOffsetChecked(
    MlirLocation location, intptr_t rank, const int64_t *shape,
    MlirType storageType, MlirAttribute granularity, MlirType offsetType,
    MlirType scaleType) {
  return getTensorType(location, ArrayRef(shape, rank), storageType,
                       granularity, unwrap(offsetType), scaleType,
                       /*withOffset=*/true, /*table=*/{});
}

MlirType mlirQuantOpsTensorTypeGetWithTableChecked(
    MlirLocation location, intptr_t rank, const int64_t *shape,
    MlirType storageType, MlirAttribute granularity, MlirAttribute table,
    MlirType scaleType) {
  auto entries = dyn_cast_if_present<DenseElementsAttr>(unwrap(table));
  if (!entries) {
    emitError(unwrap(location), "the table (")
        << unwrap(table) << ") must be a dense attribute of f32 or i8";
    return wrap(Type());
  }
  return getTensorType(location, ArrayRef(shape, rank), storageType,
                       granularity, /*thirdType=*/{}, scaleType,
                       /*withOffset=*/false, entries);
}

bool mlirTypeIsAQuantOpsTensor(MlirType type) {
  return isa<QuantizedTensorType>(unwrap(type));
}

MlirTypeID mlirQuantOpsTensorTypeGetTypeID() {
  return wrap(QuantizedTensorType::getTypeID());
}

static QuantizedTensorType unwrapTensor(MlirType type) {
  return cast<QuantizedTensorType>(unwrap(type));
}

intptr_t mlirQuantOpsTensorTypeGetRank(MlirType type) {
  return unwrapTensor(type).getRank();
}

int64_t mlirQuantOpsTensorTypeGetDimSize(MlirType type, intptr_t dim) {
  return unwrapTensor(type).getShape()[dim];
}

MlirType mlirQuantOpsTensorTypeGetStorageType(MlirType type) {
  return wrap(unwrapTensor(type).getStorageType());
}

MlirAttribute mlirQuantOpsTensorTypeGetGranularity(MlirType type) {
  return wrap(unwrapTensor(type).getGranularity());
}

MlirType mlirQuantOpsTensorTypeGetZeroPointType(MlirType type) {
  QuantizedTensorType tensor = unwrapTensor(type);
  return wrap(tensor.hasOffset() ? Type() : tensor.getZeroPointType());
}

MlirType mlirQuantOpsTensorTypeGetOffsetType(MlirType type) {
  QuantizedTensorType tensor = unwrapTensor(type);
  return wrap(tensor.hasOffset() ? tensor.getZeroPointType() : Type());
}

MlirAttribute mlirQuantOpsTensorTypeGetTable(MlirType type) {
  return wrap(unwrapTensor(type).getTable());
}

MlirType mlirQuantOpsTensorTypeGetScaleType(MlirType type) {
  return wrap(unwrapTensor(type).getScaleType());
}
