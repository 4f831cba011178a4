// The Vulkan call in progress, for the report of a crash or a hang.
#pragma once

#include <atomic>

namespace vksubpass {

// The call of the thread that runs cases. A driver's own threads work for that call, and so share it.
inline std::atomic<const char*> call_of_case = nullptr;
// Another thread of ours points this at a variable of its own.
inline thread_local std::atomic<const char*>* call_of_thread = &call_of_case;

// Just before a call. The name must last as long as the process, as a literal does.
inline void note_call(const char* name) {
    call_of_thread->store(name, std::memory_order_relaxed);
}

} // namespace vksubpass
