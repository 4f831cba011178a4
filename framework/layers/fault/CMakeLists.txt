# The binary lists the faults too.
add_library(fault_list STATIC list.cpp)
target_link_libraries(fault_list PUBLIC common)
target_link_libraries(gpu PUBLIC fault_list)

# The part that needs no device, which the unit tests link too.
add_library(fault_rewrite STATIC rewrite.cpp sites.cpp)
target_link_libraries(fault_rewrite PUBLIC fault_list layer_decode)

add_vulkan_layer(fault DESCRIPTION "Injects the driver fault that VKSUBPASS_FAULT names" SOURCES fault.cpp)
target_link_libraries(fault_layer PRIVATE fault_rewrite)
