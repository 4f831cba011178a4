add_folder_library(frame STATIC base spec)
target_include_directories(frame PUBLIC ${PROJECT_SOURCE_DIR}/shaders)
