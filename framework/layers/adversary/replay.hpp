// Runs the held submissions on the driver, step by step.
#pragma once

#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {

// Returns once the device is done with them.
void run_held_commands(Adversary& device);

} // namespace vksubpass::adversary
