// The memory accesses of each kind of command.
#pragma once

#include "frame/program.hpp"

namespace vksubpass {

// Without their layouts. Callers rely on the order: a copy's source, or what a draw's shader reaches or takes as
// inputs, comes first, and a copy's destination, or a draw's outputs, last.
std::vector<PlaneAccess> accesses_of(const Frame& frame, const Step& step);

} // namespace vksubpass
