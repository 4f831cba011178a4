add_folder_library(null_driver MODULE spec)
set_target_properties(null_driver PROPERTIES LIBRARY_OUTPUT_DIRECTORY $<1:${LAYER_DIR}> OUTPUT_NAME vksubpass_null_driver)
file(GENERATE OUTPUT ${LAYER_DIR}/null_driver.json INPUT manifest.json.in)
add_dependencies(gpu null_driver)
