// The graphics pipeline of a step. It cannot be kept, because dependencies count towards render pass compatibility.
#pragma once

#include "gpu/render/workbench.hpp"
#include "scenario/plan.hpp"

namespace vksubpass::gpu {

// The switches of its shaders.
uint32_t variants_of(const Plan& plan, const Step& step);
// Whether it draws one quad, and not something for each cell.
bool draws_quad(const Kind& kind);

VkPipeline make_pipeline(Workbench& bench, Owner& owner, const Plan& plan, const Step& step, VkRenderPass pass,
                         bool slow);

// The place of a store among a step's colour or input attachments.
uint32_t index_among(std::span<const spec::Reference> references, const Pass& pass, uint32_t store);

} // namespace vksubpass::gpu
