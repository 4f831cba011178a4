// The ways in which a run or a case ends early, other than by a failed Vulkan call.
#pragma once

#include <stdexcept>

namespace vksubpass {

// The run cannot be made as asked: exit status 2.
struct SetupError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// The device or the layer lacks what the case needs: the case is skipped, with this reason.
struct Unsupported : std::runtime_error {
    using std::runtime_error::runtime_error;
};

} // namespace vksubpass
