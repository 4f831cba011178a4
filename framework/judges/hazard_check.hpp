// Judges synchronization validation by the messages that a frame draws on the null driver.
#pragma once

#include "frame/program.hpp"
#include "judges/layer_verdict.hpp"

namespace vksubpass {

// As opposed to a message about valid usage.
bool is_hazard(const gpu::Message& message);

// A frame without a race must draw nothing, and one with a certain race a hazard of that kind and nothing else.
LayerVerdict judge_hazards(const Program& program, std::span<const gpu::Message> messages);

// Throws SetupError if the layer proves deaf to one of the settings that these cases need.
Result run_on_layer(const Program& program, gpu::Session& session);

// What the model expects of the layer, for --explain.
std::string explain_races(const Program& program);

} // namespace vksubpass
