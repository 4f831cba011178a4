// Prints a line for each fault: its name, and then the driver cases whose Vulkan calls it may alter.
// No other case can catch it, so scripts/fault-table need not try them.
#include "judges/scenario_suite.hpp"
#include "layers/fault/rewrite.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

bool alters(const layer::FaultInfo& fault, const Plan& plan) {
    if (fault.site >= layer::Site::barrier)
        return std::ranges::any_of(plan.steps, [](const Step& step) { return step.kind().is_barrier(); });
    const spec::RenderPass& pass = plan.passes.front().info;
    return fault::rewrite(fault, pass).pass != pass;
}

void print_lines() {
    const std::vector<layer::FaultInfo> faults = layer::fault_list();
    std::vector<std::string> lines(faults.size());
    each_driver_case([&](const std::string& name, const Plan& plan) {
        for (size_t index = 0; index < faults.size(); ++index) {
            if (alters(faults[index], plan))
                lines[index] += " " + name;
        }
    });
    for (size_t index = 0; index < faults.size(); ++index)
        fmt::print("{}{}\n", faults[index].name, lines[index]);
}

} // namespace
} // namespace vksubpass

int main() { // NOLINT(bugprone-exception-escape): a flawed suite should end it loudly
    vksubpass::print_lines();
}
