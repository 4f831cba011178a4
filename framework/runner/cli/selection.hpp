// From what the command line asks for to a list of cases.
#pragma once

#include "cases/catalog.hpp"
#include "runner/workers/job.hpp"

#include <set>

namespace vksubpass {

struct Criteria {
    std::vector<std::string> patterns; // each must match some case
    std::set<Target> targets;          // empty for the default
    std::vector<std::string> features;
    std::vector<std::string> without;
    std::vector<std::string> vuids;
    bool quick = false; // only the cases of suites/quick.txt
    // The patterns of an outside runner, which narrow the selection further.
    std::optional<std::vector<std::string>> included;
    std::vector<std::string> excluded;
};

struct PlannedCase {
    const Case* item = nullptr;
    std::string_view purpose;
    Job job;
    uint64_t device = 0; // once the run has begun: the same for cases that use the same device
};

// The cases of one run, and what they are a part of.
struct Selection {
    std::vector<PlannedCase> cases;
    Part part;
};

// Driver cases first, then by suite. Throws SetupError, with the cause, where nothing matches.
std::vector<PlannedCase> select_cases(const Criteria& criteria);
// Whether a case meets --feature, --without and --vuid.
bool meets(const Criteria& criteria, const Topics& topics);
// Throws SetupError for a name in --feature or --without that is no feature's.
void require_known_features(const Criteria& criteria);
// Deals the cases that the criteria chose out in turn, as GoogleTest does.
Selection take_shard(std::vector<PlannedCase> cases, const Criteria& criteria, Shard shard);

// The text of --explain.
std::string explanation(const PlannedCase& planned);

} // namespace vksubpass
