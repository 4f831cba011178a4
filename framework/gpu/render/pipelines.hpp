// The graphics pipeline of a draw.
#pragma once

#include "frame/shader_modules.hpp"
#include "gpu/render/owner.hpp"

namespace vksubpass::gpu {

// All that it depends on. Draws with equal states, in any case, can share one.
struct GraphicsState {
    GraphicsState(const Program& program, const Step& step, bool delays);

    std::vector<ShaderModule> modules;
    Draw draw; // without its resources
    uint32_t subpass;
    Size size;
    uint32_t margin;
    // Without what compatibility ignores. Dependencies count, so few cases but the spellings of one scenario agree
    // here.
    spec::RenderPass pass;

    bool operator==(const GraphicsState&) const = default;
};

VkPipeline make_graphics_pipeline(DeviceCache& cache, Owner& owner, const GraphicsState& state, VkRenderPass pass,
                                  const std::string& name);

} // namespace vksubpass::gpu
