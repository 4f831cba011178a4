// What the layers do not model, and the errors that their hooks may throw.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vulkan/vulkan_core.h>

namespace vksubpass::layer {

// docs/adversary.md lists these, and a test provokes each.
enum class Unmodelled {
    command,
    chained_structure,
    second_queue,
    dynamic_rendering,
    pipeline_library,
    dynamic_state,
    shader_capability,
    subpass_flag,
    descriptor_type,
    query_type,
    sparse_resource,
    multi_planar_image,
    attachment_layers,
    feedback_layout,
    during_transform_feedback,
    inherited_condition,
    structure_update,
    unknown_address,
    swapchain,
    count
};

// "the command"
std::string_view describe(Unmodelled what);

// The application did something that the layer does not model.
struct Refusal : std::runtime_error {
    explicit Refusal(Unmodelled what, std::string_view name = {});
    // For a value of one of the registry's types, such as "VkDynamicState".
    Refusal(Unmodelled what, std::string_view type, int64_t value);
};

// A call failed below the layer.
struct DriverError : std::exception {
    explicit DriverError(VkResult code) : result(code) {}

    VkResult result;
};

inline void refuse_if(bool condition, Unmodelled what) {
    if (condition)
        throw Refusal(what);
}

// Refuses any other structure in a pNext chain.
void allow_only(const void* chain, std::initializer_list<VkStructureType> known);

inline void check(VkResult result) {
    if (result != VK_SUCCESS)
        throw DriverError(result);
}

} // namespace vksubpass::layer
