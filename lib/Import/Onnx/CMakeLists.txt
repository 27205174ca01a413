find_path(ONNX_INCLUDE_DIR onnx/onnx_pb.h REQUIRED)
find_library(ONNX_PROTO_LIBRARY onnx_proto REQUIRED)
find_library(ONNX_PROTOBUF_LIBRARY protobuf REQUIRED)

add_quant_ops_library(ImportOnnx
  Checks.cpp
  GraphImporter.cpp
  Import.cpp
  Model.cpp
  Node.cpp
  Ops/Activations.cpp
  Ops/Attention.cpp
  Ops/BlockQuantized.cpp
  Ops/Einsum.cpp
  Ops/Elementwise.cpp
  Ops/Fourier.cpp
  Ops/GroupQueryAttention.cpp
  Ops/Indexing.cpp
  Ops/Movement.cpp
  Ops/Normalization.cpp
  Ops/Pooling.cpp
  Ops/Products.cpp
  Ops/Quantization.cpp
  Ops/QuantizedOps.cpp
  Ops/Recurrent.cpp
  Ops/Reductions.cpp
  Ops/Resize.cpp
  Ops/Rotary.cpp
  Ops/Selection.cpp
  Ops/Shapes.cpp
  TensorReader.cpp
  LINK_LIBS QuantOps::ImportCommon QuantOps::Transforms
    ${ONNX_PROTO_LIBRARY} ${ONNX_PROTOBUF_LIBRARY})

target_include_directories(QuantOpsImportOnnx SYSTEM PRIVATE ${ONNX_INCLUDE_DIR})
set_source_files_properties(Model.cpp TensorReader.cpp PROPERTIES
  COMPILE_DEFINITIONS "ONNX_ML=1;ONNX_NAMESPACE=onnx")
