// Runs a plan on a device.
#pragma once

#include "gpu/instance.hpp"
#include "scenario/expected.hpp"

#include <chrono>

namespace vksubpass::gpu {

struct RenderOptions {
    uint32_t spin = 0; // rounds of idle work in each invocation of a producer
    std::chrono::duration<double> timeout{60};
    size_t kept_pipelines = 0; // for later plans on the device whose render pass is compatible
};

class Renderer {
public:
    // Makes every object that the plan needs, on a device with exactly its features. Throws Unsupported or VulkanError.
    Renderer(Instance& instance, const Plan& plan, const RenderOptions& options);
    ~Renderer();

    [[nodiscard]] VkDevice device() const;

    // Records, submits and waits. Gives the final contents, of which those that cannot be read back are empty.
    Contents run(Round round, const Contents& initial);

private:
    class Objects;
    std::unique_ptr<Objects> objects_;
};

} // namespace vksubpass::gpu
