add_folder_library(gpu STATIC scenario volk)
target_include_directories(gpu SYSTEM PUBLIC ${VMA_INCLUDE_DIR})
target_compile_definitions(gpu PRIVATE LAYER_SUBDIR="${LAYER_SUBDIR}" SYSTEM_PROCESSOR="${CMAKE_SYSTEM_PROCESSOR}")
