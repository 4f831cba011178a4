add_folder_library(judges STATIC runner render)
