// Suites and their cases. A suite is listed only when a selection can match it, and a case is built only when needed.
#pragma once

#include "cases/result.hpp"

#include <functional>
#include <memory>
#include <source_location>
#include <span>
#include <string_view>

namespace vksubpass {

namespace gpu {
class Session;
}

// What is true of a case whatever its result, as pairs such as {"boundary", "into the pass"}. A name may come several
// times. A problem is described by the facts that its cases share and their passing neighbours lack.
using Facts = std::vector<std::pair<std::string, std::string>>;

// What a case is about; none of it needs a device.
struct Topics {
    std::vector<std::string> required; // the features and extensions that its device has on
    std::vector<std::string> withheld; // those that it deliberately leaves off
    std::vector<std::string> vuids;
    Facts facts;
    uint32_t size = 0; // the smallest case of a problem is its simplest
};

// A frame or a call, together with the code that runs and judges it.
class Check {
public:
    virtual ~Check() = default;

    [[nodiscard]] virtual Topics topics() const = 0;
    // That part of the topics alone, which may be far quicker to find.
    [[nodiscard]] virtual std::vector<std::string> required() const { return topics().required; }
    // The commands and exact create-info values, for --explain.
    [[nodiscard]] virtual std::string explain() const = 0;
    // Fills in the status, reason, signature, control, findings and figures. Throws Unsupported, SetupError
    // or VulkanError.
    [[nodiscard]] virtual Result run(gpu::Session& session) const = 0;
    // For a driver case: leaves its device in the session, for run() to find.
    virtual void make_device(gpu::Session& /*session*/) const {}
};

struct Case {
    std::string name; // "suite.case"
    std::function<std::unique_ptr<Check>()> build;
    uint64_t device_key = 0;     // layer cases with the same key use the same device, and so run one after another
    std::source_location source; // the line that added it, which a failure shows
};

struct Suite {
    std::string_view name;
    Target target;
    std::string_view purpose;
    std::function<std::vector<Case>()> cases;
};

// For the SUITE macros, at static initialisation.
bool register_suite(Suite suite);
// Every suite, by name.
std::span<const Suite> suites();

// These three list a suite once in a process, since for some that takes a while. They are for one thread only.
const std::vector<Case>& cases_of(const Suite& suite);
// The topics of the case with a result's name; none where there is no such case.
Topics listed_topics(const Result& result);
// Those of the names that no case has.
std::vector<std::string> unknown_cases(const std::vector<std::string>& names);

} // namespace vksubpass
