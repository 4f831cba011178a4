// The outcome of a run, and its forms as files.
#pragma once

#include "cases/result.hpp"

#include <filesystem>
#include <map>

namespace vksubpass {

// What really loaded.
struct Subjects {
    struct Device {
        std::string name;
        std::string driver;
        std::string api_version;
        bool software = false;
        uint32_t choices = 1;                  // how many devices the loader offered
        std::vector<std::string> other_layers; // the user's and the loader's own, which stayed on
        std::vector<std::string> loader_settings;
        std::vector<std::string> quarantined; // the features whose cases were skipped
    };
    struct Layer {
        std::string version;
        std::string library;
        std::string digest;                        // tells two builds apart, wherever they are installed
        std::vector<std::string> ignored_settings; // the user's variables and files, which the run overrode
    };

    Device device;              // the null driver's, where no driver case ran
    std::optional<Layer> layer; // empty where nothing ran under validation
    bool has_driver = false;    // driver cases ran
    bool validation = false;    // and did so under validation
};

struct Shard {
    uint32_t index = 1; // from 1
    uint32_t count = 1;
};

// One run among those that a report holds.
struct Part {
    std::string selection; // the options that chose the cases, before they were shared out
    std::string digest;    // of the names of those cases
    Shard shard;
};

// Failures or warnings that seem to have one cause.
struct Problem {
    enum class Severity { failure, warning, known };

    Severity severity = Severity::failure;
    Target subject = Target::driver; // a message on a valid driver case is the layer's problem
    std::string title;
    std::vector<std::string> only;     // what its cases share and passing ones lack: "boundary: into the pass"
    std::vector<std::string> whatever; // the facts that make no difference: "spelling"
    uint64_t passing = 0;              // cases that meet `only` and pass all the same
    uint64_t count = 0;
    std::vector<std::string> cases; // the simplest first
    std::string alone;              // how the simplest did in a process of its own, if it was tried
};

using Tally = std::map<Status, uint64_t>;

struct Report {
    std::string program; // its version; empty in the files of 0.1.0
    uint64_t seed = 1;
    Subjects subjects;
    std::string options; // those that can change a verdict, as typed
    bool record_only = false;
    std::vector<Part> parts;
    bool merged = false; // so it claims to be whole, which a lone shard does not
    double seconds = 0;
    std::vector<std::string> notes;
    Tally generated; // of a fuzz run, whose cases are one for each cause
    std::vector<Problem> problems;
    std::vector<Result> cases;
};

constexpr std::string_view record_only_notice = "record only: nothing was submitted, so no bytes were judged";

// The lines that say what was tested.
std::string describe(const Report& report);
// The findings of a case, its source and the command that repeats it, in two columns.
std::string details(const Result& result);
// "boundary: into the pass; source stage: COPY or CLEAR (12 of the 14 such cases), whatever the spelling"
std::string circumstances(const Problem& problem);
// Why the report vouches for nothing even if no case in it failed: a shard is absent, or nothing was tested.
// Empty where it is whole.
std::string incompleteness(const Report& report);

std::string results_json(const Report& report);
std::string results_csv(const Report& report);
std::string csv_head(const Report& report);
std::string csv_line(const Result& result);
// A baseline under which the same run would pass.
std::string failures_csv(const Report& report);
std::string junit_xml(const Report& report);
std::string report_html(const Report& report);

// The journal of a run in progress: the report with every case still Missing, and then a line for each result.
std::string journal_head(const Report& report);
std::string journal_line(const Result& result);
// Reads a results.json or a journal.
Report parse_report(const std::filesystem::path& file);
// The same for runs of the same cases on the same subjects with the same options, from such a file's first line.
// Empty for any other file.
std::string run_identity(const std::filesystem::path& file);

} // namespace vksubpass
