add_folder_library(report STATIC)
