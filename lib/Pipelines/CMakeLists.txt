add_quant_ops_library(Pipelines
  CPUPipeline.cpp
  Registration.cpp
  LINK_LIBS QuantOps::CPU QuantOps::Dialect)
