#pragma once

#include <string>
#include <vector>

namespace vksubpass {

// The whole program, over the suites and generators that are linked in. Returns the exit status.
int run_program(const std::vector<std::string>& arguments);

} // namespace vksubpass
