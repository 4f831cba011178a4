// Generated calls for the validation layer: how they are drawn and simplified, and which can be judged.
#pragma once

#include "spec/usage.hpp"

namespace vksubpass::usage {

// What a subpass does with the one attachment that a generated pass may have.
enum class Role { none, color, input, color_and_input, preserve };
constexpr size_t role_count = 5;

// Also adds or removes the attachment.
void set_role(spec::RenderPass& pass, size_t index, Role role);

// Why the model could not judge the call, or the null driver not make it; empty where both can.
std::string unfitness(const spec::Usage& usage);
// The same, and its render passes are valid unless their creation is the call.
bool is_fit(const spec::Usage& usage);

spec::Usage generate(uint64_t seed, uint64_t index);
// The boldest step first. Each is fit.
std::vector<spec::Usage> simpler(const spec::Usage& usage);

} // namespace vksubpass::usage
