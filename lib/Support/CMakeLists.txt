add_quant_ops_library(Support Errors.cpp Files.cpp Limits.cpp Version.cpp)

set_source_files_properties(Version.cpp PROPERTIES
  COMPILE_DEFINITIONS QUANT_OPS_VERSION="${PROJECT_VERSION}")
