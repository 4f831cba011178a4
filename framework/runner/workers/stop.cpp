#include "runner/workers/stop.hpp"

#include <atomic>
#include <csignal>
#include <mutex>

namespace vksubpass {
namespace {

std::atomic<bool> stopping;
std::atomic<bool> catch_only_once;
std::mutex reason_mutex;
std::string first_reason;

// NOLINTNEXTLINE(bugprone-signal-handler): lock-free atomics are safe here
void on_signal(int number) {
    stopping = true;
    std::signal(number, catch_only_once ? SIG_DFL : on_signal);
}

} // namespace

void stop_on_signals(bool only_once) {
    catch_only_once = only_once;
    std::signal(SIGINT, on_signal);
    std::signal(SIGTERM, on_signal);
#ifdef SIGHUP
    if (std::signal(SIGHUP, on_signal) == SIG_IGN) // under nohup
        std::signal(SIGHUP, SIG_IGN);
#endif
}

void request_stop(const std::string& reason) {
    const std::scoped_lock lock(reason_mutex);
    if (!stopping.exchange(true))
        first_reason = reason;
}

void throw_if_stopped() {
    if (stopping)
        throw Stopped();
}

std::string stop_reason() {
    const std::scoped_lock lock(reason_mutex);
    return stopping && first_reason.empty() ? "interrupted" : first_reason;
}

} // namespace vksubpass
