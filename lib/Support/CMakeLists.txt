add_quant_ops_library(Support
  Blobs.cpp
  Errors.cpp
  Files.cpp
  Formats.cpp
  Limits.cpp
  Version.cpp)

set_source_files_properties(Version.cpp PROPERTIES
  COMPILE_DEFINITIONS QUANT_OPS_VERSION="${PROJECT_VERSION}")
