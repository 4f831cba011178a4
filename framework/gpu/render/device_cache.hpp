// What a device keeps from case to case.
#pragma once

#include "gpu/render/owner.hpp"
#include "gpu/render/pipelines.hpp"

#include <list>
#include <map>

namespace vksubpass::gpu {

struct Layout {
    VkDescriptorSetLayout set = VK_NULL_HANDLE;
    VkPipelineLayout pipeline = VK_NULL_HANDLE;
};

struct Pipeline {
    VkPipeline handle = VK_NULL_HANDLE;
    VkStridedDeviceAddressRegionKHR raygen{}, miss{}, hit{}; // of a ray tracing pipeline
};

VkDescriptorType descriptor_type(uint32_t binding);

class DeviceCache {
public:
    explicit DeviceCache(Device& of);
    static DeviceCache& of(Device& device);

    // With every binding that the shaders declare, for that many input attachments.
    const Layout& layout(uint32_t inputs);
    VkPipelineShaderStageCreateInfo shader(const ShaderModule& module);
    // A compute or ray tracing pipeline.
    const Pipeline& pipeline(std::span<const ShaderModule> modules);
    // `pass` is one that the state describes.
    VkPipeline pipeline(GraphicsState state, VkRenderPass pass, const std::string& name);
    // Frees the descriptor sets, and all but the graphics pipelines that were used last.
    void end_case(size_t kept_pipelines);

    Device& device;
    Owner owner;
    VkDescriptorPool descriptor_pool = VK_NULL_HANDLE;
    VkCommandPool command_pool = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;

private:
    struct KeptPipeline {
        GraphicsState state;
        VkPipeline handle;
        std::unique_ptr<Owner> owner;
    };

    VkSampler sampler_ = VK_NULL_HANDLE;
    std::map<uint32_t, Layout> layouts_;
    std::vector<std::pair<ShaderModule, VkShaderModule>> modules_;
    std::map<VkShaderModule, Pipeline> pipelines_;
    std::list<KeptPipeline> graphics_pipelines_; // the last used first
};

// One structure of the vkGetPhysicalDeviceProperties2 chain.
template <class Properties>
Properties properties_of(const Device& device, VkStructureType type) {
    Properties properties = {.sType = type};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &properties};
    vkGetPhysicalDeviceProperties2(device.physical, &all);
    return properties;
}

} // namespace vksubpass::gpu
