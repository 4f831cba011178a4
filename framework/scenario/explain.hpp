// A plan in words, for someone who has to rebuild it by hand.
#pragma once

#include "scenario/plan.hpp"

namespace vksubpass {

std::string explain(const Plan& plan);

} // namespace vksubpass
