add_folder_library(judges STATIC cases fuzz render)
embed_json_files(judges suite_files.inc ${PROJECT_SOURCE_DIR}/suites/render/*/*.json)
