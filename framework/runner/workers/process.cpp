#include "runner/workers/process.hpp"

#include "base/environment.hpp"
#include "base/errors.hpp"
#include "runner/workers/executor.hpp"
#include "runner/workers/stop.hpp"

#include <array>
#include <atomic>
#include <reproc/reproc.h>
#include <thread>
#include <utility>

namespace vksubpass {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto stop_check_interval = 50ms;
constexpr size_t last_output_size = 3000;

std::atomic<int64_t> output_allowance = INT64_MAX;

} // namespace

void limit_worker_output(size_t bytes) {
    output_allowance = static_cast<int64_t>(bytes);
}

// Never a bare fork: that would close the descriptors of a preloaded library, such as a DRM shim, under it.
Process::Process() : handle_(reproc_new()) {
    static const std::u8string program = executable_path().u8string();
    const std::string argument(worker_argument);
    const char* const arguments[] = {reinterpret_cast<const char*>(program.c_str()), argument.c_str(), nullptr};
    reproc_options options{};
    options.redirect.err.type = REPROC_REDIRECT_PIPE;
    options.stop.first = {.action = REPROC_STOP_KILL, .timeout = 5000};
    const int started = reproc_start(handle_, arguments, options);
    if (started < 0) {
        reproc_destroy(handle_);
        throw SetupError(std::string("cannot start a worker: ") + reproc_strerror(started));
    }
}

Process::~Process() {
    reproc_destroy(handle_);
}

void Process::send(std::string_view line) {
    while (!line.empty()) {
        const int written = reproc_write(handle_, reinterpret_cast<const uint8_t*>(line.data()), line.size());
        throw_if_stopped();
        if (written < 0)
            return; // it has died, which receive() will find
        line.remove_prefix(written);
    }
}

void Process::close_input() {
    reproc_close(handle_, REPROC_STREAM_IN);
}

int Process::id() const {
    return reproc_pid(handle_);
}

std::optional<std::string> Process::receive(Seconds limit, bool unhurried) {
    for (size_t searched = consumed_;;) {
        if (const size_t end = replies_.find('\n', searched); end != std::string::npos) {
            const size_t start = std::exchange(consumed_, end + 1);
            return replies_.substr(start, end - start);
        }
        throw_if_stopped();
        if (!replies_open_)
            return std::nullopt;
        replies_.erase(0, std::exchange(consumed_, 0));
        searched = replies_.size();
        if (std::exchange(unhurried, false))
            std::this_thread::sleep_for(500us);
        limit -= read_some(stop_check_interval);
        if (replies_.size() == searched && limit < 0s)
            return std::nullopt;
    }
}

Seconds Process::read_some(std::chrono::milliseconds patience) {
    const auto start = Clock::now();
    reproc_event_source source{.process = handle_, .interests = REPROC_EVENT_OUT | REPROC_EVENT_ERR};
    if (reproc_poll(&source, 1, static_cast<int>(patience.count())) <= 0)
        source.events = 0;
    std::array<char, 65536> buffer;
    const auto read = [&](REPROC_STREAM stream, bool& open) {
        const int size = reproc_read(handle_, stream, reinterpret_cast<uint8_t*>(buffer.data()), buffer.size());
        open = size != REPROC_EPIPE;
        return std::string_view(buffer.data(), std::max(size, 0));
    };
    if ((source.events & REPROC_EVENT_ERR) != 0) {
        const std::string_view text = read(REPROC_STREAM_ERR, output_open_);
        if (output_allowance.fetch_sub(std::ssize(text)) >= std::ssize(text))
            std::fwrite(text.data(), 1, text.size(), stderr);
        last_output_ += text;
        last_output_.erase(0, last_output_.size() - std::min(last_output_.size(), last_output_size));
    }
    if ((source.events & REPROC_EVENT_OUT) != 0)
        replies_ += read(REPROC_STREAM_OUT, replies_open_);
    // Any more than this was a pause of the whole run.
    return std::min<Seconds>(Clock::now() - start, 2 * stop_check_interval);
}

Process::Ending Process::end(Seconds limit) {
    int status = REPROC_ETIMEDOUT;
    do {
        throw_if_stopped();
        if (output_open_ || replies_open_)
            limit -= read_some(stop_check_interval);
        else
            limit -= stop_check_interval;
        status = reproc_wait(handle_, output_open_ || replies_open_ ? 0 : stop_check_interval.count());
    } while (status < 0 && limit > 0s);
    // A signal to the whole group may have ended it, which is then no crash.
    throw_if_stopped();
    read_some(0ms);
    if (status < 0)
        reproc_kill(handle_);
    return {.hung = status < 0, .status = status, .last_output = last_output_};
}

} // namespace vksubpass
