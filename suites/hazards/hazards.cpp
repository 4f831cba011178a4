// Synchronization validation, held against the model.
// - Every driver case, as it is, must draw nothing.
// - A dependency that is weakened until its case races, under every reading, must draw a hazard.
// A driver may treat each pair of operations differently, but a layer tracks accesses one by one. So what is weakened
// is each operation beside a plain reader and a plain writer, and then the driver suites that vary something else.
#include "judges/hazard_suite.hpp"

namespace vksubpass {
namespace {

constexpr std::pair<std::string_view, Boundary> boundaries[] = {{"subpasses_", Boundary::subpasses},
                                                                {"incoming_", Boundary::incoming},
                                                                {"outgoing_", Boundary::outgoing},
                                                                {"barrier_", Boundary::barrier}};

// In order of preference: an operation meets the first of each list that makes a hazard with it.
using Partners = std::vector<std::string_view>;
const Partners readers = {"vertex_buffer_read",    "fragment_buffer_read", "color_input_read",
                          "fragment_sampled_read", "depth_input_read",     "stencil_input_read"};
const Partners writers = {"fragment_buffer_write", "vertex_buffer_write", "color_write",
                          "fragment_image_write",  "vertex_image_write",  "depth_clear_command",
                          "stencil_clear_command"};
const Partners outer_readers = {"buffer_copy_read", "color_copy_read", "depth_copy_read", "stencil_copy_read"};
const Partners outer_writers = {"buffer_copy_write", "color_copy_write", "depth_copy_write", "stencil_copy_write",
                                "structure_build"};

class Pairs {
public:
    // With `plain_only`, just the partners themselves meet their partners.
    explicit Pairs(bool plain_only) {
        for (const auto& [prefix, boundary] : boundaries) {
            for (const OperationType& type : operation_types()) {
                if (!plain_only || std::ranges::count(readers, type.name) + std::ranges::count(writers, type.name) != 0)
                    add_operation(prefix, boundary, {.type = &type});
            }
        }
    }

    [[nodiscard]] std::vector<NamedScenario> scenarios() const {
        std::vector<NamedScenario> all;
        all.reserve(pairs_.size());
        for (const auto& [name, pair] : pairs_)
            all.push_back({.name = name, .scenario = pair.across(), .source = std::source_location::current()});
        return all;
    }

private:
    void add_operation(std::string_view prefix, Boundary boundary, const Operation& operation) {
        const bool crosses = boundary == Boundary::incoming || boundary == Boundary::outgoing;
        for (const bool comes_first : {true, false}) {
            // Outside the pass, a draw adds nothing to what it does inside.
            const bool outside = boundary == (comes_first ? Boundary::incoming : Boundary::outgoing);
            if (outside && operation.type->needs_pass())
                continue;
            const bool partner_outside = crosses && !outside;
            for (const Partners* partners :
                 {partner_outside ? &outer_readers : &readers, partner_outside ? &outer_writers : &writers}) {
                for (const std::string_view name : *partners) {
                    const Hazard pair = comes_first
                                            ? Hazard{.first = operation, .second = op(name), .boundary = boundary}
                                            : Hazard{.first = op(name), .second = operation, .boundary = boundary};
                    if (obstacle(pair).empty()) {
                        pairs_.emplace(std::string(prefix) + pair.name(), pair);
                        break;
                    }
                }
            }
        }
    }

    std::map<std::string, Hazard> pairs_;
};

std::vector<NamedScenario> with_suites(std::vector<NamedScenario> scenarios,
                                       std::initializer_list<std::string_view> suites) {
    for (const std::string_view suite : suites)
        std::ranges::move(scenarios_of(suite), std::back_inserter(scenarios));
    return scenarios;
}

std::vector<NamedScenario> each_operation_and(std::initializer_list<std::string_view> suites) {
    return with_suites(Pairs(false).scenarios(), suites);
}

std::vector<NamedScenario> plain_pairs() {
    return Pairs(true).scenarios();
}

} // namespace

HAZARD_SUITE(hazards, "Every driver case draws no message.") {
    return driver_cases_for_layer(suite);
}

HAZARD_SUITE(hazards_absent, "A missing dependency or barrier draws a hazard.") {
    return weakened_cases(suite,
                          each_operation_and({"shapes", "layouts", "variations", "self_dependency", "detours",
                                              "applications", "attachments", "chains", "multisampling"}),
                          {{"", Weakening::absent}});
}

HAZARD_SUITE(hazards_stage, "A dependency with the wrong stage draws a hazard.") {
    return weakened_cases(suite, each_operation_and({"shapes", "applications"}),
                          {{"_source", Weakening::source_stage},
                           {"_destination", Weakening::destination_stage},
                           {"_all_graphics", Weakening::all_graphics}});
}

HAZARD_SUITE(hazards_access, "A dependency with the wrong access draws a hazard.") {
    return weakened_cases(suite, each_operation_and({"layouts", "applications"}),
                          {{"_source", Weakening::source_access}, {"_destination", Weakening::destination_access}});
}

HAZARD_SUITE(hazards_barrier2, "Correct masks beside an empty chained barrier draw a hazard.") {
    return weakened_cases(suite, plain_pairs(), {{"", Weakening::void_masks}});
}

} // namespace vksubpass
