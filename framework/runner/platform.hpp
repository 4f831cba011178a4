// The little that the runner needs from the operating system and the standard library lacks.
#pragma once

#include <cstdio>
#include <string>

namespace vksubpass {

#ifdef _WIN32
constexpr bool can_fork = false;
#else
constexpr bool can_fork = true;
#endif

bool is_terminal(std::FILE* stream);
// The processors that this process may use.
unsigned usable_cores();
// "signal 11 (Segmentation fault)" or "exit status 3", from the status that reproc gives.
std::string describe_exit(int status);

// In the parent, before it starts workers.
void prepare_to_spawn();
// In a worker: leaves interrupts to the parent and dies with it. Returns the real standard output, and sends whatever
// a driver prints there to standard error.
std::FILE* become_worker();

} // namespace vksubpass
