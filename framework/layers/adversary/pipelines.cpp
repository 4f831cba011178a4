// Learns from a pipeline's shaders and state what its commands will access.
#include "layers/adversary/recipe.hpp"

namespace vksubpass::adversary {
namespace {

using Allocator = const VkAllocationCallbacks*;

VkResult create_module(Adversary& device, VkDevice handle, const VkShaderModuleCreateInfo* info, Allocator,
                       VkShaderModule* module) {
    Reflection reflection = reflect({info->pCode, info->codeSize / sizeof(uint32_t)});
    require_modelled(!reflection.uses_addresses, "shaders that reach buffers by device address");
    check(device.next.vkCreateShaderModule(handle, info, nullptr, module), "vkCreateShaderModule");
    device.modules[*module] = {new Module{*module, std::move(reflection)}, [&device](const Module* kept) {
                                   device.next.vkDestroyShaderModule(device.handle, kept->handle, nullptr);
                                   delete kept;
                               }};
    return VK_SUCCESS;
}

VkResult create_layout(Adversary& device, VkDevice handle, const VkPipelineLayoutCreateInfo* info, Allocator,
                       VkPipelineLayout* layout) {
    check(device.next.vkCreatePipelineLayout(handle, info, nullptr, layout), "vkCreatePipelineLayout");
    device.layouts[*layout] = {new VkPipelineLayout(*layout), [&device](const VkPipelineLayout* kept) {
                                   device.next.vkDestroyPipelineLayout(device.handle, *kept, nullptr);
                                   delete kept;
                               }};
    return VK_SUCCESS;
}

spec::Stages pipeline_stage(VkShaderStageFlagBits shader) {
    switch (shader) {
    case VK_SHADER_STAGE_VERTEX_BIT:
        return stage::vertex_shader;
    case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT:
        return stage::tessellation_control_shader;
    case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT:
        return stage::tessellation_evaluation_shader;
    case VK_SHADER_STAGE_GEOMETRY_BIT:
        return stage::geometry_shader;
    case VK_SHADER_STAGE_TASK_BIT_EXT:
        return stage::task_shader;
    case VK_SHADER_STAGE_MESH_BIT_EXT:
        return stage::mesh_shader;
    case VK_SHADER_STAGE_FRAGMENT_BIT:
        return stage::fragment_shader;
    case VK_SHADER_STAGE_COMPUTE_BIT:
        return stage::compute_shader;
    default:
        return stage::ray_tracing_shader;
    }
}

std::shared_ptr<Pipeline> describe_shaders(const Adversary& device, VkPipelineBindPoint bind_point,
                                           std::span<const VkPipelineShaderStageCreateInfo> shaders) {
    auto pipeline = std::make_shared<Pipeline>();
    pipeline->bind_point = bind_point;
    pipeline->depth_stencil.stages = stage::late_fragment_tests;
    for (const VkPipelineShaderStageCreateInfo& shader : shaders) {
        require_modelled(shader.pNext == nullptr, "structures chained to a shader stage");
        const Reflection& reflection = device.modules.at(shader.module)->reflection;
        for (const DescriptorUse& use : reflection.uses)
            pipeline->uses.push_back({use, pipeline_stage(shader.stage)});
        if (reflection.early_tests)
            pipeline->depth_stencil.stages = stage::early_fragment_tests;
    }
    return pipeline;
}

bool compares(VkCompareOp op) {
    return op != VK_COMPARE_OP_ALWAYS && op != VK_COMPARE_OP_NEVER;
}

spec::Accesses stencil_accesses(const VkStencilOpState& face, bool dynamic_write_mask) {
    spec::Accesses accesses = compares(face.compareOp) ? memory::depth_stencil_attachment_read : 0;
    for (const VkStencilOp op : {face.failOp, face.passOp, face.depthFailOp}) {
        if (op == VK_STENCIL_OP_KEEP || (face.writeMask == 0 && !dynamic_write_mask))
            continue;
        const bool overwrites = op == VK_STENCIL_OP_ZERO || op == VK_STENCIL_OP_REPLACE;
        accesses |= memory::depth_stencil_attachment_write | (overwrites ? 0 : memory::depth_stencil_attachment_read);
    }
    return accesses;
}

spec::Accesses test_accesses(const VkGraphicsPipelineCreateInfo& info, VkImageAspectFlags aspects) {
    const VkPipelineDepthStencilStateCreateInfo& tests = *info.pDepthStencilState;
    spec::Accesses accesses = 0;
    if ((aspects & VK_IMAGE_ASPECT_DEPTH_BIT) != 0) {
        if (tests.depthBoundsTestEnable || (tests.depthTestEnable && compares(tests.depthCompareOp)))
            accesses |= memory::depth_stencil_attachment_read;
        if (tests.depthTestEnable && tests.depthWriteEnable)
            accesses |= memory::depth_stencil_attachment_write;
    }
    if ((aspects & VK_IMAGE_ASPECT_STENCIL_BIT) != 0 && tests.stencilTestEnable) {
        const bool dynamic = is_dynamic(info, VK_DYNAMIC_STATE_STENCIL_WRITE_MASK);
        accesses |= stencil_accesses(tests.front, dynamic) | stencil_accesses(tests.back, dynamic);
    }
    return accesses;
}

std::shared_ptr<const Pipeline> describe_graphics(Adversary& device, const VkGraphicsPipelineCreateInfo& given) {
    require_modelled(given.renderPass != VK_NULL_HANDLE, "dynamic rendering");
    const spec::RenderPass& pass = *device.passes.at(given.renderPass);
    const spec::Subpass& subpass = pass.subpasses[given.subpass];
    const VkGraphicsPipelineCreateInfo info = without_ignored_state(given, subpass);
    auto pipeline = describe_shaders(device, VK_PIPELINE_BIND_POINT_GRAPHICS, {info.pStages, info.stageCount});
    pipeline->recipe = recipe_for(device, info);
    pipeline->rasterizes = info.pViewportState != nullptr;
    if (!pipeline->rasterizes)
        std::erase_if(pipeline->uses, [](const ShaderUse& use) { return use.stage == stage::fragment_shader; });
    else if (!is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR))
        pipeline->scissor = *info.pViewportState->pScissors;
    pipeline->static_stencil_reference = !is_dynamic(info, VK_DYNAMIC_STATE_STENCIL_REFERENCE);
    if (const auto* input = info.pVertexInputState) {
        for (const auto& in : std::span(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount))
            pipeline->vertex_bindings.push_back(in.binding);
    }
    if (const auto* blend = info.pColorBlendState) {
        for (const auto& color : std::span(blend->pAttachments, blend->attachmentCount)) {
            const spec::Accesses reads = color.blendEnable || blend->logicOpEnable ? memory::color_attachment_read : 0;
            pipeline->colors.push_back(color.colorWriteMask != 0 ? memory::color_attachment_write | reads : 0);
        }
    }
    if (info.pDepthStencilState != nullptr) {
        pipeline->depth_stencil.accesses =
            test_accesses(info, spec::aspects_of(pass.attachments[subpass.depth_stencil.attachment].format));
    }
    return pipeline;
}

// The driver's pipelines are made when a step needs them, so the handle is the layer's own.
VkResult create_graphics(Adversary& device, VkDevice, VkPipelineCache, uint32_t count,
                         const VkGraphicsPipelineCreateInfo* infos, Allocator, VkPipeline* handles) {
    std::fill_n(handles, count, VkPipeline{});
    for (uint32_t index = 0; index < count; ++index)
        handles[index] = add_own_object(device.pipelines, describe_graphics(device, infos[index]));
    return VK_SUCCESS;
}

void note_pipeline(Adversary& device, VkPipeline handle, VkPipelineBindPoint bind_point,
                   std::span<const VkPipelineShaderStageCreateInfo> shaders) {
    auto pipeline = describe_shaders(device, bind_point, shaders);
    pipeline->handle = handle;
    device.pipelines[handle] = std::move(pipeline);
}

VkResult create_compute(Adversary& device, VkDevice handle, VkPipelineCache cache, uint32_t count,
                        const VkComputePipelineCreateInfo* infos, Allocator allocator, VkPipeline* handles) {
    check(device.next.vkCreateComputePipelines(handle, cache, count, infos, allocator, handles),
          "vkCreateComputePipelines");
    for (uint32_t index = 0; index < count; ++index)
        note_pipeline(device, handles[index], VK_PIPELINE_BIND_POINT_COMPUTE, {&infos[index].stage, 1});
    return VK_SUCCESS;
}

VkResult create_ray_tracing(Adversary& device, VkDevice handle, VkDeferredOperationKHR, VkPipelineCache cache,
                            uint32_t count, const VkRayTracingPipelineCreateInfoKHR* infos, Allocator allocator,
                            VkPipeline* handles) {
    check(device.next.vkCreateRayTracingPipelinesKHR(handle, VK_NULL_HANDLE, cache, count, infos, allocator, handles),
          "vkCreateRayTracingPipelinesKHR");
    for (uint32_t index = 0; index < count; ++index) {
        require_modelled(infos[index].pLibraryInfo == nullptr, "pipeline libraries");
        note_pipeline(device, handles[index], VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
                      {infos[index].pStages, infos[index].stageCount});
    }
    return VK_SUCCESS;
}

void destroy_layout(Adversary& device, VkDevice, VkPipelineLayout layout, Allocator) {
    device.layouts.erase(layout);
    // Those kept for this layout can never be asked for again.
    device.recipes.clear();
}

void destroy_pipeline(Adversary& device, VkDevice handle, VkPipeline pipeline, Allocator allocator) {
    if (const auto node = device.pipelines.extract(pipeline))
        device.next.vkDestroyPipeline(handle, node.mapped()->handle, allocator);
}

} // namespace

void add_pipeline_hooks(std::vector<layer::Hook>& hooks) {
    hooks.insert(hooks.end(), {GUARDED_HOOK(vkCreateShaderModule, create_module),
                               GUARDED_HOOK(vkDestroyShaderModule, release<&Adversary::modules, VkShaderModule>),
                               GUARDED_HOOK(vkCreatePipelineLayout, create_layout),
                               GUARDED_HOOK(vkDestroyPipelineLayout, destroy_layout),
                               GUARDED_HOOK(vkCreateGraphicsPipelines, create_graphics),
                               GUARDED_HOOK(vkCreateComputePipelines, create_compute),
                               GUARDED_HOOK(vkCreateRayTracingPipelinesKHR, create_ray_tracing),
                               GUARDED_HOOK(vkDestroyPipeline, destroy_pipeline)});
}

} // namespace vksubpass::adversary
