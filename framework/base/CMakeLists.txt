add_folder_library(base STATIC fmt::fmt nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(base PRIVATE LAYER_SUBDIR="${LAYER_SUBDIR}")
