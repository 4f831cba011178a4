add_executable(vksubpass_floor floor.cpp)
target_link_libraries(vksubpass_floor PRIVATE render)
embed_shader(vksubpass_floor ${CMAKE_CURRENT_SOURCE_DIR}/floor.vert)
embed_shader(vksubpass_floor ${CMAKE_CURRENT_SOURCE_DIR}/floor.frag)
