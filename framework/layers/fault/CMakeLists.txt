# The part that needs no device, which the unit tests link too.
add_library(fault_rewrite STATIC rewrite.cpp)
target_link_libraries(fault_rewrite PUBLIC spec)

add_vulkan_layer(fault DESCRIPTION "Injects the driver fault that VKSUBPASS_FAULT names" SOURCES fault.cpp)
target_link_libraries(fault_layer PRIVATE fault_rewrite)
