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

MlirType mlirQuantOpsTensorTypeGetChecked(MlirLocation location, intptr_t rank,
                                          const int64_t *shape,
                                          MlirType storageType,
                                          MlirAttribute granularity,
                                          MlirType zeroPointType,
                                          MlirType scaleType) {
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
      [&] { return emitError(loc); }, loc.getContext(), ArrayRef(shape, rank),
      unwrap(storageType), grain, unwrap(zeroPointType), scale));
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
  return wrap(unwrapTensor(type).getZeroPointType());
}

MlirType mlirQuantOpsTensorTypeGetScaleType(MlirType type) {
  return wrap(unwrapTensor(type).getScaleType());
}
