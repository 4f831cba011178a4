// A graphics pipeline's create info, kept so that the pipeline can be made for an isolated pass and any of its views.
#pragma once

#include "layers/adversary/passes.hpp"

namespace vksubpass::adversary {

// The parts of a create info that Vulkan does not ignore; the others may point anywhere.
VkGraphicsPipelineCreateInfo without_ignored_state(VkGraphicsPipelineCreateInfo info, const spec::Subpass& subpass);
bool is_dynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state);

// Isolated passes have no dependencies of their own, so passes that differ in theirs share one recipe.
// It takes the module of each stage.
std::shared_ptr<GraphicsRecipe> recipe_for(Adversary& device, const VkGraphicsPipelineCreateInfo& info,
                                           std::span<const std::shared_ptr<const Module>> modules);

// Its scissors are dynamic.
VkPipeline pipeline_for(Adversary& device, GraphicsRecipe& recipe, uint32_t views);

} // namespace vksubpass::adversary
