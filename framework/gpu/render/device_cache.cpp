#include "gpu/render/device_cache.hpp"

#include "frame/structure.hpp"
#include "gpu/render/ray_tracing.hpp"
#include "gpu/render/shaders.hpp"

#include <fmt/format.h>

namespace vksubpass::gpu {
namespace {

std::vector<uint32_t> bindings_for(const Device& device, uint32_t inputs) {
    std::vector<uint32_t> bindings;
    for (uint32_t binding = 0; binding < static_cast<uint32_t>(Binding::further_inputs) + inputs - 1; ++binding) {
        if (static_cast<Binding>(binding) != Binding::acceleration_structure ||
            device.features.has(Feature::accelerationStructure))
            bindings.push_back(binding);
    }
    return bindings;
}

} // namespace

VkDescriptorType descriptor_type(uint32_t binding) {
    switch (static_cast<Binding>(binding)) {
    case Binding::storage_buffer:
    case Binding::result_buffer:
        return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    case Binding::uniform_buffer:
        return VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    case Binding::storage_image:
        return VK_DESCRIPTOR_TYPE_STORAGE_IMAGE;
    case Binding::sampled_image:
        return VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    case Binding::acceleration_structure:
        return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    default:
        return VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT;
    }
}

DeviceCache::DeviceCache(Device& of) : device(of), owner(of) {
    // Immutable, since lavapipe 22 reads the sampler even of a descriptor that is neither written nor used.
    sampler_ = MAKE(owner, device, Sampler, SAMPLER, "sampler",
                    VkSamplerCreateInfo{.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO});
    std::vector<VkDescriptorPoolSize> sizes;
    for (const uint32_t binding : bindings_for(device, 1)) {
        const uint32_t each =
            static_cast<Binding>(binding) == Binding::input_attachment ? limit::attachments_of_draw : 1;
        sizes.push_back({.type = descriptor_type(binding), .descriptorCount = each * limit::shaders});
    }
    descriptor_pool = MAKE(owner, device, DescriptorPool, DESCRIPTOR_POOL, "descriptor_pool",
                           VkDescriptorPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                                      .maxSets = limit::shaders,
                                                      .poolSizeCount = static_cast<uint32_t>(sizes.size()),
                                                      .pPoolSizes = sizes.data()});
    command_pool = MAKE(owner, device, CommandPool, COMMAND_POOL, "command_pool",
                        VkCommandPoolCreateInfo{.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                                .flags = VK_COMMAND_POOL_CREATE_TRANSIENT_BIT,
                                                .queueFamilyIndex = device.queue_family});
    fence = MAKE(owner, device, Fence, FENCE, "fence", VkFenceCreateInfo{.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
}

DeviceCache& DeviceCache::of(Device& device) {
    if (!device.cache)
        device.cache = std::make_shared<DeviceCache>(device);
    return *device.cache;
}

const Layout& DeviceCache::layout(uint32_t inputs) {
    inputs = std::max(inputs, 1U);
    if (const auto known = layouts_.find(inputs); known != layouts_.end())
        return known->second;
    std::vector<VkDescriptorSetLayoutBinding> bindings;
    for (const uint32_t binding : bindings_for(device, inputs)) {
        const VkDescriptorType type = descriptor_type(binding);
        bindings.push_back(
            {.binding = binding,
             .descriptorType = type,
             .descriptorCount = 1,
             .stageFlags =
                 type == VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_ALL,
             .pImmutableSamplers = type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER ? &sampler_ : nullptr});
    }
    Layout layout;
    layout.set = MAKE(owner, device, DescriptorSetLayout, DESCRIPTOR_SET_LAYOUT, "set_layout",
                      VkDescriptorSetLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                      .bindingCount = static_cast<uint32_t>(bindings.size()),
                                                      .pBindings = bindings.data()});
    const VkPushConstantRange constants = {.stageFlags = VK_SHADER_STAGE_ALL, .size = sizeof(values::Parameters)};
    layout.pipeline = MAKE(owner, device, PipelineLayout, PIPELINE_LAYOUT, "pipeline_layout",
                           VkPipelineLayoutCreateInfo{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                                      .setLayoutCount = 1,
                                                      .pSetLayouts = &layout.set,
                                                      .pushConstantRangeCount = 1,
                                                      .pPushConstantRanges = &constants});
    return layouts_[inputs] = layout;
}

VkPipelineShaderStageCreateInfo DeviceCache::shader(const ShaderModule& module) {
    const ShaderModule key = normalized(module);
    auto known = std::ranges::find(modules_, key, &decltype(modules_)::value_type::first);
    if (known == modules_.end()) {
        const std::vector<uint32_t> code = shader_code(key);
        if (device.transcript != nullptr)
            device.transcript->shader_next(key);
        VkShaderModule made =
            MAKE(owner, device, ShaderModule, SHADER_MODULE, fmt::format("{}_{}", key.access, info_of(key.stage).file),
                 VkShaderModuleCreateInfo{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                          .codeSize = code.size() * sizeof(uint32_t),
                                          .pCode = code.data()});
        known = modules_.emplace(modules_.end(), key, made);
    }
    return {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
            .stage = info_of(module.stage).flag,
            .module = known->second,
            .pName = "main"};
}

const Pipeline& DeviceCache::pipeline(std::span<const ShaderModule> modules) {
    const VkPipelineShaderStageCreateInfo stage = shader(modules[0]);
    if (const auto known = pipelines_.find(stage.module); known != pipelines_.end())
        return known->second;
    if (modules[0].stage == ShaderStage::ray_generation)
        return pipelines_[stage.module] = make_ray_tracing_pipeline(*this, stage, shader(modules[1]));
    const VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stage, .layout = layout(1).pipeline};
    VkPipeline handle = owner.make("vkCreateComputePipelines", VK_OBJECT_TYPE_PIPELINE, "compute_pipeline",
                                   device.vk.vkDestroyPipeline, [&](VkPipeline* made) {
                                       return device.vk.vkCreateComputePipelines(device.handle, VK_NULL_HANDLE, 1,
                                                                                 &info, nullptr, made);
                                   });
    return pipelines_[stage.module] = {.handle = handle};
}

VkPipeline DeviceCache::pipeline(GraphicsState state, VkRenderPass pass, const std::string& name) {
    std::list<KeptPipeline>& kept = graphics_pipelines_;
    if (const auto found = std::ranges::find(kept, state, &KeptPipeline::state); found != kept.end()) {
        kept.splice(kept.begin(), kept, found);
    } else {
        auto own = std::make_unique<Owner>(device);
        VkPipeline handle = make_graphics_pipeline(*this, *own, state, pass, name);
        kept.push_front({.state = std::move(state), .handle = handle, .owner = std::move(own)});
    }
    return kept.front().handle;
}

void DeviceCache::end_case(size_t kept_pipelines) {
    CALL(device, vkResetDescriptorPool, device.handle, descriptor_pool, 0);
    while (graphics_pipelines_.size() > kept_pipelines)
        graphics_pipelines_.pop_back();
}

} // namespace vksubpass::gpu
