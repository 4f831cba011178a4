set(tables ${CMAKE_CURRENT_BINARY_DIR}/registry_tables.inc)
add_custom_command(
  OUTPUT ${tables}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_tables.py ${VULKAN_REGISTRY} ${tables}
  DEPENDS generate_tables.py ${VULKAN_REGISTRY})

add_folder_library(spec STATIC)
target_sources(spec PRIVATE ${tables})
target_include_directories(spec PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
