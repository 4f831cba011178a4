#include "runner/cli/selection.hpp"

#include "base/digest.hpp"
#include "base/errors.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"
#include "runner/cli/globs.hpp"
#include "spec/features.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace vksubpass {
namespace {

using Names = std::vector<std::string>;

const std::set both_targets{Target::driver, Target::layer};

bool is_feature(const std::string& typed, const std::string& feature) {
    return lower_case(trimmed(typed)) == lower_case(feature);
}

// By its full ID, or by its number with or without the leading zeros.
bool is_vuid(const std::string& typed, const std::string& vuid) {
    constexpr size_t digits = 5;
    const std::string_view word = trimmed(typed);
    if (word.empty() || word.size() > digits || word.find_first_not_of("0123456789") != std::string::npos)
        return lower_case(word) == lower_case(vuid);
    return vuid.ends_with("-" + std::string(digits - word.size(), '0').append(word));
}

bool holds(const Names& names, const std::string& typed, decltype(is_feature) same) {
    return std::ranges::any_of(names, [&](const std::string& name) { return same(typed, name); });
}

Names features_of(Topics topics) {
    topics.required.insert(topics.required.end(), topics.withheld.begin(), topics.withheld.end());
    return topics.required;
}

bool asks_for_topics(const Criteria& criteria) {
    return !criteria.features.empty() || !criteria.without.empty() || !criteria.vuids.empty();
}

// Filters by topic, and keeps the topics that it has seen so as to tell a misspelt one.
class TopicFilter {
public:
    explicit TopicFilter(const Criteria& criteria) : criteria_(criteria) {
        for (const std::string& name : all_features().names_with_extensions())
            features_.insert(name);
    }

    bool admits(const Case& item) {
        if (!asks_for_topics(criteria_))
            return true;
        const Topics topics = item.build()->topics();
        const Names features = features_of(topics);
        features_.insert(features.begin(), features.end());
        vuids_.insert(topics.vuids.begin(), topics.vuids.end());
        return meets(criteria_, topics);
    }

    void require_known_topics() const {
        const Names features(features_.begin(), features_.end());
        const Names vuids(vuids_.begin(), vuids_.end());
        for (const Names* list : {&criteria_.features, &criteria_.without})
            for (const std::string& typed : *list)
                if (!holds(features, typed, is_feature))
                    throw SetupError("no case is about the feature '" + typed + "'" + nearest(typed, features));
        for (const std::string& typed : criteria_.vuids)
            if (!holds(vuids, typed, is_vuid))
                throw SetupError("no chosen case is about the VUID '" + typed + "'" + nearest_vuids(typed, vuids));
    }

private:
    static std::string nearest_vuids(const std::string& typed, Names vuids) {
        if (typed.find('-') == std::string::npos)
            for (std::string& vuid : vuids)
                vuid.erase(0, vuid.rfind('-') + 1);
        return nearest(typed, vuids);
    }

    const Criteria& criteria_;
    std::set<std::string> features_;
    std::set<std::string> vuids_;
};

std::set<Target> targets_of(const Criteria& criteria) {
    if (!criteria.targets.empty())
        return criteria.targets;
    const bool named = !criteria.patterns.empty() || !criteria.vuids.empty() || criteria.included;
    return named ? both_targets : std::set{Target::driver};
}

[[noreturn]] void refuse_pattern(const std::string& pattern, const Criteria& criteria) {
    Globs glob({pattern});
    Names suite_names, valid;
    for (const Suite& suite : suites()) {
        suite_names.emplace_back(suite.name);
        if (!glob.may_match_in(suite.name))
            continue;
        for (const Case& item : cases_of(suite)) {
            if (glob.match(item.name))
                throw SetupError(fmt::format("'{}' matches only {} cases, which {}", pattern, name_of(suite.target),
                                             criteria.quick ? "are not among those of --quick"
                                                            : "--target or --record-only leaves out"));
            valid.push_back(item.name);
        }
    }
    const std::string hint = valid.empty() ? nearest(suite_of(pattern), suite_names) : nearest(pattern, valid);
    throw SetupError("no case matches '" + pattern + "'" + hint);
}

Names quick_names() {
    static constexpr unsigned char list[] = {
#include "quick.txt.inc"
    };
    Names names;
    for (Line& line : lines_of(std::string(std::begin(list), std::end(list))))
        names.push_back(std::move(line.text));
    return names;
}

// As they would be typed.
std::string text_of(const Criteria& criteria) {
    Names words;
    if (!criteria.targets.empty())
        words.push_back(
            fmt::format("--target {}", criteria.targets.size() > 1 ? "all" : name_of(*criteria.targets.begin())));
    for (const auto& [option, values] : {std::pair("", &criteria.patterns),
                                         {"--feature ", &criteria.features},
                                         {"--without ", &criteria.without},
                                         {"--vuid ", &criteria.vuids}})
        for (const std::string& value : *values)
            words.push_back(option + shell_word(value));
    if (criteria.quick)
        words.emplace_back("--quick");
    if (criteria.included)
        words.push_back("an outside runner's " + one_line(joined(*criteria.included, ":").substr(0, 100)));
    return joined(words, " ");
}

} // namespace

std::vector<PlannedCase> select_cases(const Criteria& criteria) {
    const std::set<Target> targets = targets_of(criteria);
    Globs patterns(criteria.patterns);
    Globs included(criteria.included.value_or(Names{}));
    Globs excluded(criteria.excluded);
    Globs quick(criteria.quick ? quick_names() : Names{});
    TopicFilter topics(criteria);
    std::vector<PlannedCase> selection;
    for (const Target target : targets)
        for (const Suite& suite : suites()) {
            const bool may_match = criteria.patterns.empty() ? !criteria.included || included.may_match_in(suite.name)
                                                             : patterns.may_match_in(suite.name);
            if (suite.target != target || !may_match || (criteria.quick && !quick.may_match_in(suite.name)))
                continue;
            Job job{.kind = Job::Kind::listed, .target = target, .source = std::string(suite.name)};
            for (const Case& item : cases_of(suite)) {
                if ((criteria.patterns.empty() || patterns.match(item.name)) &&
                    (!criteria.included || included.match(item.name)) && !excluded.match(item.name) &&
                    (!criteria.quick || quick.match(item.name)) && topics.admits(item))
                    selection.push_back({.item = &item, .purpose = suite.purpose, .job = job});
                ++job.index;
            }
        }
    if (const Names unmatched = patterns.unmatched(); !unmatched.empty())
        refuse_pattern(unmatched.front(), criteria);
    topics.require_known_topics();
    if (selection.empty() && criteria.included && criteria.patterns.empty() && !included.unmatched().empty())
        refuse_pattern(included.unmatched().front(), criteria);
    if (selection.empty())
        throw SetupError(targets == both_targets ? "no case meets all the conditions"
                                                 : fmt::format("no {} case meets all the conditions; see --target",
                                                               name_of(*targets.begin())));
    return selection;
}

bool meets(const Criteria& criteria, const Topics& topics) {
    const Names features = features_of(topics);
    const auto has_feature = [&](const std::string& typed) { return holds(features, typed, is_feature); };
    const auto has_vuid = [&](const std::string& typed) { return holds(topics.vuids, typed, is_vuid); };
    return std::ranges::all_of(criteria.features, has_feature) && std::ranges::none_of(criteria.without, has_feature) &&
           (criteria.vuids.empty() || std::ranges::any_of(criteria.vuids, has_vuid));
}

void require_known_features(const Criteria& criteria) {
    TopicFilter(criteria).require_known_topics();
}

Selection take_shard(std::vector<PlannedCase> cases, const Criteria& criteria, Shard shard) {
    std::string names;
    for (const PlannedCase& planned : cases)
        names.append(planned.item->name).append("\n");
    Selection selection{.part = {.selection = text_of(criteria), .digest = digest_of(names), .shard = shard}};
    for (size_t position = shard.index - 1; position < cases.size(); position += shard.count)
        selection.cases.push_back(std::move(cases[position]));
    return selection;
}

std::string explanation(const PlannedCase& planned) {
    const std::unique_ptr<Check> check = planned.item->build();
    const Topics topics = check->topics();
    std::string text = two_columns("purpose", planned.purpose);
    text += two_columns("judges", fmt::format("the {}", name_of(planned.job.target)));
    text += two_columns("requires", joined(topics.required, ", "));
    text += two_columns("leaves off", joined(topics.withheld, ", "));
    text += two_columns("rules", joined(topics.vuids, ", "));
    return planned.item->name + "\n" + indented(text + "\n" + check->explain(), "  ");
}

} // namespace vksubpass
