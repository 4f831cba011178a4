#include "gpu/render/workbench.hpp"

#include "gpu/render/ray_tracing.hpp"
#include "gpu/render/shaders.hpp"
#include "gpu/wait.hpp"
#include "scenario/soundness.hpp"

namespace vksubpass::gpu {
namespace {

VkShaderStageFlagBits stage_flag(std::string_view stage) {
    static const std::map<std::string_view, VkShaderStageFlagBits> flags = {
        {"vert", VK_SHADER_STAGE_VERTEX_BIT},
        {"tesc", VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT},
        {"tese", VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT},
        {"geom", VK_SHADER_STAGE_GEOMETRY_BIT},
        {"task", VK_SHADER_STAGE_TASK_BIT_EXT},
        {"mesh", VK_SHADER_STAGE_MESH_BIT_EXT},
        {"frag", VK_SHADER_STAGE_FRAGMENT_BIT},
        {"comp", VK_SHADER_STAGE_COMPUTE_BIT},
        {"rgen", VK_SHADER_STAGE_RAYGEN_BIT_KHR},
        {"rchit", VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR}};
    return flags.at(stage);
}

} // namespace

Workbench::Workbench(Device& of) : device(of), owner(of) {
    const VolkDeviceTable& vk = device.vk;
    const uint32_t count =
        device.features.has(Feature::accelerationStructure) ? Binding::structure + 1 : Binding::structure;
    // Immutable, since lavapipe 22 reads the sampler even of a descriptor that is neither written nor used.
    VkSampler sampler = MAKE(owner, vk, Sampler, {VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    std::vector<VkDescriptorPoolSize> sizes;
    for (uint32_t binding = 0; binding < count; ++binding) {
        const VkShaderStageFlags stages =
            binding == Binding::input ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_ALL;
        bindings.push_back(
            {binding, descriptor_types[binding], 1, stages, binding == Binding::sampled_image ? &sampler : nullptr});
        sizes.push_back({descriptor_types[binding], max_operations});
    }
    set_layout = MAKE(owner, vk, DescriptorSetLayout,
                      {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                       .bindingCount = count,
                       .pBindings = bindings.data()});
    const VkPushConstantRange constants = {VK_SHADER_STAGE_ALL, 0, sizeof(values::Parameters)};
    layout = MAKE(owner, vk, PipelineLayout,
                  {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set_layout, 1, &constants});
    descriptors =
        MAKE(owner, vk, DescriptorPool,
             {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, max_operations, count, sizes.data()});
    commands = MAKE(owner, vk, CommandPool,
                    {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                     device.queue_family});
    fence = MAKE(owner, vk, Fence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

VkPipelineShaderStageCreateInfo Workbench::shader(std::string_view stage, std::string_view access, uint32_t variants) {
    const std::span<const uint32_t> code = shader_code(stage, access, variants);
    VkShaderModule& module = modules[code.data()];
    if (module == VK_NULL_HANDLE) {
        module = MAKE(owner, device.vk, ShaderModule,
                      {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()});
    }
    return {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage_flag(stage), module, "main"};
}

const Program& Workbench::program(const Kind& kind, uint32_t variants) {
    const VkPipelineShaderStageCreateInfo stage = shader(kind.stage, kind.shader, variants);
    Program& program = programs[stage.module];
    if (program.pipeline != VK_NULL_HANDLE)
        return program;
    if (kind.command != Command::dispatch)
        return program = make_ray_program(*this, stage);
    const VkComputePipelineCreateInfo info = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, nullptr, 0, stage,
                                              layout};
    require_success(
        device.vk.vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &program.pipeline),
        "vkCreateComputePipelines");
    owner.own(program.pipeline, device.vk.vkDestroyPipeline);
    return program;
}

void Workbench::submit_and_wait(std::span<const VkCommandBuffer> buffers, size_t batch,
                                std::chrono::duration<double> timeout) const {
    for (size_t first = 0; first < buffers.size(); first += batch) {
        const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                   .commandBufferCount = static_cast<uint32_t>(batch),
                                   .pCommandBuffers = &buffers[first]};
        require_success(
            device.vk.vkQueueSubmit(device.queue, 1, &info, first + batch == buffers.size() ? fence : VK_NULL_HANDLE),
            "vkQueueSubmit");
    }
    wait_for_fence(device, fence, timeout);
    require_success(device.vk.vkResetFences(device.handle, 1, &fence), "vkResetFences");
}

Workbench& workbench_of(Device& device) {
    if (!device.workbench)
        device.workbench = std::make_shared<Workbench>(device);
    return *device.workbench;
}

} // namespace vksubpass::gpu
