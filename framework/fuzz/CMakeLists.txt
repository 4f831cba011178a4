add_folder_library(fuzz STATIC scenario cases)
