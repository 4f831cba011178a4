// Baselines, skips and flakes, in deqp-runner's formats.
#pragma once

#include "report/report.hpp"

#include <memory>

namespace vksubpass {

struct ExpectationFiles {
    std::vector<std::string> baselines;
    std::vector<std::string> skips;
    std::vector<std::string> flakes;
    // Baselines with a condition: the library of the layer that loaded, or part of the driver's name and version.
    std::vector<std::pair<std::string, std::string>> layer_defects;
    std::vector<std::pair<std::string, std::string>> driver_defects;

    [[nodiscard]] std::vector<std::string> all() const;
};

class Expectations {
public:
    // Throws for a file that cannot be read, and for a bad line.
    explicit Expectations(const ExpectationFiles& files);
    ~Expectations();

    // Drops the baselines that are meant for other subjects.
    void narrow_to(const Report& run);
    // Why the case is not to run; empty if it is.
    [[nodiscard]] std::string skip_reason(const std::string& name) const;
    // What a file says of a case replaces whatever an earlier run's files did.
    void apply(Result& result);

    // How many failures each baseline excused, and how many the flakes did.
    [[nodiscard]] std::vector<std::string> notes_on_defects() const;
    // The entries that match no case in any suite, selected or not.
    [[nodiscard]] std::vector<std::string> stale_entries() const;

private:
    struct Baseline;
    class Expressions;

    std::vector<Baseline> baselines_; // the first to name a case counts
    std::unique_ptr<Expressions> skips_;
    std::unique_ptr<Expressions> flakes_;
    bool record_only_ = false;
    size_t excused_flakes_ = 0;
};

} // namespace vksubpass
