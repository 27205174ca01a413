add_subdirectory(Pipelines)
