// Judges synchronization validation by the messages that a scenario draws on the null driver.
#pragma once

#include "cases/catalog.hpp"
#include "gpu/instance.hpp"
#include "scenario/plan.hpp"

namespace vksubpass {

// A plan without a race must draw nothing, and one with a certain race a hazard of that kind.
Result judge_hazards(const Plan& plan, std::span<const gpu::Message> messages);

// A key that the failures of one defect share; a failure's reason ends with it.
std::string hazard_cause(const Plan& plan, const Finding& finding);

Result run_on_layer(const Plan& plan, gpu::Session& session);

// What the model expects of the layer, for --explain.
std::string explain_races(const Plan& plan);

} // namespace vksubpass
