#include "base/text.hpp"
#include "report/report.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>
#include <sstream>

namespace vksubpass {
namespace {

void set(pugi::xml_node node, const char* name, std::string_view value) {
    node.append_attribute(name) = printable(value).c_str();
}

pugi::xml_node add_group(pugi::xml_node parent, const char* tag, std::string_view name) {
    pugi::xml_node group = parent.append_child(tag);
    set(group, "name", name);
    for (const char* total : {"tests", "failures", "errors", "time"})
        set(group, total, "0");
    return group;
}

void add_properties(pugi::xml_node suite, const Report& report) {
    const Subjects& subjects = report.subjects;
    pugi::xml_node properties = suite.append_child("properties");
    const auto add = [&](std::string_view name, std::string_view value) {
        const pugi::xml_node property = properties.append_child("property");
        set(property, "name", name);
        set(property, "value", value);
    };
    add("device", subjects.device.name);
    add("driver", subjects.device.driver);
    add("layer", subjects.layer ? subjects.layer->version : "none");
    add("seed", std::to_string(report.seed));
    add("program", report.program);
    if (report.record_only)
        add("mode", record_only_notice);
}

struct Mark {
    const char* element = nullptr;
    const char* total = nullptr; // the attribute that counts it
};

// Only a case that could have failed, and passed, has none.
Mark mark_of(const Result& result) {
    const Status status = result.status;
    if (status == Status::fail || status == Status::unexpected_pass)
        return {.element = "failure", .total = "failures"};
    if (fails_run(status))
        return {.element = "error", .total = "errors"};
    if (status == Status::pass && !result.cannot_fail)
        return {};
    return {.element = "skipped", .total = "skipped"};
}

void add_case(pugi::xml_node suite, const Result& result) {
    pugi::xml_node node = suite.append_child("testcase");
    set(node, "classname", suite.attribute("name").value());
    set(node, "name", result.name.substr(result.name.find('.') + 1));
    set(node, "time", fmt::format("{:.6f}", result.seconds));
    const auto [element, total] = mark_of(result);
    if (element != nullptr) {
        const std::string reason = result.status == Status::pass ? "the case cannot fail" : result.reason;
        const pugi::xml_node mark = node.append_child(element);
        set(mark, "type", name_of(result.status));
        set(mark, "message", reason);
        // GitLab shows the text of the element and not its message, so the text repeats the reason.
        mark.text() = (printable(reason) + "\n" + details(result)).c_str();
    }
    for (const pugi::xml_node group : {suite, suite.parent()}) {
        for (const char* name : {"tests", total})
            if (name != nullptr)
                group.attribute(name) = group.attribute(name).as_uint() + 1;
        group.attribute("time") = fmt::format("{:.6f}", group.attribute("time").as_double() + result.seconds).c_str();
    }
}

} // namespace

std::string junit_xml(const Report& report) {
    pugi::xml_document document;
    const pugi::xml_node root = add_group(document, "testsuites", "vksubpass");
    const std::string prefix = report.record_only ? "record_only." : "";
    std::map<std::string_view, pugi::xml_node> suites;
    const auto add = [&](const Result& result) {
        pugi::xml_node& suite = suites[suite_of(result.name)];
        if (!suite) {
            suite = add_group(root, "testsuite", prefix + std::string(suite_of(result.name)));
            set(suite, "skipped", "0"); // Jenkins's schema allows it here, but not on the root
            add_properties(suite, report);
        }
        add_case(suite, result);
    };
    for (const Result& result : report.cases)
        add(result);
    if (const std::string gap = incompleteness(report); !gap.empty())
        add({.name = "run.incomplete", .status = Status::missing, .reason = gap});
    std::ostringstream text;
    document.save(text, " ");
    return text.str();
}

} // namespace vksubpass
