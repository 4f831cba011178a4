#include "runner/process.hpp"

#include "base/environment.hpp"
#include "gpu/errors.hpp"
#include "runner/executor.hpp"
#include "runner/platform.hpp"
#include "runner/stop.hpp"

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

Process::Process(bool may_fork) : handle_(reproc_new()) {
    static const std::u8string program = executable_path().u8string();
    const std::string argument(worker_argument);
    const char* const arguments[] = {reinterpret_cast<const char*>(program.c_str()), argument.c_str(), nullptr};
    reproc_options options{};
    options.redirect.err.type = REPROC_REDIRECT_PIPE;
    options.stop.first = {REPROC_STOP_KILL, 5000};
    options.fork = may_fork && can_fork;
    std::fflush(nullptr);
    const int started = reproc_start(handle_, options.fork ? nullptr : arguments, options);
    if (started < 0) {
        reproc_destroy(handle_);
        throw SetupError(std::string("cannot start a worker: ") + reproc_strerror(started));
    }
    if (options.fork && started == 0)
        std::exit(serve_as_worker());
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

std::optional<std::string> Process::receive(Seconds limit, bool unhurried) {
    const auto deadline = Clock::now() + limit;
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
        read_some(stop_check_interval);
        // Only after a read, since the parent itself may have been held up.
        if (replies_.size() == searched && Clock::now() > deadline)
            return std::nullopt;
    }
}

void Process::read_some(std::chrono::milliseconds patience) {
    reproc_event_source source{handle_, REPROC_EVENT_OUT | REPROC_EVENT_ERR, 0};
    if (reproc_poll(&source, 1, static_cast<int>(patience.count())) <= 0)
        return;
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
}

Process::Ending Process::end(Seconds limit) {
    reproc_close(handle_, REPROC_STREAM_IN);
    const auto deadline = Clock::now() + limit;
    int status = REPROC_ETIMEDOUT;
    do {
        throw_if_stopped();
        read_some(stop_check_interval);
        // For a forked child reproc_wait ignores its time limit, so it is asked only once the child is going.
        if (!replies_open_)
            status = reproc_wait(handle_, output_open_ ? 0 : stop_check_interval.count());
    } while (status < 0 && Clock::now() < deadline);
    read_some(0ms);
    if (status < 0)
        reproc_kill(handle_);
    return {status < 0, status, last_output_};
}

} // namespace vksubpass
