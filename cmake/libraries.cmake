# A driver loads into the program's process, and searches the program's run path for its own libraries. So that path
# is one folder, with copies of the libraries that the program links and nothing else.
if(NOT CMAKE_SCRIPT_MODE_FILE)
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
                               -DSUBDIR=${LAYER_SUBDIR} -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  endfunction()

  # The toolchain's loader, in a folder of its own: for LD_LIBRARY_PATH, and for a machine that has no loader.
  find_library(VULKAN_LOADER NAMES vulkan vulkan-1 HINTS ENV VULKAN_SDK PATH_SUFFIXES lib)
  set(LOADER_DIR ${PROJECT_BINARY_DIR}/lib/loader)
  if(VULKAN_LOADER AND LINUX AND NOT CMAKE_CROSSCOMPILING)
    file(MAKE_DIRECTORY ${LOADER_DIR})
    file(CREATE_LINK ${VULKAN_LOADER} ${LOADER_DIR}/libvulkan.so.1 SYMBOLIC)
  endif()
  return()
endif()

# From here on, the script that runs after linking.
cmake_minimum_required(VERSION 3.25)
execute_process(COMMAND ldd ${PROGRAM} OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[^\t\n]+ => [^\n]+ \\(0x" entries "${listing}")
file(MAKE_DIRECTORY ${FOLDER})
file(LOCK ${FOLDER}/../bundling.lock)
foreach(entry IN LISTS entries)
  string(REGEX MATCH "(.+) => (.+) \\(0x" ignored "${entry}")
  set(name ${CMAKE_MATCH_1})
  file(REAL_PATH ${CMAKE_MATCH_2} library)
  if(NOT name MATCHES "ld-linux|^lib(c|m|dl|rt|pthread)\\.so")
    # The copy keeps the full version in its name, by which the program tells whether the machine's is newer.
    cmake_path(GET library FILENAME versioned)
    file(COPY ${library} DESTINATION ${FOLDER})
    if(NOT versioned STREQUAL name)
      file(CREATE_LINK ${versioned} ${FOLDER}/${name} SYMBOLIC)
    endif()
  endif()
endforeach()
file(RPATH_SET FILE ${PROGRAM} NEW_RPATH "$ORIGIN/../${SUBDIR}")
