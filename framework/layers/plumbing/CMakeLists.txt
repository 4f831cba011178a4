# The part that needs no device, which the unit tests link too.
add_library(layer_decode STATIC decode.cpp refusal.cpp)
target_link_libraries(layer_decode PUBLIC spec)

add_library(layer_plumbing OBJECT layer.cpp)
target_link_libraries(layer_plumbing PUBLIC layer_decode volk)

# add_vulkan_layer(NAME DESCRIPTION text SOURCES file... [DIRECTORY folder])
# Builds VK_LAYER_VKSUBPASS_<NAME> as the target <NAME>_layer, with its manifest beside it. Without DIRECTORY the two
# go where the binary looks for them, and are installed.
function(add_vulkan_layer name)
  cmake_parse_arguments(arg "" "DESCRIPTION;DIRECTORY" SOURCES ${ARGN})
  set(target ${name}_layer)
  add_library(${target} MODULE ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE layer_plumbing)
  if(NOT arg_DIRECTORY)
    set(arg_DIRECTORY ${LAYER_DIR})
  endif()
  # It stays loaded, since its tables of instances and devices are never freed.
  target_link_options(${target} PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-z,nodelete>)
  # A program may already have loaded an older C++ library, or another. So the layer has its own, and exports none of it.
  if(LINUX)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections
                        LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  endif()
  # The generator expression keeps multi-configuration generators from adding a folder.
  set_target_properties(${target} PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${arg_DIRECTORY}>
                                             OUTPUT_NAME VkLayer_vksubpass_${name})
  file(READ ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/manifest.json.in manifest)
  string(CONFIGURE "${manifest}" manifest @ONLY)
  file(GENERATE OUTPUT ${arg_DIRECTORY}/${target}.json CONTENT "${manifest}")
endfunction()
