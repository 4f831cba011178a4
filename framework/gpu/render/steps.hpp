// The pipelines and descriptors of a plan's steps, and the commands that run them.
#pragma once

#include "gpu/render/stores.hpp"

namespace vksubpass::gpu {

class Steps {
public:
    // `spin` is the rounds of idle work in each invocation of a step that another has to wait for.
    Steps(Workbench& bench, Owner& owner, const Plan& plan, const Stores& stores, std::span<const VkRenderPass> passes,
          uint32_t spin);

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
