// Generated usage values: how they are drawn, simplified, saved and put down to a cause.
#pragma once

#include "cases/generator.hpp"
#include "spec/usage.hpp"

namespace vksubpass::usage {

// What a subpass does with the one attachment that a generated pass may have.
enum class Role { none, color, input, color_and_input, preserve };
constexpr size_t role_count = 5;
constexpr size_t longest_list = 64;

Role role_of(const spec::Subpass& subpass);
// Also adds or removes the attachment.
void set_role(spec::RenderPass& pass, size_t index, Role role);

// Why the model could not judge the call, or the null driver not make it; empty where both can.
std::string unfitness(const spec::Usage& usage);

spec::Usage generate(uint64_t seed, uint64_t index);
std::vector<spec::Usage> simpler(const spec::Usage& usage);
std::string cause_of(const spec::Usage& usage, const Result& failure);

nlohmann::json save(const spec::Usage& usage);
// Throws SetupError.
spec::Usage load(const nlohmann::json& saved);

std::unique_ptr<Specimen> specimen_of(spec::Usage usage);

} // namespace vksubpass::usage
