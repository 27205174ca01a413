find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind REQUIRED CONFIG)

add_quant_ops_library(Bindings
  Model.cpp
  Optimize.cpp
  LINK_LIBS QuantOps::Driver
  MLIR_LIBS MLIRRegisterAllPasses)

nanobind_add_module(QuantOpsPython Native.cpp NB_DOMAIN quant_ops NB_SUPPRESS_WARNINGS)
target_include_directories(QuantOpsPython PRIVATE ${PROJECT_SOURCE_DIR}/lib)
# nanobind needs both, whatever LLVM was built with.
set_source_files_properties(Native.cpp PROPERTIES COMPILE_OPTIONS "-fexceptions;-frtti")
target_compile_options(QuantOpsPython PRIVATE -Wall -Wextra -Wno-unused-parameter
  $<$<BOOL:${QUANT_OPS_ENABLE_WERROR}>:-Werror>
  $<$<BOOL:${QUANT_OPS_ENABLE_ASSERTIONS}>:-UNDEBUG>)
target_link_libraries(QuantOpsPython PRIVATE QuantOps::Bindings)
# Other modules in the process bring their own MLIR. Linked statically, with no
# symbol in or out, ours cannot be confused with theirs.
if(QUANT_OPS_LINK_STATIC)
  target_link_options(QuantOpsPython PRIVATE LINKER:--exclude-libs,ALL)
endif()

# With the build's folder `python` in PYTHONPATH, the package works uninstalled.
set(package ${PROJECT_BINARY_DIR}/python/quant_ops)
set_target_properties(QuantOpsPython PROPERTIES OUTPUT_NAME _native
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
foreach(file __init__.py _native.pyi py.typed)
  configure_file(quant_ops/${file} ${package}/${file} COPYONLY)
endforeach()
set_property(GLOBAL APPEND PROPERTY QUANT_OPS_TEST_DEPENDS QuantOpsPython)

if(SKBUILD)
  install(TARGETS QuantOpsPython LIBRARY DESTINATION quant_ops)
endif()
