// A case as a C program that needs nothing but Vulkan. It is a transcript of the calls that running the case makes.
#pragma once

#include "cases/generator.hpp"
#include "gpu/settings.hpp"

namespace vksubpass {

// Of the settings, the seed, --repeat, --external-barriers and --record-only count.
// It loads the null driver, and no other.
std::string exported_program(const Specimen& specimen, std::string_view name, const Settings& settings);

} // namespace vksubpass
