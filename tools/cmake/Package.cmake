# What cmake --install and cpack put into the package.

include(CMakePackageConfigHelpers)

# Appends TARGET, and the libraries of ours that it links, to `libraries`.
function(quant_ops_collect_libraries target)
  get_target_property(links ${target} INTERFACE_LINK_LIBRARIES)
  list(FILTER links INCLUDE REGEX "^QuantOps::")
  foreach(link IN LISTS links)
    quant_ops_collect_libraries(${link})
  endforeach()
  string(REPLACE "::" "" name ${target})
  list(APPEND libraries ${name})
  list(REMOVE_DUPLICATES libraries)
  set(libraries ${libraries} PARENT_SCOPE)
endfunction()

# The JIT and the importer have no public headers, and ship only in the tools.
set(libraries)
quant_ops_collect_libraries(QuantOps::CAPI)
foreach(library Pipelines Support Utils)
  quant_ops_collect_libraries(QuantOps::${library})
endforeach()
install(TARGETS ${libraries} EXPORT QuantOpsTargets)

get_property(tools GLOBAL PROPERTY QUANT_OPS_INSTALLED_TOOLS)
if(tools)
  set_target_properties(${tools} PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})
  install(TARGETS ${tools} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()

install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE
  FILES_MATCHING PATTERN "*.h" PATTERN "*.td" PATTERN "*.h.inc"
  PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)

set(destination ${CMAKE_INSTALL_LIBDIR}/cmake/QuantOps)
install(EXPORT QuantOpsTargets NAMESPACE QuantOps:: DESTINATION ${destination})
configure_package_config_file(tools/cmake/QuantOpsConfig.cmake.in
  package/QuantOpsConfig.cmake INSTALL_DESTINATION ${destination}
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/QuantOpsConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${destination})
install(FILES tools/cmake/LinkStatically.cmake DESTINATION ${destination})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_NAME quant-ops)
  set(CPACK_PACKAGE_DESCRIPTION_SUMMARY ${PROJECT_DESCRIPTION})
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
