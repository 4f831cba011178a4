add_subdirectory(plumbing)
