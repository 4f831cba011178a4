add_folder_library(gpu STATIC scenario volk)
target_include_directories(gpu SYSTEM PUBLIC ${VMA_INCLUDE_DIR})
