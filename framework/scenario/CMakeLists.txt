add_folder_library(scenario STATIC spec)
