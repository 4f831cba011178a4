add_folder_library(scenario STATIC spec)
target_include_directories(scenario PUBLIC ${PROJECT_SOURCE_DIR}/shaders)
target_link_libraries(scenario PUBLIC fmt::fmt nlohmann_json::nlohmann_json)
