#include "report/problems.hpp"

#include "report/traits.hpp"

#include <algorithm>
#include <set>
#include <tuple>

namespace vksubpass {
namespace {

using Severity = Problem::Severity;

// Results of different families are never one problem.
struct Family {
    Severity severity = Severity::failure;
    Target subject = Target::driver;
    std::string title;
    std::string cause;      // the name that `fuzz` gave it
    bool divisible = false; // it may hold several problems, which only the cases' facts can tell apart

    auto operator<=>(const Family&) const = default;
};

Severity severity_of(const Result& result) {
    if (result.observed)
        return Severity::known;
    return result.status == Status::warn ? Severity::warning : Severity::failure;
}

std::optional<Family> family_of(const Result& result) {
    if (result.status == Status::unexpected_pass)
        return Family{.subject = result.target, .title = "a baseline expects a failure, and there was none"};
    const Status status = observed_status(result);
    if (!is_defect(status) && status != Status::warn)
        return std::nullopt;
    Family family{.severity = severity_of(result),
                  .subject = result.target,
                  .title = result.signature,
                  .cause = result.occurrences != 0 ? result.name : ""};
    if (!result.findings.empty() && !is_mishap(result)) {
        const Finding& first = result.findings[0];
        const bool is_data = first.kind == Finding::Kind::wrong_data;
        family.subject = is_data ? Target::driver : Target::layer;
        family.title = words_for(first.kind) + (is_data || first.id.empty() ? "" : ": " + first.id);
        family.divisible = family.severity == Severity::failure;
    }
    if (!result.expectation.empty())
        family.title = result.expectation;
    return family;
}

struct Member {
    const Result* result;
    size_t features;
    uint32_t size;
};

Problem problem_of(const Family& family, std::vector<Member> members) {
    std::ranges::sort(members, {}, [](const Member& it) { return std::tie(it.features, it.size, it.result->name); });
    Problem problem{.severity = family.severity, .subject = family.subject, .title = family.title};
    std::set<std::string_view> signatures;
    for (const auto& [result, features, size] : members) {
        problem.cases.push_back(result->name);
        problem.count += std::max<uint64_t>(result->occurrences, 1);
        signatures.insert(result->signature);
    }
    if (signatures.size() == 1 && family.severity != Severity::known &&
        members[0].result->status != Status::unexpected_pass)
        problem.title = *signatures.begin();
    return problem;
}

void add_problems(Target target, const std::vector<Result>& cases,
                  const std::function<Topics(const Result&)>& topics_of, std::vector<Problem>& problems) {
    Traits traits;
    std::vector<Member> members;
    std::map<Family, Bits> families;
    bool any_failure = false;
    for (const Result& result : cases) {
        if (const std::optional<Family> family = family_of(result); family && result.target == target) {
            const Topics topics = family->severity == Severity::known ? Topics() : topics_of(result);
            families[*family].add(traits.add_failure(topics.facts, result.signature));
            members.push_back({.result = &result, .features = topics.required.size(), .size = topics.size});
            any_failure |= is_defect(result.status);
        }
    }
    for (const Result& result : cases)
        if (any_failure && result.target == target && result.status == Status::pass && !result.cannot_fail)
            traits.add_pass(topics_of(result).facts);
    traits.close();
    for (const auto& [family, whole] : families) {
        for (const Bits& group : family.divisible ? traits.divide(whole) : std::vector{whole}) {
            std::vector<Member> chosen;
            for (const size_t number : group.list())
                chosen.push_back(members[number]);
            Problem& problem = problems.emplace_back(problem_of(family, std::move(chosen)));
            // What one case shares with itself says nothing.
            if (family.severity != Severity::failure || problem.cases.size() == 1)
                continue;
            Traits::Description description = traits.describe(group);
            problem.only = std::move(description.only);
            problem.whatever = std::move(description.whatever);
            problem.passing = description.passing;
        }
    }
}

} // namespace

std::vector<Problem> find_problems(const std::vector<Result>& cases,
                                   const std::function<Topics(const Result&)>& topics_of) {
    std::vector<Problem> problems;
    for (const Target target : {Target::driver, Target::layer})
        add_problems(target, cases, topics_of, problems);
    std::ranges::stable_sort(problems, {}, [](const Problem& problem) {
        return std::tuple(problem.severity, problem.subject, UINT64_MAX - problem.count);
    });
    return problems;
}

} // namespace vksubpass
