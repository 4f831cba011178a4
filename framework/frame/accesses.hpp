// The memory accesses of each kind of command.
#pragma once

#include "frame/program.hpp"

namespace vksubpass {

// Without their layouts. What the step is about comes first, and where its result goes comes last.
std::vector<PlaneAccess> accesses_of(const Frame& frame, const Step& step);

} // namespace vksubpass
