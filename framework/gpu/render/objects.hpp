// Every Vulkan object that the steps of a frame need, made once for all its runs.
#pragma once

#include "gpu/render/resources.hpp"

namespace vksubpass::gpu {

// Those of one step. Most are null.
struct StepObjects {
    Pipeline pipeline;
    VkPipelineLayout layout = VK_NULL_HANDLE;
    VkDescriptorSet set = VK_NULL_HANDLE;
    VkDeviceAddress build_input = 0;
    VkRenderPass render_pass = VK_NULL_HANDLE; // of each step in a pass
    VkFramebuffer framebuffer = VK_NULL_HANDLE;
    std::vector<VkImageView> attachments;
    VkCommandBuffer command_buffer = VK_NULL_HANDLE; // that the step begins
    VkEvent event = VK_NULL_HANDLE;
    VkSemaphore semaphore = VK_NULL_HANDLE;
};

class Objects {
public:
    // With `delays`, the shaders that others wait for can be made slow.
    Objects(DeviceCache& cache, Owner& owner, const Program& program, bool delays);

    Resources resources;
    VkCommandBuffer first_command_buffer = VK_NULL_HANDLE;
    std::vector<StepObjects> steps;

private:
    void prepare_pass(const Step& step, StepObjects& own);
    void prepare_shader(const Step& step, StepObjects& own, bool delays);
    void write_descriptors(const Step& step, VkDescriptorSet set);
    void write_descriptor(VkDescriptorSet set, uint32_t binding, uint32_t plane, VkImageLayout layout);
    VkCommandBuffer allocate(VkCommandBufferLevel level);

    DeviceCache& cache_;
    Device& device_;
    Owner& owner_;
    const Program& program_;
    std::vector<VkRenderPass> render_passes_;
};

} // namespace vksubpass::gpu
