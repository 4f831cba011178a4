#include "frame/describe.hpp"

#include "frame/json.hpp"

#include <fmt/format.h>

namespace vksubpass {

std::string name_of(const Step& step) {
    if (!step.command.label.empty())
        return step.command.label;
    return step.index == nowhere ? "a barrier" : fmt::format("commands[{}], {}", step.index, keyword_of(step.command));
}

std::string describe(const Program& program, const Step& step) {
    if (!Program::is_under_test(step))
        return name_of(step);
    if (subpass_of(step) != external)
        return fmt::format("{} in subpass {}", name_of(step), step.subpass);
    const bool after =
        std::any_of(program.steps().data(), &step, [](const Step& one) { return subpass_of(one) != external; });
    return name_of(step) + (after ? " after the pass" : " before the pass");
}

std::string describe_plane(const Frame& frame, uint32_t plane) {
    const Resource& resource = frame.resources[resource_of(plane)];
    const std::string_view part = std::popcount(resource.aspects) < 2 ? ""
                                  : plane % 2 == 0                    ? "the depth of "
                                                                      : "the stencil of ";
    return fmt::format("{}'{}'", part, resource.name);
}

uint32_t subpass_of(const Step& step) {
    return step.begun != nullptr && step.begun->render_pass == 0 ? step.subpass : external;
}

std::string_view boundary_between(const Step& first, const Step& second) {
    if (first.instance == second.instance && first.instance != nowhere)
        return first.subpass == second.subpass ? "within a subpass" : "between subpasses";
    return subpass_of(second) != external  ? "into the pass"
           : subpass_of(first) != external ? "out of the pass"
                                           : "outside the pass";
}

std::string hazard_between(const PlaneAccess& first, const PlaneAccess& second) {
    return fmt::format("{}_AFTER_{}", second.writes ? "WRITE" : "READ", first.writes ? "WRITE" : "READ");
}

} // namespace vksubpass
