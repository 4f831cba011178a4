// The stack of a thread that has been sent a signal.
#pragma once

#include <string>
#include <vector>

namespace vksubpass {

struct StackFrame {
    std::string function; // empty where the library has no symbols
    std::string library;  // without its folder
    std::string offset;   // in the library, as addr2line takes it
    std::string source;   // "file:line", where the library has debug information
};

// For a signal handler: the frames that the signal interrupted, the innermost first.
std::vector<StackFrame> interrupted_frames();

} // namespace vksubpass
