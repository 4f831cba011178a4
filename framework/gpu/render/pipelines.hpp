// The graphics pipeline of a step.
#pragma once

#include "gpu/render/workbench.hpp"

namespace vksubpass::gpu {

// Whether it draws one quad, and not something for each cell.
bool draws_quad(const Kind& kind);

// One of the workbench's pipelines, made if need be. `pass` is one that the state describes.
VkPipeline pipeline_for(Workbench& bench, PipelineState state, VkRenderPass pass);

} // namespace vksubpass::gpu
