// A worker process, seen from the parent: lines go in, lines come out, and it may end at any time.
#pragma once

#include <chrono>
#include <optional>
#include <string>

struct reproc_t;

namespace vksubpass {

using Seconds = std::chrono::duration<double>;

// On Linux it dies with the thread that made it. Its time limits count only the time for which this process ran.
class Process {
public:
    struct Ending {
        bool hung = false; // it was still running, and was killed
        int status = 0;
        std::string last_output;
    };

    Process();
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    void send(std::string_view line);
    // Tells it that no more will come.
    void close_input();
    // Empty where the process ends or the time runs out first. With `unhurried`, it lets a few lines gather before
    // it reads, which saves waking up for each. Throws Stopped.
    std::optional<std::string> receive(Seconds limit, bool unhurried = false);
    // Kills it if it is still there after the limit.
    Ending end(Seconds limit);
    [[nodiscard]] bool has_closed_replies() const { return !replies_open_; }
    [[nodiscard]] int id() const;

private:
    // Returns how long that took.
    Seconds read_some(std::chrono::milliseconds patience);

    reproc_t* handle_;
    std::string replies_;
    size_t consumed_ = 0;
    std::string last_output_;
    bool replies_open_ = true;
    bool output_open_ = true;
};

// What workers print is passed on to standard error, up to this many bytes in all. There is no limit at first.
void limit_worker_output(size_t bytes);

} // namespace vksubpass
