#include "report/traits.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace vksubpass {
namespace {

// Costs are in nats. This one is about the logarithm of the number of facts.
constexpr double cost_of_a_value = 6;
constexpr size_t most_conditions = 5;
constexpr size_t most_values = 6; // in one condition
constexpr size_t rules_kept_at_each_step = 6;
constexpr size_t most_rules = 24;
constexpr size_t most_groups_of_leftovers = 6;

// The cost of saying which of some cases are the failures.
double cost_of(size_t failing, size_t passing) {
    const auto part = [whole = static_cast<double>(failing + passing)](size_t count) {
        return count == 0 ? 0 : static_cast<double>(count) * std::log(whole / static_cast<double>(count));
    };
    return part(failing) + part(passing);
}

} // namespace

void Traits::add_pass(const Facts& facts) {
    for (const auto& [name, value] : facts)
        facts_[name][value].passing.add(passes_);
    all_.passing.add(passes_++);
}

size_t Traits::add_failure(const Facts& facts, const std::string& signature) {
    for (const auto& [name, value] : facts)
        facts_[name][value].failing.add(failures_);
    signatures_[signature].add(failures_);
    all_.failing.add(failures_);
    return failures_++;
}

void Traits::close() {
    for (auto& [name, values] : facts_) {
        Cases rest = all_;
        for (const auto& [value, cases] : values)
            if (value != "none")
                rest = {.failing = rest.failing - cases.failing, .passing = rest.passing - cases.passing};
        if (rest.failing.count() + rest.passing.count() != 0)
            values["none"] = rest;
    }
}

// A beam search, since the best single fact is often not part of the best conjunction.
Bits Traits::best_rule(const Bits& failures) const {
    struct Step {
        double gain;
        const Cases* from;
        const Cases* fact;
    };
    const size_t total = failures.count();
    std::vector<Cases> rules{{.failing = failures, .passing = all_.passing}};
    Bits best;
    double best_gain = 0;
    for (size_t conditions = 1; conditions <= most_conditions; ++conditions) {
        std::vector<Step> steps;
        for (const Cases& rule : rules) {
            const size_t passing_before = rule.passing.count();
            for (const Cases& fact : facts_ | std::views::values | std::views::join | std::views::values) {
                const size_t failing = rule.failing.count_common(fact.failing);
                const size_t passing = failing == 0 ? passing_before : rule.passing.count_common(fact.passing);
                if (passing == passing_before || failing * passes_ <= passing * total)
                    continue;
                const double gain = cost_of(total, passes_) - cost_of(failing, passing) -
                                    cost_of(total - failing, passes_ - passing) -
                                    cost_of_a_value * static_cast<double>(conditions);
                steps.push_back({.gain = gain, .from = &rule, .fact = &fact});
            }
        }
        std::ranges::stable_sort(steps, std::greater(), &Step::gain);
        // Steps of equal gain nearly always pick out the same cases.
        steps.erase(std::ranges::unique(steps, {}, &Step::gain).begin(), steps.end());
        std::vector<Cases> longer;
        for (const Step& step : steps | std::views::take(rules_kept_at_each_step))
            longer.push_back({.failing = step.from->failing & step.fact->failing,
                              .passing = step.from->passing & step.fact->passing});
        if (!steps.empty() && steps[0].gain > best_gain) {
            best_gain = steps[0].gain;
            best = longer[0].failing;
        }
        rules = std::move(longer);
    }
    return best;
}

// Failures that no rule explains go with most others of their signature, or else make groups of their own.
void Traits::place_by_signature(const Bits& failures, std::vector<Bits>& groups) const {
    std::vector<Bits> unplaced;
    for (const Bits& alike : signatures_ | std::views::values) {
        if (alike.count_common(failures) == 0)
            continue;
        const auto in_common = [&](const Bits& group) { return group.count_common(alike); };
        const auto home = std::ranges::max_element(groups, {}, in_common);
        if (home != groups.end() && in_common(*home) != 0)
            *home = *home | (alike & failures);
        else
            unplaced.push_back(alike & failures);
    }
    std::ranges::stable_sort(unplaced, std::greater(), &Bits::count);
    for (size_t rank = 0; rank < unplaced.size(); ++rank) {
        if (rank < most_groups_of_leftovers)
            groups.emplace_back();
        groups.back() = groups.back() | unplaced[rank];
    }
}

void Traits::join_where_cheaper(std::vector<Bits>& groups) const {
    for (bool joined_any = true; joined_any;) {
        joined_any = false;
        std::vector<Description> apart;
        apart.reserve(groups.size());
        for (const Bits& group : groups)
            apart.push_back(describe(group));
        for (size_t later = groups.size(); later-- > 1;) {
            std::optional<size_t> best;
            double best_saving = 0;
            for (size_t earlier = 0; earlier < later; ++earlier) {
                const Description& one = apart[earlier];
                const Description& other = apart[later];
                // Problems that share a condition may well be one bug. Those that share none must save more.
                const bool alike = std::ranges::find_first_of(one.only, other.only) != one.only.end();
                const double saving = one.cost + other.cost - describe(groups[earlier] | groups[later]).cost +
                                      (alike ? cost_of_a_value : -cost_of_a_value / 2);
                if (saving > best_saving) {
                    best_saving = saving;
                    best = earlier;
                }
            }
            if (best) {
                groups[*best] = groups[*best] | groups[later];
                apart[*best] = describe(groups[*best]);
                groups.erase(groups.begin() + static_cast<ptrdiff_t>(later));
                joined_any = true;
            }
        }
    }
}

std::vector<Bits> Traits::divide(const Bits& failures) const {
    // With no passing case to compare them with, nothing sets some failures apart from the others.
    if (passes_ == 0)
        return {failures};
    std::vector<Bits> groups;
    Bits rest = failures;
    while (groups.size() < most_rules) {
        const Bits rule = best_rule(rest);
        if (rule.count() == 0)
            break;
        groups.push_back(rule);
        rest = rest - rule;
    }
    place_by_signature(rest, groups);
    join_where_cheaper(groups);
    return groups;
}

std::optional<Traits::Condition> Traits::covering(const Bits& failures, const std::string& name) const {
    Condition condition{.name = name};
    for (Bits rest = failures; rest.count() != 0;) {
        if (condition.values.size() == most_values)
            return std::nullopt;
        // The value that most of the rest have, and of equals the one with fewest passing cases.
        size_t most = 0;
        const Values::value_type* widest = nullptr;
        for (const Values::value_type& entry : facts_.at(name)) {
            const size_t count = entry.second.failing.count_common(rest);
            const bool is_equal = count == most && count != 0;
            if (count > most || (is_equal && entry.second.passing.count() < widest->second.passing.count())) {
                most = count;
                widest = &entry;
            }
        }
        const auto& [value, cases] = *widest;
        condition.values.push_back(value);
        condition.passing = condition.passing | cases.passing;
        rest = rest - cases.failing;
    }
    return condition;
}

Traits::Description Traits::describe(const Bits& failures) const {
    Description description;
    std::vector<Condition> candidates;
    for (const auto& [name, values] : facts_) {
        std::optional<Condition> condition = covering(failures, name);
        if (!condition)
            continue;
        // That a fact with two values, or one that many cases lack, makes no difference is hardly worth reading.
        if (condition->values.size() < values.size())
            candidates.push_back(std::move(*condition));
        else if (values.size() > 2 && !values.contains("none"))
            description.whatever.push_back(name);
    }
    // Adds the cheapest condition for as long as one pays for itself.
    const size_t count = failures.count();
    Bits passing = all_.passing;
    for (;;) {
        const auto price = [](const Condition& it) { return cost_of_a_value * static_cast<double>(it.values.size()); };
        const Condition* best = nullptr;
        double best_cost = cost_of(count, passing.count());
        for (const Condition& condition : candidates) {
            const double cost = price(condition) + cost_of(count, passing.count_common(condition.passing));
            if (cost < best_cost) {
                best_cost = cost;
                best = &condition;
            }
        }
        if (best == nullptr) {
            description.cost += best_cost;
            description.passing = passing.count();
            return description;
        }
        description.only.push_back(best->name + ": " + joined(best->values, " or "));
        description.cost += price(*best);
        passing = passing & best->passing;
    }
}

} // namespace vksubpass
