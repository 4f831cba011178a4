set(commands ${CMAKE_CURRENT_BINARY_DIR}/idle_commands.inc)
add_custom_command(
  OUTPUT ${commands}
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_commands.py ${VULKAN_REGISTRY} ${commands}
  DEPENDS generate_commands.py ${VULKAN_REGISTRY})

add_folder_library(null_driver MODULE spec)
target_sources(null_driver PRIVATE ${commands})
target_include_directories(null_driver PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(null_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${LAYER_DIR}> OUTPUT_NAME vksubpass_null_driver)
file(GENERATE OUTPUT ${LAYER_DIR}/null_driver.json INPUT manifest.json.in)
add_dependencies(gpu null_driver)
