add_subdirectory(quant-compile)
add_subdirectory(quant-opt)
add_subdirectory(quant-run)
add_subdirectory(quant-translate)
