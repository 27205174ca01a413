add_subdirectory(quant-opt)
