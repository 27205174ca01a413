// Uses each function of the C API, from C.

#include "mlir-c/BuiltinAttributes.h"
#include "mlir-c/BuiltinTypes.h"
#include "mlir-c/Pass.h"
#include "quant-ops-c/QuantOps.h"

#include <stdio.h>

static void print(MlirStringRef text, void *unused) {
  fwrite(text.data, 1, text.length, stderr);
}

static void printTypes(MlirContext context) {
  MlirLocation loc = mlirLocationUnknownGet(context);
  MlirType i8 = mlirIntegerTypeGet(context, 8), f16 = mlirF16TypeGet(context);
  MlirType i32 = mlirIntegerTypeGet(context, 32), none = {NULL};
  int64_t shape[] = {4, 64}, blocks[] = {mlirShapedTypeGetDynamicSize(), 32};
  MlirAttribute grains[] = {mlirQuantOpsPerTensorAttrGet(context),
                            mlirQuantOpsPerChannelAttrGet(context, 1),
                            mlirQuantOpsPerBlockAttrGetChecked(loc, 2, blocks),
                            mlirQuantOpsPerChannelAttrGet(context, 2),
                            {NULL}};
  for (int i = 0; i < 5; ++i) {
    MlirType type = mlirQuantOpsTensorTypeGetChecked(
        loc, 2, shape, i8, grains[i], i ? none : i32, f16);
    if (mlirTypeIsNull(type))
      continue;
    mlirTypePrint(type, print, NULL);
    int consistent =
        mlirTypeIsAQuantOpsTensor(type) && !mlirTypeIsAQuantOpsTensor(i8) &&
        mlirTypeIDEqual(mlirTypeGetTypeID(type),
                        mlirQuantOpsTensorTypeGetTypeID()) &&
        mlirTypeEqual(mlirQuantOpsTensorTypeGetStorageType(type), i8) &&
        mlirTypeEqual(mlirQuantOpsTensorTypeGetScaleType(type), f16) &&
        mlirTypeEqual(mlirQuantOpsTensorTypeGetZeroPointType(type),
                      i ? none : i32) &&
        mlirAttributeEqual(mlirQuantOpsTensorTypeGetGranularity(type),
                           grains[i]);
    fprintf(stderr, " rank %d, %d columns, %s\n",
            (int)mlirQuantOpsTensorTypeGetRank(type),
            (int)mlirQuantOpsTensorTypeGetDimSize(type, 1),
            consistent ? "consistent" : "wrong");
  }
}

static void printOffsetAndTable(MlirContext context) {
  MlirLocation loc = mlirLocationUnknownGet(context);
  MlirType ui1 = mlirIntegerTypeUnsignedGet(context, 1);
  MlirType f16 = mlirF16TypeGet(context), f32 = mlirF32TypeGet(context);
  MlirAttribute grain = mlirQuantOpsPerTensorAttrGet(context), none = {NULL};
  int64_t shape[] = {2};
  float entries[] = {-1, 2};
  MlirAttribute table = mlirDenseElementsAttrFloatGet(
      mlirRankedTensorTypeGet(1, shape, f32, none), 2, entries);
  MlirType offset = mlirQuantOpsTensorTypeGetWithOffsetChecked(
      loc, 1, shape, ui1, grain, f16, f32);
  MlirType coded = mlirQuantOpsTensorTypeGetWithTableChecked(
      loc, 1, shape, ui1, grain, table, f32);
  mlirTypePrint(offset, print, NULL);
  mlirTypePrint(coded, print, NULL);
  int consistent =
      mlirTypeEqual(mlirQuantOpsTensorTypeGetOffsetType(offset), f16) &&
      mlirTypeIsNull(mlirQuantOpsTensorTypeGetZeroPointType(offset)) &&
      mlirAttributeIsNull(mlirQuantOpsTensorTypeGetTable(offset)) &&
      mlirTypeIsNull(mlirQuantOpsTensorTypeGetOffsetType(coded)) &&
      mlirAttributeEqual(mlirQuantOpsTensorTypeGetTable(coded), table);
  fprintf(stderr, " %s\n", consistent ? "consistent" : "wrong");
  mlirQuantOpsTensorTypeGetWithTableChecked(loc, 1, shape, ui1, grain, grain,
                                            f32);
}

int main(void) {
  MlirContext context = mlirContextCreate();
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__quant_ops__(), context);
  printTypes(context);
  printOffsetAndTable(context);

  mlirQuantOpsRegisterPasses();
  MlirPassManager pm = mlirPassManagerCreate(context);
  MlirOpPassManager root = mlirPassManagerGetAsOpPassManager(pm);
  MlirStringRef text = mlirStringRefCreateFromCString(
      "builtin.module(quant-ops-to-linalg-pipeline)");
  if (mlirLogicalResultIsFailure(mlirParsePassPipeline(root, text, print, NULL)))
    return 1;
  mlirPrintPassPipeline(root, print, NULL);
  mlirPassManagerDestroy(pm);
  mlirContextDestroy(context);
  return 0;
}
