quant_ops_tablegen(QuantOpsInterfaces.td
  QuantOpsAttrInterfaces.h.inc -gen-attr-interface-decls
  QuantOpsAttrInterfaces.cpp.inc -gen-attr-interface-defs
  QuantOpsOpInterfaces.h.inc -gen-op-interface-decls
  QuantOpsOpInterfaces.cpp.inc -gen-op-interface-defs)
quant_ops_tablegen(QuantOpsAttrs.td
  QuantOpsAttrs.h.inc "-gen-attrdef-decls -attrdefs-dialect=quant_ops"
  QuantOpsAttrs.cpp.inc "-gen-attrdef-defs -attrdefs-dialect=quant_ops"
  QuantOpsEnums.h.inc -gen-enum-decls
  QuantOpsEnums.cpp.inc -gen-enum-defs)
quant_ops_tablegen(QuantOps.td
  QuantOpsDialect.h.inc "-gen-dialect-decls -dialect=quant_ops"
  QuantOpsDialect.cpp.inc "-gen-dialect-defs -dialect=quant_ops"
  QuantOpsTypes.h.inc "-gen-typedef-decls -typedefs-dialect=quant_ops"
  QuantOpsTypes.cpp.inc "-gen-typedef-defs -typedefs-dialect=quant_ops"
  QuantOps.h.inc -gen-op-decls
  QuantOps.cpp.inc -gen-op-defs)
