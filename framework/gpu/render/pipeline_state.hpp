// All that a step's graphics pipeline depends on. Steps with equal states, in any case, can share one.
#pragma once

#include "scenario/plan.hpp"

namespace vksubpass::gpu {

struct PipelineState {
    PipelineState(const Plan& plan, const Step& step, bool may_be_slow);

    const Kind* kind;
    uint32_t variants;
    uint32_t subpass;
    uint32_t target = nowhere; // the one of the subpass's colour attachments that it writes
    Size size;
    uint32_t margin;
    bool rasterizes;
    bool multisampled;
    bool feedback_loop = false;
    // Without what compatibility ignores. Dependencies count, so few cases but the spellings of one scenario agree
    // here.
    spec::RenderPass pass;

    bool operator==(const PipelineState&) const = default;
};

// The switches of a step's shaders.
uint32_t variants_of(const Plan& plan, const Step& step, bool may_be_slow);

// The place of a store among a step's colour or input attachments.
uint32_t index_among(std::span<const spec::Reference> references, const Pass& pass, uint32_t store);

} // namespace vksubpass::gpu
