add_folder_library(scenario STATIC base spec)
target_include_directories(scenario PUBLIC ${PROJECT_SOURCE_DIR}/shaders)
