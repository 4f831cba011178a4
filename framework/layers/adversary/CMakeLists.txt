add_custom_command(
  OUTPUT format_rows.inc
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/plan/formats.py ${VULKAN_REGISTRY} format_rows.inc
  DEPENDS plan/formats.py ${VULKAN_REGISTRY})

# The part that needs no device, which the unit tests link too.
file(GLOB plan_sources CONFIGURE_DEPENDS plan/*.cpp)
add_library(adversary_plan STATIC ${plan_sources} format_rows.inc)
target_link_libraries(adversary_plan PUBLIC spec)
target_include_directories(adversary_plan SYSTEM PUBLIC ${SPIRV_INCLUDE_DIR})
target_include_directories(adversary_plan PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB sources CONFIGURE_DEPENDS *.cpp record/*.cpp run/*.cpp)
add_vulkan_layer(adversary DESCRIPTION "Runs work in the least synchronised legal order" SOURCES ${sources})
target_link_libraries(adversary_layer PRIVATE adversary_plan nlohmann_json::nlohmann_json)
