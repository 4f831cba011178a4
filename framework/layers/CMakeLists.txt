add_subdirectory(plumbing)
add_subdirectory(null_driver)
