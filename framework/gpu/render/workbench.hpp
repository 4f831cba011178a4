// What a device keeps from case to case.
#pragma once

#include "gpu/render/owner.hpp"
#include "gpu/render/pipeline_state.hpp"

#include <chrono>
#include <list>
#include <map>

namespace vksubpass::gpu {

// The bindings that the shaders declare.
enum Binding : uint32_t { storage_buffer, uniform_buffer, storage_image, sampled_image, input, witness, structure };

constexpr VkDescriptorType descriptor_types[] = {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                 VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
                                                 VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                                 VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                                 VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
                                                 VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                 VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};

// A compute or ray tracing pipeline.
struct Program {
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkStridedDeviceAddressRegionKHR raygen{}, miss{}, hit{};
};

struct KeptPipeline {
    PipelineState state;
    VkPipeline handle;
    std::unique_ptr<Owner> owner;
};

struct Workbench {
    explicit Workbench(Device& of);

    VkPipelineShaderStageCreateInfo shader(std::string_view stage, std::string_view access, uint32_t variants);
    const Program& program(const Kind& kind, uint32_t variants);
    // Submits the buffers, `batch` at a time, and waits for the last.
    void submit_and_wait(std::span<const VkCommandBuffer> buffers, size_t batch,
                         std::chrono::duration<double> timeout) const;

    Device& device;
    Owner owner;
    VkDescriptorSetLayout set_layout = VK_NULL_HANDLE;
    VkPipelineLayout layout = VK_NULL_HANDLE;
    VkDescriptorPool descriptors = VK_NULL_HANDLE;
    VkCommandPool commands = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;
    std::map<const uint32_t*, VkShaderModule> modules;
    std::map<VkShaderModule, Program> programs;
    std::list<KeptPipeline> pipelines; // the last used first
};

Workbench& workbench_of(Device& device);

// One structure of the vkGetPhysicalDeviceProperties2 chain.
template <class Properties>
Properties properties_of(const Device& device, VkStructureType type) {
    Properties properties = {type};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &properties};
    vkGetPhysicalDeviceProperties2(device.physical, &all);
    return properties;
}

} // namespace vksubpass::gpu
