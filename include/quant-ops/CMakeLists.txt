add_subdirectory(Dialect)
add_subdirectory(Conversion)
add_subdirectory(Pipelines)
add_subdirectory(Transforms)
