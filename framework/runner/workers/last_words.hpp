// What a worker says as it dies, or when the parent finds it hung.
#pragma once

#include "runner/workers/backtrace.hpp"

#include <nlohmann/json_fwd.hpp>

namespace vksubpass {

struct LastWords {
    std::string call;
    bool on_drivers_thread = false; // so the call only happened to be in progress
    bool setting_up = false;
    bool tearing_down = false;
    std::vector<StackFrame> frames;
};

// In a worker. They come as two lines of JSON: the first is sure to, and the second has the frames.
void report_deaths_to(int descriptor);
// In a worker that is about to exit of its own accord.
void expect_exit();

// In the parent: makes a hung worker say where it is, and die.
void ask_for_last_words(int process_id);
// Takes in a line from a worker. Returns whether it was part of its last words.
bool read_last_words(const nlohmann::json& line, LastWords& words);

// "tu_CmdNextSubpass2 < libvulkan_freedreno.so+0x1c2a4": the top frames, but for those of the C and C++ libraries.
std::string top_frames(const LastWords& words);
// A line for each frame.
std::string backtrace_text(const LastWords& words);

} // namespace vksubpass
