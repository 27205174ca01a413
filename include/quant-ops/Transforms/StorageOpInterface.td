//===- StorageOpInterface.td - Ops that need no rescaling -----------------===//

#ifndef QUANT_OPS_TRANSFORMS_STORAGEOPINTERFACE_TD
#define QUANT_OPS_TRANSFORMS_STORAGEOPINTERFACE_TD

include "mlir/IR/Interfaces.td"

def QuantOps_StorageOpInterface : OpInterface<"StorageOpInterface"> {
  let cppNamespace = "::mlir::quant_ops";
  let description = [{
    An op with one tensor result, each element of which is an element of one of
    its inputs. Such an op gives the same result on codes as on the real values
    that they stand for, so the passes can run it on storage.

    The defaults suit an op that moves the elements of its float operands.
  }];
  let methods = [
    InterfaceMethod<[{
        Returns the values that the result's elements come from: tensors, and
        scalar constants. Returns none if this op computes new values after all.
      }],
      "::llvm::SmallVector<::mlir::quant_ops::StorageInput>",
      "getStorageInputs", (ins), [{}], [{
        return ::mlir::quant_ops::detail::getFloatOperands($_op);
      }]>,
    InterfaceMethod<[{
        Whether the op picks elements by comparing them, which works on codes
        only if the scale is positive.
      }],
      "bool", "comparesElements", (ins), [{}], [{ return false; }]>,
    InterfaceMethod<[{
        Builds the op on storage and returns its result. `storage` maps each
        input to its codes, which are of the signless type `elementType`.
      }],
      "::mlir::Value", "buildOnStorage",
      (ins "::mlir::OpBuilder &":$builder, "::mlir::IRMapping &":$storage,
           "::mlir::Type":$elementType, "bool":$isUnsigned), [{}], [{
        return ::mlir::quant_ops::detail::cloneOnStorage(builder, $_op, storage,
                                                         elementType);
      }]>
  ];
}

#endif // QUANT_OPS_TRANSFORMS_STORAGEOPINTERFACE_TD
