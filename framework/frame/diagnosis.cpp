#include "frame/diagnosis.hpp"

#include "frame/describe.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

// The cells that the search for a wrong order may simulate, so that it ends within a second or so.
constexpr uint64_t search_budget = 40'000'000;

// What a cell holds if the step `late` runs just after the step `overtaker`.
uint32_t value_if_overtaken(const Program& program, Round round, const WrongData& wrong, uint32_t late,
                            uint32_t overtaker) {
    Contents contents = blank_contents(program);
    for (uint32_t step = 0; step < program.steps().size(); ++step) {
        if (step != late)
            apply_step(program, step, round, contents);
        if (step == overtaker)
            apply_step(program, late, round, contents);
    }
    return contents[wrong.plane][wrong.cell];
}

// The wrong plane, and those that its writers read, nearest first.
std::vector<uint32_t> planes_upstream(const Program& program, uint32_t plane) {
    std::vector<uint32_t> planes = {plane};
    for (size_t next = 0; next < planes.size(); ++next) {
        for (const Step& step : program.steps()) {
            const PlaneAccess* own = step.access_to(planes[next]);
            for (const PlaneAccess& access : step.accesses) {
                if (own != nullptr && own->writes && access.reads && std::ranges::count(planes, access.plane) == 0)
                    planes.push_back(access.plane);
            }
        }
    }
    return planes;
}

Diagnosis blame(const Program& program, const Step& first, const Step& second, uint32_t plane) {
    const std::string earlier = describe(program, first), later = describe(program, second);
    return {.cause = !second.access_to(plane)->writes  ? "stale: the value from before " + earlier
                     : !first.access_to(plane)->writes ? "too new: the value from " + later
                                                       : fmt::format("as if {} had come after {}", earlier, later),
            .first = &first,
            .second = &second,
            .plane = plane};
}

// Each user of a plane in turn is overtaken by one of the next few.
std::optional<Diagnosis> explain_by_order(const Program& program, Round round, const WrongData& wrong) {
    const std::vector<Step>& steps = program.steps();
    uint64_t tries = std::max<uint64_t>(2, search_budget / steps.size() / program.frame().cells());
    for (const uint32_t plane : planes_upstream(program, wrong.plane)) {
        std::vector<uint32_t> users;
        for (uint32_t step = 0; step < steps.size(); ++step) {
            if (Program::is_under_test(steps[step]) && steps[step].access_to(plane) != nullptr)
                users.push_back(step);
        }
        for (size_t distance = 1; distance <= 3; ++distance) {
            for (size_t index = 0; index + distance < users.size(); ++index) {
                const uint32_t late = users[index], overtaker = users[index + distance];
                if (!steps[late].access_to(plane)->writes && !steps[overtaker].access_to(plane)->writes)
                    continue;
                if (tries-- == 0)
                    return std::nullopt;
                if (value_if_overtaken(program, round, wrong, late, overtaker) == wrong.actual[wrong.cell])
                    return blame(program, steps[late], steps[overtaker], plane);
            }
        }
    }
    return std::nullopt;
}

std::string explain_by_value(const Program& program, Round round, const WrongData& wrong) {
    const Frame& frame = program.frame();
    const uint32_t value = wrong.actual[wrong.cell];
    Contents filled = blank_contents(program);
    for (uint32_t step = 0; !Program::is_under_test(program.steps()[step]) && step + 1 < program.steps().size(); ++step)
        apply_step(program, step, round, filled);
    if (frame.resources[resource_of(wrong.plane)].filled && value == filled[wrong.plane][wrong.cell])
        return "never written: the fill value";
    const uint32_t cells = frame.cells_per_layer();
    const std::string_view unit = frame.render_passes[0].subpasses[0].view_mask != 0 ? "view" : "layer";
    for (uint32_t layer = 0; layer < frame.layers; ++layer) {
        if (value == wrong.expected[layer * cells + wrong.cell % cells])
            return fmt::format("{0} {1}'s value, expected {0} {2}'s", unit, layer, wrong.cell / cells);
    }
    if (round.number > 0 && value == final_contents(program, {round.seed, round.number - 1})[wrong.plane][wrong.cell])
        return "stale: the value from the previous submission";
    return "a value that no order of the operations gives";
}

} // namespace

std::optional<WrongData> find_wrong_data(const Program& program, std::span<const Certainty> planes,
                                         const Contents& expected, const Contents& actual) {
    const Frame& frame = program.frame();
    std::optional<WrongData> excusable;
    for (uint32_t plane = 0; plane < actual.size(); ++plane) {
        if (actual[plane].empty() || actual[plane] == expected[plane])
            continue;
        WrongData found[] = {{.plane = plane}, {.plane = plane, .unclear = true}};
        Cells judged = actual[plane];
        for (uint32_t cell = 0; cell < judged.size(); ++cell) {
            if (judged[cell] == expected[plane][cell])
                continue;
            const uint32_t layer = cell / frame.cells_per_layer();
            const bool in_area = frame.is_in_area(cell);
            if (planes[plane].undefined.has(layer, in_area)) {
                judged[cell] = expected[plane][cell];
            } else if (WrongData& kind = found[planes[plane].unclear.has(layer, in_area) ? 1 : 0]; kind.count++ == 0) {
                kind.cell = cell;
            }
        }
        WrongData& worst = found[found[0].count != 0 ? 0 : 1];
        if (worst.count == 0)
            continue;
        worst.expected = expected[plane];
        worst.actual = std::move(judged);
        if (!worst.unclear)
            return std::move(worst);
        if (!excusable)
            excusable = std::move(worst);
    }
    return excusable;
}

Diagnosis diagnose(const Program& program, Round round, const WrongData& wrong) {
    if (std::optional<Diagnosis> by_order = explain_by_order(program, round, wrong))
        return std::move(*by_order);
    return {.cause = explain_by_value(program, round, wrong)};
}

} // namespace vksubpass
