// Learns from a pipeline's shaders and state what its commands will access.
#include "layers/adversary/recipe.hpp"

namespace vksubpass::adversary {
namespace {

using Modules = std::vector<std::shared_ptr<const Module>>;
using Shaders = std::span<const VkPipelineShaderStageCreateInfo>;

std::shared_ptr<const Module> make_module(Adversary& device, VkShaderModuleCreateInfo info) {
    Module module = {.reflection = reflect({info.pCode, info.codeSize / sizeof(uint32_t)})};
    if (!module.reflection.unfollowed.empty())
        throw Refusal(Unmodelled::shader_capability, module.reflection.unfollowed);
    info.pNext = nullptr;
    check(device.next.vkCreateShaderModule(device.handle, &info, nullptr, &module.handle));
    return {new Module(std::move(module)), [&device](const Module* kept) {
                device.next.vkDestroyShaderModule(device.handle, kept->handle, nullptr);
                delete kept;
            }};
}

VkResult create_module(Adversary& device, VkDevice, const VkShaderModuleCreateInfo* info, Allocator,
                       VkShaderModule* handle) {
    const auto module = make_module(device, *info);
    device.modules[*handle = module->handle] = module;
    return VK_SUCCESS;
}

VkResult create_layout(Adversary& device, VkDevice handle, const VkPipelineLayoutCreateInfo* info, Allocator,
                       VkPipelineLayout* layout) {
    check(device.next.vkCreatePipelineLayout(handle, info, nullptr, layout));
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

// Up to compute, an execution model is the number of its stage's bit. The later ones are told apart by name alone.
bool is_entry_point_of(const EntryPoint& entry, const VkPipelineShaderStageCreateInfo& shader) {
    constexpr uint32_t last = std::countr_zero(uint32_t{VK_SHADER_STAGE_COMPUTE_BIT});
    const uint32_t bit = std::countr_zero(static_cast<uint32_t>(shader.stage));
    return entry.name == shader.pName && std::min(entry.execution_model, last + 1) == std::min(bit, last + 1);
}

Modules modules_of(Adversary& device, Shaders shaders) {
    constexpr auto code_type = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO;
    Modules modules;
    for (const VkPipelineShaderStageCreateInfo& shader : shaders) {
        const auto* code = layer::find_in_chain<VkShaderModuleCreateInfo>(shader.pNext, code_type);
        if (shader.module == VK_NULL_HANDLE && code == nullptr)
            layer::allow_only(shader.pNext, {});
        modules.push_back(code != nullptr ? make_module(device, *code) : device.modules.at(shader.module));
    }
    return modules;
}

std::shared_ptr<Pipeline> describe_shaders(VkPipelineBindPoint bind_point, Shaders shaders, const Modules& modules) {
    auto pipeline = std::make_shared<Pipeline>();
    pipeline->bind_point = bind_point;
    for (size_t index = 0; index < shaders.size(); ++index) {
        for (const EntryPoint& entry : modules[index]->reflection.entry_points) {
            if (!is_entry_point_of(entry, shaders[index]))
                continue;
            for (const DescriptorUse& use : entry.uses)
                pipeline->uses.push_back({.descriptor = use, .stage = pipeline_stage(shaders[index].stage)});
            if (entry.early_tests || entry.late_tests)
                pipeline->test_stages = entry.early_tests ? stage::early_fragment_tests : stage::late_fragment_tests;
        }
    }
    return pipeline;
}

// Those of Vulkan 1.3.
bool is_modelled(VkDynamicState state) {
    return state <= VK_DYNAMIC_STATE_STENCIL_REFERENCE ||
           (state >= VK_DYNAMIC_STATE_CULL_MODE && state <= VK_DYNAMIC_STATE_STENCIL_OP) ||
           state == VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE || state == VK_DYNAMIC_STATE_DEPTH_BIAS_ENABLE ||
           state == VK_DYNAMIC_STATE_PRIMITIVE_RESTART_ENABLE;
}

std::vector<VkDynamicState> dynamic_states(const VkPipelineDynamicStateCreateInfo* info) {
    std::vector states =
        info != nullptr ? copy_of(info->pDynamicStates, info->dynamicStateCount) : std::vector<VkDynamicState>();
    if (const auto other = std::ranges::find_if_not(states, is_modelled); other != states.end())
        throw Refusal(Unmodelled::dynamic_state, "VkDynamicState", *other);
    return states;
}

void refuse_libraries(const void* chain, VkPipelineCreateFlags flags) {
    const auto has = [&](VkStructureType type) { return layer::find_in_chain<void>(chain, type) != nullptr; };
    refuse_if((flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0 ||
                  has(VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR) ||
                  has(VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
              Unmodelled::pipeline_library);
}

void describe_fixed_state(const VkGraphicsPipelineCreateInfo& info, Pipeline& pipeline) {
    pipeline.state.discards = info.pRasterizationState->rasterizerDiscardEnable == VK_TRUE;
    if (const auto* viewports = info.pViewportState) {
        if (!pipeline.is_dynamic(VK_DYNAMIC_STATE_SCISSOR))
            pipeline.state.scissors = copy_of(viewports->pScissors, viewports->scissorCount);
        pipeline.state.scissors.resize(viewports->scissorCount);
    }
    if (info.pDepthStencilState != nullptr)
        pipeline.state.tests = *info.pDepthStencilState;
    if (const auto* input = info.pVertexInputState) {
        for (const auto& in : std::span(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount)) {
            if (std::ranges::count(pipeline.vertex_bindings, in.binding) == 0)
                pipeline.vertex_bindings.push_back(in.binding);
        }
    }
    if (const auto* blend = info.pColorBlendState) {
        for (const auto& color : std::span(blend->pAttachments, blend->attachmentCount)) {
            const spec::Accesses reads = color.blendEnable || blend->logicOpEnable ? memory::color_attachment_read : 0;
            pipeline.colors.push_back(color.colorWriteMask != 0 ? memory::color_attachment_write | reads : 0);
        }
        pipeline.colors_in_rasterization_order =
            (blend->flags & VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT) != 0;
    }
}

std::shared_ptr<const Pipeline> describe_graphics(Adversary& device, const VkGraphicsPipelineCreateInfo& given) {
    refuse_libraries(given.pNext, given.flags);
    refuse_if(given.renderPass == VK_NULL_HANDLE, Unmodelled::dynamic_rendering);
    std::vector dynamic = dynamic_states(given.pDynamicState);
    const spec::Subpass& subpass = device.passes.at(given.renderPass)->info.subpasses.at(given.subpass);
    const VkGraphicsPipelineCreateInfo info = without_ignored_state(given, subpass);
    const Shaders shaders(info.pStages, info.stageCount);
    const Modules modules = modules_of(device, shaders);
    auto pipeline = describe_shaders(VK_PIPELINE_BIND_POINT_GRAPHICS, shaders, modules);
    pipeline->recipe = recipe_for(device, info, modules);
    pipeline->dynamic = std::move(dynamic);
    describe_fixed_state(info, *pipeline);
    return pipeline;
}

// Says that the driver has given no feedback.
void clear_feedback(const void* chain) {
    if (const auto* feedback = layer::find_in_chain<VkPipelineCreationFeedbackCreateInfo>(
            chain, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO)) {
        *feedback->pPipelineCreationFeedback = {};
        std::fill_n(feedback->pPipelineStageCreationFeedbacks, feedback->pipelineStageCreationFeedbackCount,
                    VkPipelineCreationFeedback{});
    }
}

// The driver's pipelines are made when a step needs them, so the handle is the layer's own.
VkResult create_graphics(Adversary& device, VkDevice, VkPipelineCache, uint32_t count,
                         const VkGraphicsPipelineCreateInfo* infos, Allocator, VkPipeline* handles) {
    std::fill_n(handles, count, VkPipeline{});
    for (uint32_t index = 0; index < count; ++index) {
        clear_feedback(infos[index].pNext);
        handles[index] = add_own_object(device.pipelines, describe_graphics(device, infos[index]));
    }
    return VK_SUCCESS;
}

void note_pipeline(Adversary& device, VkPipeline handle, VkPipelineBindPoint bind_point, Shaders shaders) {
    if (handle == VK_NULL_HANDLE)
        return;
    auto pipeline = describe_shaders(bind_point, shaders, modules_of(device, shaders));
    pipeline->handle = handle;
    device.pipelines[handle] = std::move(pipeline);
}

VkResult create_compute(Adversary& device, VkDevice handle, VkPipelineCache cache, uint32_t count,
                        const VkComputePipelineCreateInfo* infos, Allocator allocator, VkPipeline* handles) {
    const VkResult result = device.next.vkCreateComputePipelines(handle, cache, count, infos, allocator, handles);
    for (uint32_t index = 0; index < count; ++index)
        note_pipeline(device, handles[index], VK_PIPELINE_BIND_POINT_COMPUTE, {&infos[index].stage, 1});
    return result;
}

VkResult create_ray_tracing(Adversary& device, VkDevice handle, VkDeferredOperationKHR, VkPipelineCache cache,
                            uint32_t count, const VkRayTracingPipelineCreateInfoKHR* infos, Allocator allocator,
                            VkPipeline* handles) {
    std::fill_n(handles, count, VkPipeline{});
    for (const VkRayTracingPipelineCreateInfoKHR& info : std::span(infos, count)) {
        refuse_libraries(nullptr, info.flags);
        refuse_if(info.pLibraryInfo != nullptr && info.pLibraryInfo->libraryCount != 0, Unmodelled::pipeline_library);
    }
    const VkResult result =
        device.next.vkCreateRayTracingPipelinesKHR(handle, VK_NULL_HANDLE, cache, count, infos, allocator, handles);
    for (uint32_t index = 0; index < count; ++index) {
        note_pipeline(device, handles[index], VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR,
                      {infos[index].pStages, infos[index].stageCount});
    }
    return result;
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

Hooks pipeline_hooks() {
    return {GUARDED_HOOK(vkCreateShaderModule, create_module),
            RELEASE_HOOK(ShaderModule, modules),
            GUARDED_HOOK(vkCreatePipelineLayout, create_layout),
            GUARDED_HOOK(vkDestroyPipelineLayout, destroy_layout),
            GUARDED_HOOK(vkCreateGraphicsPipelines, create_graphics),
            GUARDED_HOOK(vkCreateComputePipelines, create_compute),
            GUARDED_HOOK(vkCreateRayTracingPipelinesKHR, create_ray_tracing),
            GUARDED_HOOK(vkDestroyPipeline, destroy_pipeline)};
}

} // namespace vksubpass::adversary
