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

// What is true of a case whatever its result, as pairs such as {"boundary", "into the pass"}. A name may come several
// times. A problem is described by the facts that its cases share and their passing neighbours lack.
using Facts = std::vector<std::pair<std::string, std::string>>;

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
    PassGraph graph;
    std::vector<Picture> pictures;
    std::optional<Status> observed; // what happened, where an expectation file changed the status
    std::string again;              // the command that repeats a case that did not pass
    // Of a failure or a warning: neutral facts that are the same from run to run, with ": " after the kind of finding.
    // "wrong data: READ_AFTER_WRITE FRAGMENT_SHADER -> VERTEX_SHADER between subpasses"
    std::string signature;
    std::string source;       // where the case is written: "suites/render/masks.cpp:12"
    bool cannot_fail = false; // a layer case that can only pass or warn
    Facts facts;              // from the case's topics
    uint32_t size = 0;        // likewise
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

std::string_view suite_of(std::string_view case_name);
// Whether it is "suite.case" in lower-case letters, digits and underscores.
bool is_case_name(std::string_view name);

} // namespace vksubpass
