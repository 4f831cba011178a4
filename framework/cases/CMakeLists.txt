add_folder_library(cases STATIC base)
embed_json_files(cases defect_files.inc ${PROJECT_SOURCE_DIR}/suites/expectations/validation-layer-inputs/*.json)
