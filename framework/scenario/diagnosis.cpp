#include "scenario/diagnosis.hpp"

#include "scenario/model.hpp"

#include <fmt/format.h>
#include <numeric>

namespace vksubpass {
namespace {

bool is_wrong(const Plan& plan, const Contents& expected, const Contents& actual, uint32_t store) {
    return plan.stores[store].is_checked() && expected[store] != actual[store];
}

// What the wrong cell would hold had the steps run in another order.
uint32_t value_in_order(const Plan& plan, Round round, const WrongData& wrong, std::span<const uint32_t> order) {
    Contents contents = initial_contents(plan, round);
    for (const uint32_t step : order)
        apply_step(plan, step, round, contents);
    return contents[wrong.store][wrong.cell];
}

bool explain_by_order(const Plan& plan, Round round, WrongData& wrong) {
    const uint32_t owner = plan.stores[wrong.store].owner;
    const uint32_t resource = owner == nowhere ? wrong.store : plan.steps[owner].operation.resource;
    std::vector<uint32_t> users;
    for (uint32_t step = 0; step < plan.steps.size(); ++step) {
        if (plan.steps[step].operation.resource == resource && !plan.steps[step].kind().is_barrier())
            users.push_back(step);
    }
    // Each user in turn is overtaken by one of the next few.
    for (size_t distance = 1; distance <= 3; ++distance) {
        for (size_t late = 0; late + distance < users.size(); ++late) {
            std::vector<uint32_t> order = users;
            std::rotate(&order[late], &order[late] + 1, &order[late] + distance + 1);
            if (value_in_order(plan, round, wrong, order) != wrong.actual[wrong.cell])
                continue;
            wrong.first_step = users[late];
            wrong.second_step = users[late + distance];
            const Step& first = plan.steps[wrong.first_step];
            const Step& second = plan.steps[wrong.second_step];
            wrong.cause = !second.kind().writes() ? "stale: the value from before " + describe(first)
                          : !first.kind().writes()
                              ? "too new: the value from " + describe(second)
                              : fmt::format("as if {} had come after {}", describe(first), describe(second));
            return true;
        }
    }
    return false;
}

std::string explain_by_value(const Plan& plan, Round round, const WrongData& wrong) {
    const uint32_t value = wrong.actual[wrong.cell];
    if (value == initial_contents(plan, round)[wrong.store][wrong.cell])
        return "never written: the fill value";
    const uint32_t cells = plan.cells_per_layer();
    const std::string_view unit = plan.is_multiview() ? "view" : "layer";
    for (uint32_t layer = 0; layer < plan.layers; ++layer) {
        if (value == wrong.expected[layer * cells + wrong.cell % cells])
            return fmt::format("{0} {1}'s value, expected {0} {2}'s", unit, layer, wrong.cell / cells);
    }
    if (const Round previous = {round.seed, round.number - 1};
        round.number > 0 &&
        value == final_contents(plan, previous, initial_contents(plan, previous))[wrong.store][wrong.cell])
        return "stale: the value from the previous submission";
    return "a value that no order of the operations gives";
}

} // namespace

bool matches(const Plan& plan, const Contents& expected, const Contents& actual) {
    for (uint32_t store = 0; store < plan.stores.size(); ++store) {
        if (is_wrong(plan, expected, actual, store))
            return false;
    }
    return true;
}

WrongData diagnose(const Plan& plan, Round round, const Contents& expected, const Contents& actual) {
    WrongData wrong;
    while (!is_wrong(plan, expected, actual, wrong.store))
        ++wrong.store;
    wrong.expected = expected[wrong.store];
    wrong.actual = actual[wrong.store];
    wrong.cell =
        static_cast<uint32_t>(std::ranges::mismatch(wrong.expected, wrong.actual).in1 - wrong.expected.begin());
    wrong.count = std::inner_product(wrong.expected.begin(), wrong.expected.end(), wrong.actual.begin(), 0U,
                                     std::plus(), std::not_equal_to());
    if (!explain_by_order(plan, round, wrong))
        wrong.cause = explain_by_value(plan, round, wrong);
    return wrong;
}

std::string describe_store(const Plan& plan, uint32_t store) {
    const uint32_t owner = plan.stores[store].owner;
    if (owner == nowhere)
        return fmt::format("resource {}", store);
    return (plan.steps[owner].helper == store ? "the helper of " : "the witness of ") + describe(plan.steps[owner]);
}

} // namespace vksubpass
