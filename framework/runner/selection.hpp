// From what the command line asks for to a list of cases.
#pragma once

#include "cases/catalog.hpp"
#include "runner/job.hpp"

#include <set>

namespace vksubpass {

struct Criteria {
    std::vector<std::string> patterns; // each must match some case
    std::set<Target> targets;          // empty for the default
    std::vector<std::string> features;
    std::vector<std::string> without;
    std::vector<std::string> vuids;
    // The patterns of an outside runner, which narrow the selection further.
    std::optional<std::vector<std::string>> included;
    std::vector<std::string> excluded;
};

struct PlannedCase {
    const Case* item = nullptr;
    std::string_view purpose;
    Job job;
};

// Lists a suite once in a process, since for some that takes a while. For one thread only.
const std::vector<Case>& cases_of(const Suite& suite);

// Driver cases first, then by suite. Throws SetupError, with the cause, where nothing matches.
std::vector<PlannedCase> select_cases(const Criteria& criteria);
// Whether a case meets --feature, --without and --vuid.
bool meets(const Criteria& criteria, const Topics& topics);
// Throws SetupError for a name in --feature or --without that is no feature's.
void require_known_features(const Criteria& criteria);
// Deals the cases out in turn, as GoogleTest does.
std::vector<PlannedCase> take_shard(std::vector<PlannedCase> cases, Shard shard);
// Those of the names that no case has.
std::vector<std::string> unknown_cases(const std::vector<std::string>& names);

// The text of --explain.
std::string explanation(const PlannedCase& planned);

} // namespace vksubpass
