# A compiler that takes quant-ops from a package, or from QUANT_OPS_URL.
cmake_minimum_required(VERSION 3.25)
project(Downstream LANGUAGES C CXX)

if(QUANT_OPS_URL)
  include(FetchContent)
  FetchContent_Declare(QuantOps GIT_REPOSITORY ${QUANT_OPS_URL} GIT_TAG main)
  FetchContent_MakeAvailable(QuantOps)
else()
  find_package(QuantOps 0.1 REQUIRED)
endif()

add_executable(compiler compiler.cpp)
target_link_libraries(compiler PRIVATE QuantOps::Passes)

add_executable(c-api c-api.c)
target_link_libraries(c-api PRIVATE QuantOps::CAPI)

add_library(Plugin MODULE Plugin.cpp)
target_link_libraries(Plugin PRIVATE QuantOps::Headers)
