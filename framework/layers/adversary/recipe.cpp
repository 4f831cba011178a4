#include "layers/adversary/recipe.hpp"

#include <cstring>

namespace vksubpass::adversary {

struct GraphicsRecipe {
    GraphicsRecipe(const Adversary& owner, const VkGraphicsPipelineCreateInfo& original);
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
        add_all_to_key(key, std::span(values, values != nullptr ? count : 0));
        values = values != nullptr ? keep(values, count) : nullptr;
    }

    // Keeps a structure, and enters the members named into the key. The caller sees to its arrays.
    template <typename State, typename... Members>
    State* keep_state(const State*& state, Members... members) {
        add_to_key(key, state != nullptr);
        if (state == nullptr)
            return nullptr;
        require_modelled(state->pNext == nullptr, "structures chained to a pipeline's state");
        add_to_key(key, state->flags, state->*members...);
        State* copy = keep(state);
        state = copy;
        return copy;
    }

    void keep_chain();
    void keep_stages(const Adversary& owner);
    void keep_geometry_state();
    void keep_fragment_state();

    std::vector<std::shared_ptr<const void>> kept_;
};

GraphicsRecipe::GraphicsRecipe(const Adversary& owner, const VkGraphicsPipelineCreateInfo& original)
    : device(owner), pass(isolate(*owner.passes.at(original.renderPass), original.subpass)), info(original),
      key(pass.key()) {
    require_modelled((info.flags & (VK_PIPELINE_CREATE_DERIVATIVE_BIT | VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)) == 0,
                     "derivative pipelines or libraries");
    info.subpass = 0;
    // Holding on to the layout and the modules keeps their handles from being reused.
    kept_.push_back(owner.layouts.at(info.layout));
    add_to_key(key, info.flags, info.layout);
    keep_chain();
    keep_stages(owner);
    keep_geometry_state();
    keep_fragment_state();

    std::vector<VkDynamicState> dynamic;
    if (const VkPipelineDynamicStateCreateInfo* state = info.pDynamicState)
        dynamic.assign(state->pDynamicStates, state->pDynamicStates + state->dynamicStateCount);
    if (!is_dynamic(info, VK_DYNAMIC_STATE_SCISSOR))
        dynamic.push_back(VK_DYNAMIC_STATE_SCISSOR);
    VkPipelineDynamicStateCreateInfo state = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                              static_cast<uint32_t>(dynamic.size()), dynamic.data()};
    keep_array(state.pDynamicStates, dynamic.size());
    info.pDynamicState = keep(&state);
}

void GraphicsRecipe::keep_chain() {
    const auto* rate = static_cast<const VkPipelineFragmentShadingRateStateCreateInfoKHR*>(info.pNext);
    add_to_key(key, rate != nullptr);
    if (rate == nullptr)
        return;
    require_modelled(rate->sType == VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR &&
                         rate->pNext == nullptr,
                     "structures chained to a pipeline, other than its shading rate");
    add_to_key(key, rate->fragmentSize, rate->combinerOps);
    info.pNext = keep(rate);
}

void GraphicsRecipe::keep_stages(const Adversary& owner) {
    VkPipelineShaderStageCreateInfo* stages = keep(info.pStages, info.stageCount);
    info.pStages = stages;
    add_to_key(key, info.stageCount);
    for (VkPipelineShaderStageCreateInfo& stage : std::span(stages, info.stageCount)) {
        kept_.push_back(owner.modules.at(stage.module));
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
    if (auto* viewport = keep_state(info.pViewportState)) {
        require_modelled(viewport->viewportCount == 1 && viewport->scissorCount == 1, "several viewports");
        viewport->pScissors = nullptr;
        viewport->pViewports = is_dynamic(info, VK_DYNAMIC_STATE_VIEWPORT) ? nullptr : viewport->pViewports;
        keep_array(viewport->pViewports, 1);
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
    const bool rasterizes = info.pRasterizationState->rasterizerDiscardEnable == VK_FALSE;
    const auto keep_if = [](bool used, auto& state) { state = used ? state : nullptr; };
    keep_if((stages & VK_SHADER_STAGE_VERTEX_BIT) != 0, info.pVertexInputState);
    keep_if((stages & VK_SHADER_STAGE_VERTEX_BIT) != 0, info.pInputAssemblyState);
    keep_if((stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT) != 0, info.pTessellationState);
    keep_if(rasterizes, info.pViewportState);
    keep_if(rasterizes && subpass.depth_stencil.used(), info.pDepthStencilState);
    keep_if(rasterizes && std::ranges::any_of(subpass.colors, &spec::Reference::used), info.pColorBlendState);
    return info;
}

std::shared_ptr<GraphicsRecipe> recipe_for(Adversary& device, const VkGraphicsPipelineCreateInfo& info) {
    constexpr size_t most_recipes = 256;
    if (device.recipes.size() >= most_recipes)
        device.recipes.clear();
    auto recipe = std::make_shared<GraphicsRecipe>(device, info);
    return device.recipes.emplace(recipe->key, recipe).first->second;
}

VkPipeline pipeline_for(Adversary& device, GraphicsRecipe& recipe, uint32_t views) {
    VkPipeline& pipeline = recipe.pipelines[views & recipe.pass.pass.subpasses.front().view_mask];
    if (pipeline == VK_NULL_HANDLE) {
        recipe.info.renderPass = device.pass_cache->get(recipe.pass, views);
        check(device.next.vkCreateGraphicsPipelines(device.handle, VK_NULL_HANDLE, 1, &recipe.info, nullptr, &pipeline),
              "vkCreateGraphicsPipelines");
    }
    return pipeline;
}

} // namespace vksubpass::adversary
