// What main() calls, in vksubpass and in its twin over mock suites.
#pragma once

namespace vksubpass {

// The whole program, over the suites and generators that are linked in. Returns the exit status.
int run_program(int count, char** words);

} // namespace vksubpass
