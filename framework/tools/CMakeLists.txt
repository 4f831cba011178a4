add_executable(vksubpass_altered altered.cpp)
target_link_libraries(vksubpass_altered PRIVATE suites fault_rewrite nlohmann_json::nlohmann_json)

add_executable(vksubpass_matrix matrix.cpp)
target_link_libraries(vksubpass_matrix PRIVATE suites)

add_executable(vksubpass_ambiguities ambiguities.cpp)
target_link_libraries(vksubpass_ambiguities PRIVATE spec)

add_executable(vksubpass_facts facts.cpp)
target_link_libraries(vksubpass_facts PRIVATE suites)
