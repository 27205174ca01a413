cmake_minimum_required(VERSION 3.25)
project(Host LANGUAGES C CXX)

set(QUANT_OPS_LINK_STATIC ON)
find_package(QuantOps 0.1 REQUIRED)

add_executable(host-opt host-opt.cpp)
target_link_libraries(host-opt PRIVATE QuantOps::Pipelines MLIROptLib)
