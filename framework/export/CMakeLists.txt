set(tables ${CMAKE_CURRENT_BINARY_DIR}/reflection.inc)
file(GLOB_RECURSE callers CONFIGURE_DEPENDS ../gpu/*.cpp)
add_custom_command(
  OUTPUT ${tables}
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate_reflection.py ${tables} ${VULKAN_REGISTRY}
          ${PROJECT_SOURCE_DIR}/shaders/shared.h ${callers}
  DEPENDS generate_reflection.py ${VULKAN_REGISTRY} ${PROJECT_SOURCE_DIR}/shaders/shared.h ${callers})

add_folder_library(export STATIC judges)
target_sources(export PRIVATE ${tables})
embed_text(export ${CMAKE_CURRENT_SOURCE_DIR}/common.c.in)
embed_text(export ${CMAKE_CURRENT_SOURCE_DIR}/driver.c.in)
embed_text(export ${CMAKE_CURRENT_SOURCE_DIR}/layer.c.in)
