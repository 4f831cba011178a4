#include "report/json.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>

namespace vksubpass {

using Json = nlohmann::json;

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these in the namespace of their types.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Picture, label, width, height, expected, actual)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassGraph::Edge, src, dst, label, suspect)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PassGraph, before, subpasses, after, dependencies)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Subjects::Device, name, driver, api_version, software, choices,
                                                other_layers, loader_settings, quarantined)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Subjects::Layer, version, library, digest, ignored_settings)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Shard, index, count)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Part, selection, digest, shard)
NLOHMANN_JSON_SERIALIZE_ENUM(Control,
                             {{Control::none, nullptr}, {Control::shown, "shown"}, {Control::hidden, "hidden"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Problem::Severity, {{Problem::Severity::failure, "failure"},
                                                 {Problem::Severity::warning, "warning"},
                                                 {Problem::Severity::known, "known"}})
// NOLINTEND(misc-use-internal-linkage)

namespace {

constexpr int format_version = 1;
constexpr size_t largest_report = 1024 * mebibyte;

template <class Enum>
Enum named(const Json& name, std::optional<Enum> (*look_up)(std::string_view)) {
    if (const auto value = look_up(name.get_ref<const std::string&>()))
        return *value;
    throw std::runtime_error("unknown name " + json_text(name));
}

// Leaves the value alone where the key is absent or null.
template <class Value>
void read(const Json& json, const char* key, Value& value) {
    if (const auto found = json.find(key); found != json.end() && !found->is_null())
        found->get_to(value);
}

// Leaves the key out where the value is empty, zero or false.
template <class Value>
void write(Json& json, const char* key, const Value& value) {
    if (value != Value())
        json[key] = value;
}

Json json_of(const Problem& problem) {
    Json json{{"severity", problem.severity}, {"subject", name_of(problem.subject)}, {"title", problem.title},
              {"only", problem.only},         {"whatever", problem.whatever},        {"passing", problem.passing},
              {"count", problem.count},       {"simplest", problem.cases.front()},   {"cases", problem.cases}};
    write(json, "alone", problem.alone);
    return json;
}

Problem problem_from(const Json& json) {
    Problem problem{.severity = json.at("severity"),
                    .subject = named(json.at("subject"), target_named),
                    .title = json.at("title"),
                    .only = json.at("only"),
                    .whatever = json.at("whatever"),
                    .passing = json.at("passing"),
                    .count = json.at("count"),
                    .cases = json.at("cases"),
                    .alone = json.value("alone", "")};
    if (problem.cases.empty())
        throw std::runtime_error("a problem has no case");
    return problem;
}

Json head_of(const Report& report) {
    const Part only_part = report.parts.size() == 1 ? report.parts[0] : Part();
    Json json = report.subjects;
    json.update({{"format", format_version},
                 {"program", report.program},
                 {"seed", report.seed},
                 {"options", report.options},
                 {"record_only", report.record_only},
                 {"selection", only_part.selection},
                 {"shard", only_part.shard},
                 {"parts", report.parts},
                 {"merged", report.merged},
                 {"seconds", report.seconds},
                 {"notes", report.notes},
                 {"problems", Json::array()}});
    write(json, "incomplete", incompleteness(report));
    for (const Problem& problem : report.problems)
        json["problems"].push_back(json_of(problem));
    for (const auto& [status, count] : report.generated)
        json["generated"][name_of(status)] = count;
    return json;
}

// The files of 0.1.0 have no parts, and a merge that lacked a shard says so only in a note.
void add_part_of_first_release(const Json& json, Report& report) {
    Part& part = report.parts.emplace_back();
    read(json, "selection", part.selection);
    read(json, "shard", part.shard);
    if (std::ranges::any_of(report.notes, [](const std::string& note) { return note.starts_with("incomplete: "); })) {
        part = {.selection = "an incomplete merge by 0.1.0", .shard = {.index = 1, .count = 2}};
        report.merged = true;
    }
}

// Case by case, since one value of them all would take ten times the memory.
std::string with_cases(const Json& head, const Report& report, std::string_view line_break) {
    std::string text = json_text(head);
    text.back() = ',';
    text += "\"cases\":[";
    for (const Result& result : report.cases)
        text.append(&result == report.cases.data() ? "" : ",").append(line_break).append(json_text(result));
    return text.append(line_break).append("]}\n");
}

Report report_from(const Json& json) {
    if (json.at("format") != format_version)
        throw std::runtime_error("its format is " + json_text(json["format"]) + ", and this program reads format 1");
    Report report{.seed = json.at("seed"), .subjects = json, .cases = json.at("cases")};
    read(json, "options", report.options);
    read(json, "program", report.program);
    read(json, "record_only", report.record_only);
    read(json, "parts", report.parts);
    read(json, "merged", report.merged);
    read(json, "seconds", report.seconds);
    read(json, "notes", report.notes);
    if (report.parts.empty())
        add_part_of_first_release(json, report);
    for (const Json& problem : json.value("problems", Json::array()))
        report.problems.push_back(problem_from(problem));
    if (json.contains("generated"))
        for (const auto& [status, count] : json["generated"].items())
            report.generated[named(status, status_named)] = count;
    for (const Result& result : report.cases)
        if (!is_case_name(result.name))
            throw std::runtime_error(json_text(result.name) + " is not the name of a case");
    return report;
}

Report report_from_journal(const std::string& text) {
    // What follows the last newline was cut short when the run was killed.
    const std::vector<std::string> lines = split(std::string_view(text).substr(0, text.rfind('\n') + 1), '\n');
    Report report = report_from(parse_json(lines.empty() ? "" : lines.front()));
    std::map<std::string, Result> finished;
    for (size_t line = 1; line < lines.size(); ++line) {
        const Result result = parse_json(lines[line]);
        finished[result.name] = result;
    }
    for (Result& result : report.cases)
        if (auto found = finished.extract(result.name))
            result = std::move(found.mapped());
    // A fuzz run does not know its cases beforehand.
    for (auto& [name, result] : finished)
        if (is_case_name(name))
            report.cases.push_back(std::move(result));
    report.notes.emplace_back("read from the journal of a run that did not end");
    return report;
}

} // namespace

void to_json(Json& json, const Result& result) {
    json["name"] = result.name;
    json["target"] = name_of(result.target);
    json["status"] = name_of(result.status);
    json["seconds"] = std::round(result.seconds * 1e6) / 1e6;
    json["requires"] = result.required;
    json["vuids"] = result.vuids;
    json["reason"] = result.reason;
    json["control"] = result.control;
    Json& findings = json["findings"] = Json::array();
    for (const Finding& finding : result.findings)
        findings.push_back({{"kind", name_of(finding.kind)}, {"id", finding.id}, {"message", finding.message}});
    if (!result.graph.subpasses.empty())
        json["graph"] = result.graph;
    if (!result.pictures.empty())
        json["pictures"] = result.pictures;
    if (result.observed)
        json["observed"] = name_of(*result.observed);
    write(json, "observed_reason", result.observed_reason);
    write(json, "expectation", result.expectation);
    write(json, "details", result.details);
    write(json, "again", result.again);
    write(json, "signature", result.signature);
    write(json, "source", result.source);
    write(json, "kept_in_order", result.kept_in_order);
    write(json, "cannot_fail", result.cannot_fail);
    write(json, "quarantined", result.quarantined);
    write(json, "defect", result.defect);
    write(json, "occurrences", result.occurrences);
}

void from_json(const Json& json, Result& result) {
    result.name = json.at("name");
    result.target = named(json.at("target"), target_named);
    result.status = named(json.at("status"), status_named);
    read(json, "seconds", result.seconds);
    read(json, "requires", result.required);
    read(json, "vuids", result.vuids);
    read(json, "reason", result.reason);
    read(json, "control", result.control);
    if (json.contains("findings"))
        for (const Json& finding : json["findings"])
            result.findings.push_back({.kind = named(finding.at("kind"), kind_named),
                                       .id = finding.at("id"),
                                       .message = finding.at("message")});
    read(json, "graph", result.graph);
    read(json, "pictures", result.pictures);
    read(json, "kept_in_order", result.kept_in_order);
    if (json.contains("observed"))
        result.observed = named(json["observed"], status_named);
    read(json, "observed_reason", result.observed_reason);
    read(json, "expectation", result.expectation);
    read(json, "details", result.details);
    read(json, "again", result.again);
    read(json, "signature", result.signature);
    read(json, "source", result.source);
    read(json, "cannot_fail", result.cannot_fail);
    read(json, "quarantined", result.quarantined);
    read(json, "defect", result.defect);
    read(json, "occurrences", result.occurrences);
    complete_signature(result);
}

void to_json(Json& json, const Subjects& subjects) {
    json["device"] = subjects.device;
    json["device"]["null_driver"] = !subjects.has_driver;
    json["layer"] = subjects.layer ? Json(*subjects.layer) : Json();
    json["validation"] = subjects.validation;
}

void from_json(const Json& json, Subjects& subjects) {
    subjects.device = json.at("device");
    subjects.has_driver = !json["device"].value("null_driver", false);
    if (!json.at("layer").is_null())
        subjects.layer = json["layer"].get<Subjects::Layer>();
    subjects.validation = json.value("validation", subjects.layer.has_value());
}

std::string results_json(const Report& report) {
    return with_cases(head_of(report), report, "\n");
}

std::string journal_head(const Report& report) {
    return with_cases(head_of(report), report, "");
}

std::string journal_line(const Result& result) {
    return json_text(result) + "\n";
}

// The first line of a results.json ends where the list of cases opens, and that of a journal is a whole value.
std::string run_identity(const std::filesystem::path& file) {
    std::string line;
    std::getline(std::ifstream(file), line);
    Json head = Json::parse(line.ends_with('[') ? line + "]}" : line, nullptr, false);
    if (!head.is_object() || !head.contains("parts"))
        return "";
    return digest_of(json_text({head["parts"], head["merged"], head["options"], head["device"], head["layer"]}));
}

Report parse_report(const std::filesystem::path& file) {
    const std::string text = read_file(file, largest_report);
    try {
        return file.extension() == ".jsonl" ? report_from_journal(text) : report_from(parse_json(text));
    } catch (const std::exception& error) {
        throw std::runtime_error(file.string() + " is not a results file: " + error.what());
    }
}

} // namespace vksubpass
