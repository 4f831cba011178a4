// Random frames that every legal driver must pass.
#pragma once

#include "frame/frame.hpp"

namespace vksubpass {

// 2 to 12 subpasses, with dependencies of which none can be spared. Depends on nothing but its arguments.
Frame generate_frame(uint64_t seed, uint64_t index);

} // namespace vksubpass
