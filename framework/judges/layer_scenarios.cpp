// A driver may treat each pair of operations differently, but a layer tracks accesses one by one. So, plainest first,
// a scenario is taken if it shows something new: an operation in a new role, or a new variation on a kind of hazard.
#include "judges/layer_scenarios.hpp"

#include "base/text.hpp"

#include <set>
#include <utility>

namespace vksubpass {
namespace {

// The layer walks every path through the dependencies, which for many subpasses takes for ever.
constexpr size_t most_subpasses = 16;

struct Candidate {
    std::string_view suite;
    NamedScenario named;
    std::vector<const OperationType*> operations;
    size_t unusual = 0; // operations
};

bool is_plain(const OperationType& kind) {
    constexpr std::string_view endings[] = {
        "vertex_buffer_read",    "vertex_image_write",  "fragment_buffer_read", "fragment_buffer_write",
        "fragment_sampled_read", "compute_buffer_read", "compute_buffer_write", "color_write",
        "_input_read",           "_copy_read",          "_copy_write",          "depth_clear_command",
        "stencil_clear_command"};
    return kind.medium != Medium::structure && kind.use != Use::build_input &&
           std::ranges::any_of(endings, [&](std::string_view ending) { return kind.name.ends_with(ending); });
}

std::vector<Candidate> candidates() {
    std::vector<Candidate> all;
    for (const ScenarioSuite& suite : scenario_suites()) {
        for (NamedScenario& named : suite.list()) {
            if (!named.json.empty() || named.scenario.subpasses.size() > most_subpasses)
                continue;
            Candidate& candidate = all.emplace_back(Candidate{suite.name, std::move(named)});
            candidate.named.scenario.each_operation([&](const Operation& operation, bool /*in_pass*/) {
                if (!operation.type->synchronizes()) {
                    candidate.operations.push_back(operation.type);
                    candidate.unusual += is_plain(*operation.type) ? 0 : 1;
                }
            });
        }
    }
    std::ranges::stable_sort(all, {}, &Candidate::unusual);
    return all;
}

// What is left of a name without its operations says how the scenario varies.
std::vector<std::string> facets_of(const Candidate& candidate) {
    std::string variation = candidate.named.name, hazard;
    for (const OperationType* kind : candidate.operations) {
        if (const size_t place = variation.find(kind->name); place != std::string::npos) {
            variation.erase(place, kind->name.size());
            hazard += kind->is_attachment() ? (kind->writes() ? 'W' : 'R') : (kind->writes() ? 'w' : 'r');
        }
    }
    std::vector<std::string> facets;
    if (variation == "_to_" && candidate.operations.size() == 2) {
        const OperationType &first = *candidate.operations[0], &second = *candidate.operations[1];
        facets = {first.name + (second.writes() ? " before a write" : " before a read"),
                  second.name + (first.writes() ? " after a write" : " after a read")};
    }
    std::string previous;
    for (const std::string& word : split(variation, '_'))
        facets.push_back(std::exchange(previous, word) + ' ' + word + ' ' + hazard);
    for (std::string& facet : facets)
        facet += candidate.suite;
    return facets;
}

// The layer reads all spellings into one form, so each scenario is tried in one, which its name chooses.
Frame in_one_spelling(NamedScenario named) {
    const std::vector<Spelling> spellings = spellings_of(named.scenario);
    uint32_t choice = 0;
    for (const char letter : named.name)
        choice = values::mixed(choice, letter) >> 4;
    return lower_as(std::move(named.scenario), spellings[choice % spellings.size()]);
}

} // namespace

const std::vector<NamedFrame>& layer_scenarios() {
    static const std::vector<NamedFrame> chosen = [] {
        std::vector<NamedFrame> scenarios;
        std::set<std::string> shown;
        for (Candidate& candidate : candidates()) {
            const size_t before = shown.size();
            std::ranges::move(facets_of(candidate), std::inserter(shown, shown.end()));
            if (shown.size() > before)
                scenarios.push_back({std::string(candidate.suite) + '_' + candidate.named.name,
                                     in_one_spelling(std::move(candidate.named))});
        }
        std::ranges::sort(scenarios, {}, &NamedFrame::name);
        return scenarios;
    }();
    return chosen;
}

} // namespace vksubpass
