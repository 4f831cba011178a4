#include "report/report.hpp"

#include "base/text.hpp"

#include <fmt/format.h>

namespace vksubpass {

std::string describe(const Subjects& subjects) {
    const Subjects::Device& device = subjects.device;
    std::string text = "device      none: layer cases run on the null driver\n";
    if (subjects.has_driver)
        text = fmt::format("device      {}\ndriver      {}, Vulkan {}\nvalidation  {}\n", one_line(device.name),
                           one_line(device.driver), one_line(device.api_version), subjects.validation ? "on" : "off");
    if (subjects.layer)
        text += "layer       " + one_line(subjects.layer->version + ", " + subjects.layer->library) + "\n";
    if (subjects.layer && !subjects.layer->ignored_settings.empty())
        text += "ignored     " + one_line(joined(subjects.layer->ignored_settings, ", ")) + "\n";
    return text;
}

std::string details(const Result& result) {
    std::string text;
    for (const Finding& finding : result.findings)
        text += indented(finding.message, "");
    if (!result.again.empty())
        text += fmt::format("{:20}{}\n", "again", result.again);
    return printable(text);
}

std::string csv_line(const Result& result) {
    return fmt::format("{},{},{:.6f}\n", result.name, name_of(result.status), result.seconds);
}

std::string results_csv(const Report& report) {
    std::string text;
    for (const Result& result : report.cases)
        text += csv_line(result);
    return text;
}

std::string failures_csv(const Report& report) {
    std::string text;
    for (const Result& result : report.cases) {
        const Status status = result.observed.value_or(result.status);
        if (is_defect(status) && result.status != Status::known_flake)
            text += fmt::format("{},{}\n", result.name, name_of(status));
    }
    return text;
}

} // namespace vksubpass
