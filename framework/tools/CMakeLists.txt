add_executable(vksubpass_floor floor.cpp)
target_link_libraries(vksubpass_floor PRIVATE render)
embed_shader(vksubpass_floor ${CMAKE_CURRENT_SOURCE_DIR}/floor.vert)
embed_shader(vksubpass_floor ${CMAKE_CURRENT_SOURCE_DIR}/floor.frag)

add_executable(vksubpass_altered altered.cpp)
target_link_libraries(vksubpass_altered PRIVATE suites fault_rewrite)

add_executable(vksubpass_matrix matrix.cpp)
target_link_libraries(vksubpass_matrix PRIVATE suites)

add_executable(vksubpass_ambiguities ambiguities.cpp)
target_link_libraries(vksubpass_ambiguities PRIVATE spec)
