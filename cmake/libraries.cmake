# A driver loads into the program's process, and searches the program's run path for its own libraries. So that path
# is one folder, with copies of the libraries that the program links and nothing else.
option(VKSUBPASS_BUNDLE_LIBRARIES "Copy the shared libraries that the program needs, other than the C library" ON)

function(bundle_libraries target)
  if(NOT VKSUBPASS_BUNDLE_LIBRARIES OR CMAKE_CROSSCOMPILING OR NOT LINUX)
    return()
  endif()
  # An RPATH, unlike a RUNPATH, also serves the libraries' own dependencies.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
  set_target_properties(${target} PROPERTIES BUILD_RPATH /room/for/the/path/that/is/set/after/linking)
  add_custom_command(TARGET ${target} POST_BUILD VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DPROGRAM=$<TARGET_FILE:${target}> -DFOLDER=${LAYER_DIR}
                             -DSUBDIR=${LAYER_SUBDIR} -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/copy_libraries.cmake)
endfunction()

# The toolchain's loader, in a folder of its own: for LD_LIBRARY_PATH, and for a machine that has no loader.
find_library(VULKAN_LOADER NAMES vulkan vulkan-1 HINTS ENV VULKAN_SDK PATH_SUFFIXES lib)
set(LOADER_DIR ${PROJECT_BINARY_DIR}/lib/loader)
if(VULKAN_LOADER AND LINUX AND NOT CMAKE_CROSSCOMPILING)
  file(MAKE_DIRECTORY ${LOADER_DIR})
  file(CREATE_LINK ${VULKAN_LOADER} ${LOADER_DIR}/libvulkan.so.1 SYMBOLIC)
endif()
