add_folder_library(cases STATIC base)
