set(shaders ${PROJECT_SOURCE_DIR}/shaders)
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded_shaders.inc)
file(GLOB_RECURSE shader_sources CONFIGURE_DEPENDS ${shaders}/*)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND Python3::Interpreter -B ${shaders}/embed.py ${GLSLANG} ${embedded}
  DEPENDS ${shader_sources})

add_folder_library(render STATIC gpu frame)
target_sources(render PRIVATE ${embedded})
target_include_directories(render PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(render SYSTEM PRIVATE ${SPIRV_INCLUDE_DIR})
embed_shader(render ${PROJECT_SOURCE_DIR}/shaders/empty.vert)
