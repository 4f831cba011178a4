// The outcome of one case.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace vksubpass {

enum class Target { driver, layer };

enum class Status { pass, fail, skip, warn, crash, timeout, missing, expected_fail, unexpected_pass, known_flake };

// Whether the case went wrong once its dependency was taken away.
enum class Control { none, shown, hidden };

struct Finding {
    enum class Kind { wrong_data, missed, false_positive, wrong_id, error };

    Kind kind = Kind::error;
    std::string id; // the VUID or hazard name concerned
    std::string message;
};

// One layer or view of a resource that held wrong data, row by row.
struct Picture {
    std::string label;
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<uint32_t> expected;
    std::vector<uint32_t> actual;
};

// The render pass of a case that did not pass.
struct PassGraph {
    struct Edge {
        uint32_t src = 0; // a subpass, or VK_SUBPASS_EXTERNAL
        uint32_t dst = 0;
        std::string label;
        bool suspect = false; // the failure points at this dependency
    };

    std::string before; // the work ahead of the pass
    std::vector<std::string> subpasses;
    std::string after;
    std::vector<Edge> dependencies;
};

struct Result {
    std::string name;
    Target target = Target::driver;
    Status status = Status::pass;
    double seconds = 0;
    std::vector<std::string> required; // features and extensions
    std::vector<std::string> vuids;
    std::string reason; // one line: "driver: wrong data in 18 of 20 submissions", or what a skip lacks
    Control control = Control::none;
    uint32_t kept_in_order = 0; // races that the adversary could not reorder
    std::vector<Finding> findings;
    std::string details; // more to say, even of a pass: the messages that a layer case drew
    PassGraph graph;
    std::vector<Picture> pictures;
    std::optional<Status> observed; // what happened, where an expectation file changed the status
    std::string again;              // the command that repeats a case that did not pass
    // Of a failure or a warning: neutral facts that are the same from run to run, with ": " after the kind of finding.
    // "wrong data: READ_AFTER_WRITE FRAGMENT_SHADER -> VERTEX_SHADER between subpasses"
    std::string signature;
    std::string source;          // where the case is written: "suites/render/masks.cpp:12"
    bool cannot_fail = false;    // a layer case that can only pass or warn
    std::string defect;          // the known defect of the layer whose signs a failure has
    bool quarantined = false;    // skipped because it could endanger the device
    std::string expectation;     // where an expectation file changed the status: its comment, or else its name
    std::string observed_reason; // and the reason before that
    uint64_t occurrences = 0;    // of a cause that `fuzz` found: how many generated cases had it
};

// As in results.json: "driver", "ExpectedFail", "wrong_data".
std::string_view name_of(Target target);
std::string_view name_of(Status status);
std::string_view name_of(Finding::Kind kind);
// The reverse, in any letter case.
std::optional<Target> target_named(std::string_view name);
std::optional<Status> status_named(std::string_view name);
std::optional<Finding::Kind> kind_named(std::string_view name);

// Fail, Crash or Timeout: the subject did wrong.
bool is_defect(Status status);
// Whether it makes the exit status 1.
bool fails_run(Status status);

// What happened, whatever was expected.
Status observed_status(const Result& result);
// Whether it ended in a crash, a hang or a failed call, and not in a verdict.
bool is_mishap(const Result& result);
// "wrong data", "false positive"
std::string words_for(Finding::Kind kind);
// Gives a failure or a warning that has no signature one from its first finding.
void complete_signature(Result& result);

// The suites of results that no listed case has: what `fuzz` finds, and a crash while a device or a worker goes away.
constexpr std::string_view cause_suite = "cause";
constexpr std::string_view teardown_suite = "teardown";

std::string_view suite_of(std::string_view case_name);
// Whether it is "suite.case" in lower-case letters, digits and underscores.
bool is_case_name(std::string_view name);

} // namespace vksubpass
