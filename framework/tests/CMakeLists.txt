file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.cpp)
add_executable(unit_tests ${unit_tests})
target_link_libraries(unit_tests PRIVATE suites adversary_plan fault_rewrite GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_definitions(unit_tests PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" VULKAN_REGISTRY="${VULKAN_REGISTRY}")
file(GLOB test_shaders CONFIGURE_DEPENDS fixtures/shaders/*)
foreach(shader IN LISTS test_shaders)
  embed_shader(unit_tests ${shader})
endforeach()
add_test(NAME unit_tests COMMAND unit_tests)

add_subdirectory(fixtures)

# End-to-end tests, which find the binary in $VKSUBPASS.
file(GLOB script_tests CONFIGURE_DEPENDS end_to_end/*_test.py)
foreach(script IN LISTS script_tests)
  cmake_path(GET script STEM name)
  add_test(NAME ${name} COMMAND Python3::Interpreter -B -m unittest ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/end_to_end)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT VKSUBPASS=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/vksubpass)
endforeach()

find_file(LAVAPIPE_MANIFEST NAMES lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json lvp_icd.json PATH_SUFFIXES share/vulkan/icd.d)
find_path(VALIDATION_LAYER_DIR VkLayer_khronos_validation.json HINTS ENV VULKAN_SDK
          PATH_SUFFIXES share/vulkan/explicit_layer.d)
set(environment VK_LOADER_LAYERS_DISABLE=~implicit~ CPACK=${CMAKE_CPACK_COMMAND} LD_LIBRARY_PATH=${LOADER_DIR})
# For the exported programs.
find_library(VULKAN_LIBRARY vulkan)
get_target_property(vulkan_include Vulkan::Headers INTERFACE_INCLUDE_DIRECTORIES)
list(APPEND environment C_COMPILER=${CMAKE_C_COMPILER} VULKAN_INCLUDE=${vulkan_include} VULKAN_LIBRARY=${VULKAN_LIBRARY})
# The tests crash and hang their driver, so where lavapipe is to be found it is the only one that they see.
if(LAVAPIPE_MANIFEST)
  list(APPEND environment VK_DRIVER_FILES=${LAVAPIPE_MANIFEST})
endif()
if(VALIDATION_LAYER_DIR)
  list(APPEND environment VK_LAYER_PATH=${VALIDATION_LAYER_DIR})
  file(READ ${VALIDATION_LAYER_DIR}/VkLayer_khronos_validation.json manifest)
  string(JSON layer_version GET "${manifest}" layer api_version)
endif()

# The suite itself, for each target, with the known defects of the release under test.
set(expectations ${PROJECT_SOURCE_DIR}/suites/expectations)
set(lavapipe --driver-defects "llvmpipe Mesa 26.2.3 " ${expectations}/lavapipe-26.2.3)
add_test(NAME driver_cases COMMAND vksubpass --target driver --validation on ${lavapipe}.txt ${lavapipe}-bare.txt
                                   --output ${PROJECT_BINARY_DIR}/results/driver)
file(GLOB layer_defects CONFIGURE_DEPENDS ${expectations}/validation-layer-${layer_version}.txt)
list(TRANSFORM layer_defects PREPEND --baseline=)
add_test(NAME layer_cases COMMAND vksubpass --target layer ${layer_defects} --output ${PROJECT_BINARY_DIR}/results/layer)
if(NOT layer_defects)
  # Every release has defects. With no record of this one's, the run need only reach its end.
  set_tests_properties(layer_cases PROPERTIES PASS_REGULAR_EXPRESSION " passed, " FAIL_REGULAR_EXPRESSION "ended early")
endif()

set_tests_properties(driver_cases layer_cases PROPERTIES FIXTURES_SETUP whole_run)
set_tests_properties(warnings_test PROPERTIES FIXTURES_REQUIRED whole_run)

# What `scripts/test quick` runs.
add_test(NAME quick_cases COMMAND vksubpass --quick --adversary --validation on)
set_tests_properties(unit_tests quick_cases includes_test interface_test protocols_test expectations_test reports_test
                     PROPERTIES LABELS quick)

get_directory_property(tests TESTS)
set_property(TEST ${tests} APPEND PROPERTY ENVIRONMENT ${environment})
