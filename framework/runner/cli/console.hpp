// What a person sees of a run.
#pragma once

#include "report/report.hpp"

#include <chrono>

namespace vksubpass {

class Console {
public:
    explicit Console(bool verbose);

    // As it comes: when verbose, any result in full; otherwise the first few failures, in a line of progress each.
    void show(const Result& result);
    // Whether it is time for another progress line: often on a terminal, seldom in a log.
    [[nodiscard]] bool wants_progress() const;
    void progress(const std::string& text);
    // The problems, and then the totals.
    void summarise(const Report& report);

private:
    void clear_progress();

    bool verbose_;
    bool terminal_;
    bool shown_any_ = false;
    std::chrono::steady_clock::time_point last_progress_ = std::chrono::steady_clock::now();
    size_t progress_width_ = 0;
    size_t failures_shown_ = 0;
};

// "FAIL name  reason", and its details below.
std::string in_full(const Result& result);
// Prints "vksubpass: ..." on standard error.
void complain(std::string_view problem);

} // namespace vksubpass
