add_folder_library(gpu STATIC base spec volk)
target_include_directories(gpu SYSTEM PUBLIC ${VMA_INCLUDE_DIR})
target_compile_definitions(gpu PRIVATE SYSTEM_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
add_subdirectory(render)
