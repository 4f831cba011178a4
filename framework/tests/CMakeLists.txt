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

# The tests crash and hang their driver, so where lavapipe is to be found it is the only one that they see.
find_file(LAVAPIPE_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATH_SUFFIXES share/vulkan/icd.d)
find_path(VALIDATION_LAYER_DIR VkLayer_khronos_validation.json HINTS ENV VULKAN_SDK
          PATH_SUFFIXES share/vulkan/explicit_layer.d)
get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT VK_LOADER_LAYERS_DISABLE=~implicit~ CMAKE=${CMAKE_COMMAND})
if(LAVAPIPE_MANIFEST)
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT VK_DRIVER_FILES=${LAVAPIPE_MANIFEST})
endif()
if(VALIDATION_LAYER_DIR)
  set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT VK_LAYER_PATH=${VALIDATION_LAYER_DIR})
endif()
