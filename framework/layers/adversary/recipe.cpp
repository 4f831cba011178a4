#include "layers/adversary/recipe.hpp"

#include <cstring>

namespace vksubpass::adversary {
namespace {

using Modules = std::span<const std::shared_ptr<const Module>>;

// They concern only the moment of creation.
constexpr VkPipelineCreateFlags dropped_flags =
    VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;

// The size of a chained structure that has no pointer but pNext, or 0 for one that the driver can do without.
size_t kept_size(VkStructureType type) {
    switch (type) {
    case VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO:
    case VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO: // ignored beside a render pass
    case VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT:
    case VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO: // the stage has been given a module
        return 0;
    case VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO:
        return sizeof(VkPipelineCreateFlags2CreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO:
        return sizeof(VkPipelineRobustnessCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR:
        return sizeof(VkPipelineFragmentShadingRateStateCreateInfoKHR);
    case VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO:
        return sizeof(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO:
        return sizeof(VkPipelineTessellationDomainOriginStateCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT:
        return sizeof(VkPipelineViewportDepthClipControlCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT:
        return sizeof(VkPipelineRasterizationDepthClipStateCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT:
        return sizeof(VkPipelineRasterizationConservativeStateCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO:
        return sizeof(VkPipelineRasterizationLineStateCreateInfo);
    case VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT:
        return sizeof(VkPipelineRasterizationProvokingVertexStateCreateInfoEXT);
    case VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT:
        return sizeof(VkPipelineRasterizationStateStreamCreateInfoEXT);
    default:
        throw Refusal(Unmodelled::chained_structure, "VkStructureType", type);
    }
}

} // namespace

struct GraphicsRecipe {
    GraphicsRecipe(const Adversary& owner, const VkGraphicsPipelineCreateInfo& original, Modules modules);
    ~GraphicsRecipe() {
        for (const auto& [views, pipeline] : pipelines)
            device.next.vkDestroyPipeline(device.handle, pipeline, nullptr);
    }
    GraphicsRecipe(const GraphicsRecipe&) = delete;
    GraphicsRecipe& operator=(const GraphicsRecipe&) = delete;

    const layer::Device& device;
    IsolatedPass pass;
    VkGraphicsPipelineCreateInfo info;
    std::string key; // everything that the create info says
    std::map<uint32_t, VkPipeline> pipelines;

private:
    template <typename Value>
    Value* keep(const Value* values, size_t count = 1) {
        auto copy = std::make_shared<std::vector<Value>>(values, values + count);
        kept_.push_back(copy);
        return copy->data();
    }

    // For elements without pointers or padding.
    template <typename Value>
    void keep_array(const Value*& values, size_t count) {
        add_to_key(key, values != nullptr ? count : 0);
        for (const Value& value : std::span(values, values != nullptr ? count : 0))
            add_to_key(key, value);
        values = values != nullptr ? keep(values, count) : nullptr;
    }

    // Keeps a structure, and enters the members named into the key. The caller sees to its arrays.
    template <typename State, typename... Members>
    State* keep_state(const State*& state, Members... members) {
        add_to_key(key, state != nullptr);
        if (state == nullptr)
            return nullptr;
        add_to_key(key, state->flags, state->*members...);
        State* copy = keep(state);
        keep_chain(copy->pNext);
        state = copy;
        return copy;
    }

    void keep_chain(const void*& chain);
    void keep_stages(Modules modules);
    void keep_geometry_state();
    void keep_fragment_state();

    std::vector<std::shared_ptr<const void>> kept_;
};

GraphicsRecipe::GraphicsRecipe(const Adversary& owner, const VkGraphicsPipelineCreateInfo& original, Modules modules)
    : device(owner), pass(isolate(owner.passes.at(original.renderPass)->info, original.subpass)), info(original),
      key(pass.key()) {
    info.flags &= ~dropped_flags;
    info.subpass = 0;
    info.basePipelineHandle = VK_NULL_HANDLE;
    // Holding on to the layout and the modules keeps their handles from being reused.
    kept_.push_back(owner.layouts.at(info.layout));
    add_to_key(key, info.flags, info.layout);
    keep_chain(info.pNext);
    keep_stages(modules);
    keep_geometry_state();
    keep_fragment_state();

    std::vector<VkDynamicState> dynamic;
    if (const VkPipelineDynamicStateCreateInfo* state = info.pDynamicState)
        dynamic = copy_of(state->pDynamicStates, state->dynamicStateCount);
    if (!is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR) && !is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT))
        dynamic.push_back(VK_DYNAMIC_STATE_SCISSOR);
    VkPipelineDynamicStateCreateInfo state = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                              .dynamicStateCount = count_of(dynamic),
                                              .pDynamicStates = dynamic.data()};
    keep_array(state.pDynamicStates, dynamic.size());
    info.pDynamicState = keep(&state);
}

void GraphicsRecipe::keep_chain(const void*& chain) {
    for (const VkBaseInStructure* link : layer::links_of(std::exchange(chain, nullptr))) {
        const size_t size = kept_size(link->sType);
        if (size == 0)
            continue;
        char* bytes = keep(reinterpret_cast<const char*>(link), size);
        auto* copy = reinterpret_cast<VkBaseInStructure*>(bytes);
        if (link->sType == VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO)
            reinterpret_cast<VkPipelineCreateFlags2CreateInfo*>(bytes)->flags &= ~VkPipelineCreateFlags2{dropped_flags};
        copy->pNext = static_cast<const VkBaseInStructure*>(std::exchange(chain, copy));
        add_to_key(key, link->sType);
        key.append(bytes + sizeof *link, size - sizeof *link);
    }
    add_to_key(key, VK_STRUCTURE_TYPE_MAX_ENUM);
}

void GraphicsRecipe::keep_stages(Modules modules) {
    VkPipelineShaderStageCreateInfo* stages = keep(info.pStages, info.stageCount);
    info.pStages = stages;
    add_to_key(key, info.stageCount);
    for (uint32_t index = 0; index < info.stageCount; ++index) {
        VkPipelineShaderStageCreateInfo& stage = stages[index];
        kept_.push_back(modules[index]);
        stage.module = modules[index]->handle;
        keep_chain(stage.pNext);
        add_to_key(key, stage.flags, stage.stage, stage.module, stage.pSpecializationInfo != nullptr);
        keep_array(stage.pName, std::strlen(stage.pName) + 1);
        if (stage.pSpecializationInfo == nullptr)
            continue;
        VkSpecializationInfo* constants = keep(stage.pSpecializationInfo);
        const auto* data = static_cast<const char*>(constants->pData);
        keep_array(constants->pMapEntries, constants->mapEntryCount);
        keep_array(data, constants->dataSize);
        constants->pData = data;
        stage.pSpecializationInfo = constants;
    }
}

void GraphicsRecipe::keep_geometry_state() {
    if (auto* input = keep_state(info.pVertexInputState)) {
        keep_array(input->pVertexBindingDescriptions, input->vertexBindingDescriptionCount);
        keep_array(input->pVertexAttributeDescriptions, input->vertexAttributeDescriptionCount);
    }
    using Assembly = VkPipelineInputAssemblyStateCreateInfo;
    keep_state(info.pInputAssemblyState, &Assembly::topology, &Assembly::primitiveRestartEnable);
    keep_state(info.pTessellationState, &VkPipelineTessellationStateCreateInfo::patchControlPoints);
    using Viewports = VkPipelineViewportStateCreateInfo;
    if (auto* viewport = keep_state(info.pViewportState, &Viewports::viewportCount, &Viewports::scissorCount)) {
        viewport->pScissors = nullptr;
        viewport->pViewports = is_dynamic(info, VK_DYNAMIC_STATE_VIEWPORT) ? nullptr : viewport->pViewports;
        keep_array(viewport->pViewports, viewport->viewportCount);
    }
    using Raster = VkPipelineRasterizationStateCreateInfo;
    keep_state(info.pRasterizationState, &Raster::depthClampEnable, &Raster::rasterizerDiscardEnable,
               &Raster::polygonMode, &Raster::cullMode, &Raster::frontFace, &Raster::depthBiasEnable,
               &Raster::depthBiasConstantFactor, &Raster::depthBiasClamp, &Raster::depthBiasSlopeFactor,
               &Raster::lineWidth);
}

void GraphicsRecipe::keep_fragment_state() {
    using Samples = VkPipelineMultisampleStateCreateInfo;
    if (auto* samples =
            keep_state(info.pMultisampleState, &Samples::rasterizationSamples, &Samples::sampleShadingEnable,
                       &Samples::minSampleShading, &Samples::alphaToCoverageEnable, &Samples::alphaToOneEnable))
        keep_array(samples->pSampleMask, (samples->rasterizationSamples + 31) / 32);
    using Tests = VkPipelineDepthStencilStateCreateInfo;
    keep_state(info.pDepthStencilState, &Tests::depthTestEnable, &Tests::depthWriteEnable, &Tests::depthCompareOp,
               &Tests::depthBoundsTestEnable, &Tests::stencilTestEnable, &Tests::front, &Tests::back,
               &Tests::minDepthBounds, &Tests::maxDepthBounds);
    using Blend = VkPipelineColorBlendStateCreateInfo;
    if (auto* blend = keep_state(info.pColorBlendState, &Blend::logicOpEnable, &Blend::logicOp, &Blend::blendConstants))
        keep_array(blend->pAttachments, blend->attachmentCount);
}

bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
    const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
    return dynamic != nullptr &&
           std::ranges::count(std::span(dynamic->pDynamicStates, dynamic->dynamicStateCount), state) != 0;
}

VkGraphicsPipelineCreateInfo without_ignored_state(VkGraphicsPipelineCreateInfo info, const spec::Subpass& subpass) {
    VkShaderStageFlags stages = 0;
    for (const VkPipelineShaderStageCreateInfo& stage : std::span(info.pStages, info.stageCount))
        stages |= stage.stage;
    const bool rasterizes = info.pRasterizationState->rasterizerDiscardEnable == VK_FALSE ||
                            is_dynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
    const auto keep_if = [](bool used, auto& state) { state = used ? state : nullptr; };
    keep_if((stages & VK_SHADER_STAGE_VERTEX_BIT) != 0, info.pVertexInputState);
    keep_if((stages & VK_SHADER_STAGE_VERTEX_BIT) != 0, info.pInputAssemblyState);
    keep_if((stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) != 0, info.pTessellationState);
    keep_if(rasterizes, info.pViewportState);
    keep_if(rasterizes, info.pMultisampleState);
    keep_if(rasterizes && subpass.depth_stencil.used(), info.pDepthStencilState);
    keep_if(rasterizes && std::ranges::any_of(subpass.colors, &spec::Reference::used), info.pColorBlendState);
    return info;
}

std::shared_ptr<GraphicsRecipe> recipe_for(Adversary& device, const VkGraphicsPipelineCreateInfo& info,
                                           Modules modules) {
    constexpr size_t most_recipes = 256;
    if (device.recipes.size() >= most_recipes)
        device.recipes.clear();
    auto recipe = std::make_shared<GraphicsRecipe>(device, info, modules);
    return device.recipes.emplace(recipe->key, recipe).first->second;
}

VkPipeline pipeline_for(Adversary& device, GraphicsRecipe& recipe, uint32_t views) {
    VkPipeline& pipeline = recipe.pipelines[views & recipe.pass.pass.subpasses.front().view_mask];
    if (pipeline == VK_NULL_HANDLE) {
        recipe.info.renderPass = device.pass_cache->get(recipe.pass, views);
        check(
            device.next.vkCreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &recipe.info, nullptr, &pipeline));
    }
    return pipeline;
}

} // namespace vksubpass::adversary
