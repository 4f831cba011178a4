#include "runner/workers/backtrace.hpp"

#include "base/environment.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <stacktrace>

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace vksubpass {

std::vector<StackFrame> interrupted_frames() {
    constexpr size_t deepest = 28;
    std::vector<StackFrame> frames;
    for (const std::stacktrace_entry& entry : std::stacktrace::current(0, deepest)) {
        StackFrame frame{.function = entry.description()};
        if (entry.source_line() != 0)
            frame.source = fmt::format("{}:{}", entry.source_file(), entry.source_line());
#ifndef _WIN32
        if (Dl_info info{}; dladdr(reinterpret_cast<void*>(entry.native_handle()), &info) != 0) {
            frame.library = std::filesystem::path(info.dli_fname).filename().string();
            frame.offset = fmt::format("{:#x}", entry.native_handle() - reinterpret_cast<uintptr_t>(info.dli_fbase));
        }
#endif
        if (entry && entry.native_handle() != 0)
            frames.push_back(std::move(frame));
    }
    // The handler's frames are this program's, and the system's return from the handler follows them.
    const std::string own = executable_path().filename().string();
    const auto last = std::ranges::find_if(frames, [&](const StackFrame& frame) { return frame.library != own; });
    frames.erase(frames.begin(), last == frames.end() ? last : last + 1);
    return frames;
}

} // namespace vksubpass
