add_folder_library(gpu STATIC scenario volk)
target_include_directories(gpu SYSTEM PUBLIC ${VMA_INCLUDE_DIR})
target_compile_definitions(gpu PRIVATE LAYER_SUBDIR="${LAYER_SUBDIR}" SYSTEM_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")

set(empty_shader ${PROJECT_SOURCE_DIR}/shaders/empty.vert)
add_custom_command(OUTPUT empty.vert.inc COMMAND ${GLSLANG} -V -x --quiet -o empty.vert.inc ${empty_shader}
                   DEPENDS ${empty_shader})
target_sources(gpu PRIVATE empty.vert.inc)
target_include_directories(gpu PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
add_subdirectory(render)
