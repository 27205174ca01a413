//===- QuantOps.h - The C API ---------------------------------------------===//

#ifndef QUANT_OPS_C_QUANTOPS_H
#define QUANT_OPS_C_QUANTOPS_H

#include "mlir-c/IR.h"

#ifdef __cplusplus
extern "C" {
#endif

MLIR_DECLARE_CAPI_DIALECT_REGISTRATION(QuantOps, quant_ops);

/// Makes the transforms, the conversions and `quant-ops-to-linalg-pipeline`
/// available to `mlirParsePassPipeline`.
MLIR_CAPI_EXPORTED void mlirQuantOpsRegisterPasses(void);

/// The built-in granularities. The dialect must be loaded. A block size of
/// `mlirShapedTypeGetDynamicSize()` is the whole dimension; any other must be
/// positive, or the result is null and the error is reported at `location`.
MLIR_CAPI_EXPORTED MlirAttribute
mlirQuantOpsPerTensorAttrGet(MlirContext context);
MLIR_CAPI_EXPORTED MlirAttribute
mlirQuantOpsPerChannelAttrGet(MlirContext context, int64_t axis);
MLIR_CAPI_EXPORTED MlirAttribute mlirQuantOpsPerBlockAttrGetChecked(
    MlirLocation location, intptr_t rank, const int64_t *blockSizes);

/// Returns a `!quant_ops.tensor`, or reports at `location` why there is none
/// and returns null. `zeroPointType` is i32, f32, or null for symmetric.
MLIR_CAPI_EXPORTED MlirType mlirQuantOpsTensorTypeGetChecked(
    MlirLocation location, intptr_t rank, const int64_t *shape,
    MlirType storageType, MlirAttribute granularity, MlirType zeroPointType,
    MlirType scaleType);

/// The same with an offset, of f32 or f16, in place of a zero point.
MLIR_CAPI_EXPORTED MlirType mlirQuantOpsTensorTypeGetWithOffsetChecked(
    MlirLocation location, intptr_t rank, const int64_t *shape,
    MlirType storageType, MlirAttribute granularity, MlirType offsetType,
    MlirType scaleType);

/// The same, symmetric, with a `table`: a dense tensor of f32 or i8 that has an
/// entry for each code of the unsigned storage.
MLIR_CAPI_EXPORTED MlirType mlirQuantOpsTensorTypeGetWithTableChecked(
    MlirLocation location, intptr_t rank, const int64_t *shape,
    MlirType storageType, MlirAttribute granularity, MlirAttribute table,
    MlirType scaleType);

MLIR_CAPI_EXPORTED bool mlirTypeIsAQuantOpsTensor(MlirType type);
MLIR_CAPI_EXPORTED MlirTypeID mlirQuantOpsTensorTypeGetTypeID(void);

MLIR_CAPI_EXPORTED intptr_t mlirQuantOpsTensorTypeGetRank(MlirType type);
MLIR_CAPI_EXPORTED int64_t mlirQuantOpsTensorTypeGetDimSize(MlirType type,
                                                            intptr_t dim);
MLIR_CAPI_EXPORTED MlirType mlirQuantOpsTensorTypeGetStorageType(MlirType type);
MLIR_CAPI_EXPORTED MlirAttribute
mlirQuantOpsTensorTypeGetGranularity(MlirType type);
MLIR_CAPI_EXPORTED MlirType mlirQuantOpsTensorTypeGetScaleType(MlirType type);

/// Each of these is null if the tensor does not have that part.
MLIR_CAPI_EXPORTED MlirType
mlirQuantOpsTensorTypeGetZeroPointType(MlirType type);
MLIR_CAPI_EXPORTED MlirType mlirQuantOpsTensorTypeGetOffsetType(MlirType type);
MLIR_CAPI_EXPORTED MlirAttribute mlirQuantOpsTensorTypeGetTable(MlirType type);

#ifdef __cplusplus
}
#endif

#endif // QUANT_OPS_C_QUANTOPS_H
