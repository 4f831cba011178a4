// Runs submissions on the driver, step by step. Each function returns once the device is done.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

void replay(Adversary& device, std::span<const Submission> submissions);
// Takes a swapchain's image into the layout for presentation.
void make_presentable(Adversary& device, Image& image);

} // namespace vksubpass::adversary
