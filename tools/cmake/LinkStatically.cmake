# Makes quant-ops' libraries link the components of MLIR and LLVM, in place of the
# two shared libraries. The build and the installed package both use this.
function(quant_ops_link_statically headers_target)
  set_target_properties(${headers_target} PROPERTIES QUANT_OPS_LINK_STATIC ON)
  if(NOT LLVM_LINK_LLVM_DYLIB OR QUANT_OPS_IN_TREE)
    return()
  endif()
  # In a package with both kinds, such as Debian's, MLIR's archives name the shared
  # LLVM. Beside LLVM's archives, that would register each option twice.
  llvm_map_components_to_libnames(components asmparser bitwriter frontendopenmp irreader
    linker passes remarks supportlsp ${LLVM_TARGETS_TO_BUILD})
  foreach(library IN LISTS MLIR_EXPORTED_TARGETS)
    get_target_property(links ${library} INTERFACE_LINK_LIBRARIES)
    if(links)
      list(REMOVE_ITEM links LLVM $<LINK_ONLY:LLVM>)
      set_property(TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES ${links} ${components})
    endif()
  endforeach()
endfunction()
