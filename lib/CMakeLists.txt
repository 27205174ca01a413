add_subdirectory(Support)
add_subdirectory(CPU)
add_subdirectory(Pipelines)
add_subdirectory(Execution)
