cmake_minimum_required(VERSION 3.25)
project(vksubpass VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# The time goes to the driver and the layer; higher levels only lengthen the build.
if(NOT MSVC)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1")
endif()

option(BUILD_TESTING "Build the tests of the framework" ON)
enable_testing()
include(cmake/dependencies.cmake)

# What every target of the project shares. Vulkan structs are meant to be initialised in part.
add_library(common INTERFACE)
target_include_directories(common INTERFACE framework)
target_compile_definitions(common INTERFACE VK_NO_PROTOTYPES)
target_link_libraries(common INTERFACE Vulkan::Headers)
if(NOT MSVC)
  target_compile_options(common INTERFACE -Wall -Wextra -Wno-missing-field-initializers)
endif()

# The project's layers and null driver, each a library and a manifest. The binary finds them relative to itself.
set(LAYER_SUBDIR lib/vksubpass)
set(LAYER_DIR ${PROJECT_BINARY_DIR}/${LAYER_SUBDIR})

# A library of all the sources in the calling folder, so that a new file needs no entry here.
function(add_folder_library name type)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(${name} ${type} ${sources})
  target_link_libraries(${name} PUBLIC common ${ARGN})
endfunction()

# Gives a target NAME.inc, the SPIR-V words of a shader.
function(embed_shader target source)
  cmake_path(GET source FILENAME name)
  add_custom_command(OUTPUT ${name}.inc COMMAND ${GLSLANG} -V -x --quiet -o ${name}.inc ${source} DEPENDS ${source})
  target_sources(${target} PRIVATE ${name}.inc)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

include(cmake/embed.cmake)
include(cmake/libraries.cmake)

add_subdirectory(framework/base)
add_subdirectory(framework/spec)
add_subdirectory(framework/frame)
add_subdirectory(framework/scenario)
add_subdirectory(framework/fuzz)
add_subdirectory(framework/gpu)
add_subdirectory(framework/cases)
add_subdirectory(framework/report)
add_subdirectory(framework/runner)
add_subdirectory(framework/judges)
add_subdirectory(suites)
add_subdirectory(framework/layers)
if(BUILD_TESTING)
  add_subdirectory(framework/tests)
  add_subdirectory(framework/tools)
endif()
include(cmake/install.cmake)
