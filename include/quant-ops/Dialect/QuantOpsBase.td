//===- QuantOpsBase.td - The quant_ops dialect ----------------------------===//

#ifndef QUANT_OPS_DIALECT_QUANTOPSBASE_TD
#define QUANT_OPS_DIALECT_QUANTOPSBASE_TD

include "mlir/IR/DialectBase.td"

def QuantOps_Dialect : Dialect {
  let name = "quant_ops";
  let cppNamespace = "::mlir::quant_ops";
  let summary = "Quantized tensors, and the products of them";
  let description = [{
    A quantized tensor is three values that travel together: storage, scale and
    zero point. Its type holds only what is static, so the parameters can be
    computed at run time and can cross calls, branches and loops.

    In the formulas, `s` is a scale, `z` a zero point, and `rne` rounds to the
    nearest integer with ties to even. Each float step is rounded to f32 on its
    own; f16, bf16 and e8m0 operands are widened to f32 first.

    No op has memory effects. Wherever two sizes must agree, either may be
    dynamic. A constraint that only run-time values can break is checked by
    `--generate-runtime-verification`; without that pass, breaking it is
    undefined. An op is speculatable when its constraints hold statically.
  }];

  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::arith::ArithDialect",
    "::mlir::tensor::TensorDialect"
  ];
  let hasConstantMaterializer = 1;
  let useDefaultAttributePrinterParser = 1;
  let useDefaultTypePrinterParser = 1;

  let extraClassDeclaration = [{
    /// Offers `handler` the ops whose granularity is a `GranularityAttr`, in
    /// this context. Reports an error if that granularity has one already.
    /// Call this before passes run, typically from a dialect extension.
    template <typename GranularityAttr>
    ::llvm::LogicalResult
    registerHandler(std::shared_ptr<GranularityHandler> handler) {
      return registerHandler(::mlir::TypeID::get<GranularityAttr>(),
                             GranularityAttr::name, std::move(handler));
    }

    /// Returns the handler for granularities of this kind, or null.
    const GranularityHandler *getHandler(::mlir::Attribute granularity) const;

  private:
    ::llvm::LogicalResult
    registerHandler(::mlir::TypeID kind, ::llvm::StringRef name,
                    std::shared_ptr<GranularityHandler> handler);
    void registerAttributes();
    void registerTypes();

    ::llvm::DenseMap<::mlir::TypeID, std::shared_ptr<GranularityHandler>>
        handlers;

  public:
  }];
}

#endif // QUANT_OPS_DIALECT_QUANTOPSBASE_TD
