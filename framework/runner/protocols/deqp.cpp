#include "base/environment.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "runner/case_run.hpp"
#include "runner/commands.hpp"
#include "runner/protocols/case_list.hpp"
#include "runner/protocols/protocols.hpp"
#include "runner/workers/stop.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <iostream>
#include <pugixml.hpp>
#include <utility>

namespace vksubpass {
namespace {

std::string_view deqp_status(Status status) {
    switch (status) {
    case Status::pass:
        return "Pass";
    case Status::skip:
        return "NotSupported";
    case Status::warn:
    case Status::expected_fail:
    case Status::known_flake:
        return "QualityWarning";
    case Status::crash:
    case Status::timeout:
        return name_of(status);
    default:
        return "Fail";
    }
}

// The runners look for their markers anywhere in a line or a file, so text from a driver must not hold one.
std::string defused(std::string text) {
    for (const std::string_view marker : {"Test case '", "#beginTestCase", "#endTestCase"})
        for (size_t at = 0; (at = text.find(marker, at)) != std::string::npos;)
            text[at] = '_';
    return text;
}

// Says what happens on standard output, and in the QPA log if one was asked for.
class Log {
public:
    explicit Log(const Options& options) : record_only_(options.settings.record_only) {
        const std::string& file = options.deqp.log_file;
        if (file.empty())
            return;
        qpa_.open(file, std::ios::binary);
        qpa_ << "#sessionInfo releaseName vksubpass " << program_version << "\n#beginSession\n" << std::flush;
        if (!qpa_)
            throw SetupError("cannot write " + file);
    }
    ~Log() { qpa_ << "\n#endSession\n"; }

    static void begin(const std::string& name) { std::cout << "\nTest case '" << name << "'..\n" << std::flush; }

    void end(const Result& result, const std::string& text) {
        const std::string status(deqp_status(result.status));
        std::string reason = defused(one_line(result.reason));
        if (result.observed || reason.empty())
            reason = std::string(name_of(result.status)) + (reason.empty() ? "" : ": " + reason);
        if (record_only_)
            reason.append("; ").append(record_only_notice);
        if (qpa_.is_open())
            write_case(result, status, reason, defused(printable(text)));
        std::cout << indented(defused(printable(text)), "| ") << "  " << status << " (" << reason << ")\n"
                  << std::flush;
    }

private:
    void write_case(const Result& result, const std::string& status, const std::string& reason,
                    const std::string& text) {
        pugi::xml_document document;
        pugi::xml_node root = document.append_child("TestCaseResult");
        root.append_attribute("Version") = "0.3.4";
        root.append_attribute("CasePath") = result.name.c_str();
        root.append_attribute("CaseType") = "SelfValidate";
        if (!text.empty())
            root.append_child("Text").text() = text.c_str();
        pugi::xml_node verdict = root.append_child("Result");
        verdict.append_attribute("StatusCode") = status.c_str();
        verdict.text() = reason.c_str();
        qpa_ << "\n#beginTestCaseResult " << result.name << "\n";
        document.save(qpa_, " ");
        // deqp-runner reads a failed case out of the log while the run goes on.
        qpa_ << "\n#endTestCaseResult\n" << std::flush;
    }

    bool record_only_;
    std::ofstream qpa_;
};

// deqp-runner asks for PREFIX.info.renderer and the like, where PREFIX is the suite of the first case in its list.
bool is_probe(const std::string& name) {
    return std::ranges::any_of(std::array{".info.renderer", ".info.version", ".info.extensions"},
                               [&](const char* ending) { return name.ends_with(ending); });
}

int answer_probes(const Options& options, const std::vector<std::string>& names) {
    // The list may mix targets, so its first suite says little: only --target layer does without a driver.
    const bool layer_only = options.criteria.targets == std::set{Target::layer};
    Log log(options);
    const auto subjects_of = [&](Target target) { return Run(options, nullptr, {target}).report.subjects; };
    const Subjects subjects = subjects_of(layer_only ? Target::layer : Target::driver);
    const Subjects::Device& device = subjects.device;
    std::string version = device.driver + ", Vulkan " + device.api_version;
    if (subjects.layer)
        version += ", validation layer " + subjects.layer->version;
    for (const std::string& name : names) {
        Log::begin(name);
        log.end({.name = name}, name.ends_with("renderer") ? device.name : name.ends_with("version") ? version : "");
    }
    return 0;
}

int list_cases(const std::string& mode, const std::vector<PlannedCase>& cases) {
    std::string text;
    std::string_view suite;
    for (const PlannedCase& planned : cases) {
        if (std::exchange(suite, planned.job.source) != planned.job.source)
            text += fmt::format("GROUP: {}\n", suite);
        text += fmt::format("TEST: {}\n", planned.item->name);
    }
    // The name that piglit's deqp_vk profile looks for, in the working folder.
    if (mode == "txt-caselist")
        write_file("dEQP-VK-cases.txt", text);
    else
        std::cout << text;
    return 0;
}

std::vector<std::string> named_cases(const Options::Deqp& deqp) {
    constexpr size_t largest_list = 64 * mebibyte;
    std::vector<std::string> names = deqp.cases;
    const auto add = [&](std::string_view list) {
        std::ranges::move(names_in_case_list(list), std::back_inserter(names));
    };
    add(deqp.caselist);
    if (!deqp.caselist_file.empty())
        add(read_file(deqp.caselist_file, largest_list));
    if (deqp.caselist_on_stdin)
        add(std::string(std::istreambuf_iterator<char>(std::cin), {}));
    return names;
}

// The runners start a dEQP binary in its own folder, where the user's relative paths mean nothing. $PWD still names
// the folder in which the runner was started.
void return_to_callers_folder(Options::Deqp& deqp) {
    namespace fs = std::filesystem;
    const fs::path callers = variable("PWD").value_or("");
    std::error_code absent;
    if (deqp.run_mode != "execute" || !callers.is_absolute() || !is_directory(callers, absent) ||
        !equivalent(executable_path().parent_path(), ".", absent))
        return;
    // These two come from the runner, which may mean the folder that it chose.
    if (!deqp.caselist_file.empty() && fs::exists(deqp.caselist_file))
        deqp.caselist_file = fs::absolute(deqp.caselist_file).string();
    if (!deqp.log_file.empty() && fs::is_directory(fs::absolute(deqp.log_file).parent_path()))
        deqp.log_file = fs::absolute(deqp.log_file).string();
    fs::current_path(callers);
}

} // namespace

int run_as_deqp(Options options) {
    return_to_callers_folder(options.deqp);
    const Options::Deqp& deqp = options.deqp;
    const std::vector<std::string> names = named_cases(deqp);
    if (!names.empty() && std::ranges::all_of(names, is_probe))
        return answer_probes(options, names);
    const std::unique_ptr<OutputFolder> output = deqp.run_mode == "execute" ? claim_output(options) : nullptr;
    options.criteria.excluded = deqp.excluded;
    if (!names.empty() || !deqp.caselist_file.empty() || !deqp.caselist.empty() || deqp.caselist_on_stdin)
        options.criteria.included = names;
    else if (deqp.run_mode != "execute")
        options.criteria.included = {"*"};
    options.chosen_outside |= options.criteria.included.has_value();
    Selection selection = take_shard(select_cases(options.criteria), options.criteria, options.shard);
    if (deqp.run_mode != "execute")
        return list_cases(deqp.run_mode, selection.cases);

    // The runner reports these as missing; its list may be from another release.
    std::vector<std::string> exact;
    std::ranges::copy_if(names, std::back_inserter(exact), is_case_name);
    if (const std::vector<std::string> unknown = unknown_cases(exact); !unknown.empty())
        complain("no case has " + counted(unknown.size(), "listed name") + ", such as " + unknown.front());

    Log log(options);
    CaseRun run(options, output.get(), std::move(selection));
    std::cout << defused(describe(run.report));
    run.guard([&] {
        for (size_t position = 0; position < run.report.cases.size(); ++position) {
            throw_if_stopped();
            Log::begin(run.report.cases[position].name);
            const Result result = run.run_one(position);
            log.end(result, details(result));
        }
        for (const Result& teardown : run.end_work()) {
            Log::begin(teardown.name);
            log.end(teardown, details(teardown));
        }
        std::cout << "\nDONE!\n" << std::flush;
    });
    const int status = run.conclude();
    for (const std::string& note : run.report.notes)
        complain(note);
    return status;
}

} // namespace vksubpass
