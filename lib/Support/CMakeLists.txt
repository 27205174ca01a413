add_quant_ops_library(Support Files.cpp Limits.cpp)
