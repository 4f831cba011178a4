// Whether a frame can be run: by Vulkan's rules, and apart from those, by what this tool can compute and compare.
#pragma once

#include "frame/program.hpp"

namespace vksubpass {

// Exactly what the device needs for it. In features.cpp.
Features features_of(const Program& program);

// Why its Vulkan calls would be invalid; empty if they are valid, though perhaps racy.
std::string invalidity(const Program& program);

// Two subpasses that share an attachment or a transform feedback buffer, and have no path of dependencies between them.
// That is a race, and invalid besides. Empty if there are none. In paths.cpp.
std::string missing_path(const Program& program);

// Why the tool cannot run it or know its result, though Vulkan may allow it; empty if it can. In limits.cpp.
std::string beyond_the_tool(const Program& program);

// Throws SetupError, with the reason, unless the frame is well formed, valid and within the tool's reach.
Program valid_program(Frame frame);
// The same without the reason. A missing path makes it invalid too.
std::optional<Program> program_if_valid(Frame frame);

} // namespace vksubpass
