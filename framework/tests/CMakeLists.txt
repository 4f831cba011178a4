file(GLOB unit_tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(unit_tests ${unit_tests})
target_link_libraries(unit_tests PRIVATE suites adversary_plan fault_rewrite GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_definitions(unit_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" VULKAN_REGISTRY="${VULKAN_REGISTRY}")
add_test(NAME unit_tests COMMAND unit_tests)

add_subdirectory(fixtures)

# End-to-end tests, which find the binary in $VKSUBPASS.
file(GLOB script_tests CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS script_tests)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT VKSUBPASS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/vksubpass)
endforeach()
