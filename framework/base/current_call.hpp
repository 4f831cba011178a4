// What a thread is doing, for the report of a crash or a hang.
#pragma once

#include <atomic>
#include <cstdint>

namespace vksubpass {

struct Activity {
    static constexpr int64_t present_case = -1;
    static constexpr int64_t teardown = -2;

    std::atomic<const char*> call = nullptr; // the last Vulkan call that it began
    // Who is charged with a crash: one of the two above, or the number of a later job whose device is being made.
    std::atomic<int64_t> owner = present_case;
    std::atomic<bool> setting_up = false;
};

// Of the thread that runs cases. A driver's own threads work for that thread, and so share it.
inline Activity activity_of_cases;
// Another thread of ours points this at an activity of its own.
inline thread_local Activity* activity = &activity_of_cases;
// How many devices other threads are destroying.
inline std::atomic<int> teardowns_in_progress = 0;

// Just before a call. The name must last as long as the process, as a literal does.
inline void note_call(const char* name) {
    activity->call.store(name, std::memory_order_relaxed);
}

// A layer case is setting up until it reaches the calls under test. A death before then is not the layer's answer.
inline void note_setting_up(bool setting_up) {
    activity->setting_up = setting_up;
}

} // namespace vksubpass
