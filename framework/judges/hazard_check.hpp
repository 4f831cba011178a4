// Judges synchronization validation by the messages that a scenario draws on the null driver.
#pragma once

#include "cases/catalog.hpp"
#include "frame/program.hpp"
#include "gpu/instance.hpp"

namespace vksubpass {

// A frame without a race must draw nothing, and one with a certain race a hazard of that kind.
Result judge_hazards(const Program& program, std::span<const gpu::Message> messages);

Result run_on_layer(const Program& program, gpu::Session& session);

// What the model expects of the layer, for --explain.
std::string explain_races(const Program& program);

} // namespace vksubpass
