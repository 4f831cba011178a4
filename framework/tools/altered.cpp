// Prints a line for each fault: its name, and then the driver cases whose Vulkan calls it may alter.
// No other case can catch it, so scripts/fault-table need not try them.
#include "judges/scenario_suite.hpp"
#include "layers/fault/rewrite.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

bool alters(const layer::FaultInfo& fault, const Program& program) {
    if (fault.site >= layer::Site::barrier)
        return std::ranges::any_of(program.frame().commands,
                                   [](const Command& one) { return one.as<PipelineBarrier>() != nullptr; });
    const spec::RenderPass& pass = program.frame().render_passes.front();
    return fault::rewrite(fault, pass).pass != pass;
}

void print_lines() {
    const std::vector<layer::FaultInfo> faults = layer::fault_list();
    std::vector<std::string> lines(faults.size());
    each_driver_case([&](const std::string& name, const Program& program) {
        for (size_t index = 0; index < faults.size(); ++index) {
            if (alters(faults[index], program))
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
