// Runs a frame on a device.
#pragma once

#include "frame/oracle.hpp"
#include "gpu/instance.hpp"

#include <chrono>

namespace vksubpass::gpu {

struct RunOptions {
    uint32_t spin = 0; // rounds of idle work in each invocation of a shader that others wait for
    std::chrono::duration<double> timeout{60};
    size_t kept_pipelines = 0; // for later frames on the device whose render pass is compatible
    bool with_data = true;     // false where nothing is executed, so that the bytes do not matter
    bool submits = true;
};

class Executor {
public:
    // Makes every object that the frame needs, on a device with exactly its features. Throws Unsupported or
    // VulkanError. The program must be valid, and must outlive this.
    Executor(Instance& instance, const Program& program, const RunOptions& options);
    ~Executor();

    [[nodiscard]] VkDevice device() const;

    // Records, submits and waits. Gives the final contents, of which those that are not read back are empty.
    Contents run(Round round);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace vksubpass::gpu
