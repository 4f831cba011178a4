add_folder_library(runner STATIC gpu report)

if(EXISTS ${PROJECT_SOURCE_DIR}/framework/gpu/session.cpp)
  add_executable(vksubpass main.cpp)
  target_link_libraries(vksubpass PRIVATE suites)
endif()
