file(GLOB families CONFIGURE_DEPENDS operations/*.cpp)
add_folder_library(scenario STATIC frame)
target_sources(scenario PRIVATE ${families})
