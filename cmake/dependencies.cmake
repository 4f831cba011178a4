find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_package(VulkanHeaders 1.4.309 CONFIG REQUIRED)
find_path(VMA_INCLUDE_DIR vk_mem_alloc.h PATH_SUFFIXES vma REQUIRED)
find_package(GTest CONFIG REQUIRED)
find_package(nlohmann_json 3.11 CONFIG REQUIRED)
find_package(CLI11 2.4 CONFIG REQUIRED)
find_package(fmt 10 CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(reproc CONFIG REQUIRED)
find_package(Threads REQUIRED)
# Debian's RE2 comes without a CMake package.
find_path(RE2_INCLUDE_DIR re2/re2.h REQUIRED)
find_library(RE2_LIBRARY re2 REQUIRED)
find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)
find_file(VULKAN_REGISTRY vk.xml HINTS ${VulkanHeaders_DIR}/../.. PATH_SUFFIXES vulkan/registry share/vulkan/registry
          REQUIRED)

# volk is built from its two source files. CMake's package "Volk" is GNU Radio's, so it is not asked for.
find_path(VOLK_SOURCE_DIR volk.c HINTS ${PROJECT_SOURCE_DIR}/.deps/volk PATH_SUFFIXES volk)
if(NOT VOLK_SOURCE_DIR)
  include(FetchContent)
  FetchContent_Declare(volk GIT_REPOSITORY https://github.com/zeux/volk GIT_TAG vulkan-sdk-1.4.341.0
                       SOURCE_SUBDIR none)
  FetchContent_MakeAvailable(volk)
  set(VOLK_SOURCE_DIR ${volk_SOURCE_DIR})
endif()
# Copied, because putting the system's include folder on the path breaks a toolchain with a sysroot of its own.
file(COPY ${VOLK_SOURCE_DIR}/volk.c ${VOLK_SOURCE_DIR}/volk.h DESTINATION ${PROJECT_BINARY_DIR}/volk)
add_library(volk STATIC ${PROJECT_BINARY_DIR}/volk/volk.c)
target_include_directories(volk SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/volk)
target_link_libraries(volk PUBLIC Vulkan::Headers ${CMAKE_DL_LIBS})
find_path(SPIRV_INCLUDE_DIR spirv/unified1/spirv.h REQUIRED)
