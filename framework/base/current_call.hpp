// What the process is doing, for the report of a crash or a hang.
#pragma once

#include <atomic>

namespace vksubpass {

// The last Vulkan call that was begun.
inline std::atomic<const char*> current_call = nullptr;
// See note_setting_up().
inline std::atomic<bool> is_setting_up = false;
// A device is being destroyed, which is no case's doing.
inline std::atomic<bool> is_tearing_down = false;

// Just before a call. The name must last as long as the process, as a literal does.
inline void note_call(const char* name) {
    current_call.store(name, std::memory_order_relaxed);
}

// A layer case is setting up until it reaches the calls under test. A death before then is not the layer's answer.
inline void note_setting_up(bool setting_up) {
    is_setting_up = setting_up;
}

} // namespace vksubpass
