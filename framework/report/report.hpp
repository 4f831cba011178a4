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
    };
    struct Layer {
        std::string version;
        std::string library;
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

using Tally = std::map<Status, uint64_t>;

struct Report {
    uint64_t seed = 1;
    Subjects subjects;
    std::string options;   // those that can change a verdict, as typed
    std::string selection; // the options that chose the cases, before they were shared out
    Shard shard;
    double seconds = 0;
    std::vector<std::string> notes;
    Tally generated; // of a fuzz run, whose cases are one for each cause
    std::vector<Result> cases;
};

// The lines that say what was tested.
std::string describe(const Subjects& subjects);
// The findings of a case and the command that repeats it, in two columns.
std::string details(const Result& result);

std::string results_json(const Report& report);
std::string results_csv(const Report& report);
std::string csv_line(const Result& result);
// A baseline under which the same run would pass.
std::string failures_csv(const Report& report);
std::string junit_xml(const Report& report);
std::string report_html(const Report& report);

// The journal of a run in progress: the report with every case still Missing, and then a line for each result.
std::string journal_head(const Report& report);
std::string journal_line(const Result& result);
// Reads a results.json or a journal, or the one that an output folder holds.
Report read_report(const std::filesystem::path& path);

constexpr std::string_view results_name = "results.json";
constexpr std::string_view journal_name = "journal.jsonl";

} // namespace vksubpass
