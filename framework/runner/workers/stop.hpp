// Ending a run early, from a signal or from any of its threads.
#pragma once

#include <exception>
#include <string>

namespace vksubpass {

// Unwinds a thread once a stop has been asked for.
struct Stopped : std::exception {};

// From now on SIGINT, SIGTERM and SIGHUP ask for a stop. With `only_once`, the next one kills the process.
void stop_on_signals(bool only_once);
// The first reason stands.
void request_stop(const std::string& reason);
void throw_if_stopped();
// Empty while nothing has asked for a stop.
std::string stop_reason();

} // namespace vksubpass
