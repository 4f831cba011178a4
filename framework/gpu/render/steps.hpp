// The pipelines and descriptors of a plan's steps, and the commands that run them.
#pragma once

#include "gpu/render/renderer.hpp"
#include "gpu/render/stores.hpp"

namespace vksubpass::gpu {

class Steps {
public:
    Steps(Workbench& bench, Owner& owner, const Plan& plan, const Stores& stores, std::span<const VkRenderPass> passes,
          const RenderOptions& options);

    void record(VkCommandBuffer commands, uint32_t index, Round round) const;

private:
    struct Prepared {
        Program program;
        VkDescriptorSet set = VK_NULL_HANDLE;
        VkDeviceAddress build_input = 0;
    };

    // One step as it is being recorded.
    struct Recorder;

    [[nodiscard]] VkDescriptorSet describe(const Step& step) const;

    Workbench& bench_;
    const Plan& plan_;
    const Stores& stores_;
    uint32_t spin_;
    std::vector<Prepared> prepared_;
};

} // namespace vksubpass::gpu
