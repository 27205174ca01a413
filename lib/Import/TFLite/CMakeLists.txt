find_path(FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_program(FLATC_EXECUTABLE flatc REQUIRED)

add_custom_command(OUTPUT Schema_generated.h
  COMMAND ${FLATC_EXECUTABLE} --cpp --scoped-enums --no-warnings
    ${CMAKE_CURRENT_SOURCE_DIR}/Schema.fbs
  DEPENDS Schema.fbs)

add_quant_ops_library(ImportTFLite
  FixedPoint.cpp
  Import.cpp
  Model.cpp
  Node.cpp
  Ops/Activations.cpp
  Ops/Arithmetic.cpp
  Ops/Images.cpp
  Ops/Movement.cpp
  Ops/Products.cpp
  Ops/Softmax.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/Schema_generated.h
  LINK_LIBS QuantOps::ImportCommon)

target_include_directories(QuantOpsImportTFLite SYSTEM PRIVATE ${FLATBUFFERS_INCLUDE_DIR})
