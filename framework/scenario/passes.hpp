// Derives the attachments, layouts and dependencies of a plan's render passes from its steps.
#pragma once

#include "scenario/plan.hpp"

namespace vksubpass {

// Fills in Plan::passes, and the layouts of the steps and stores.
void describe_passes(Plan& plan);

} // namespace vksubpass
