add_subdirectory(quant-opt)
add_subdirectory(quant-run)
