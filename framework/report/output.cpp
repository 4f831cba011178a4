#include "report/output.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace vksubpass {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view results_name = "results.json";
constexpr std::string_view csv_name = "results.csv";
constexpr std::string_view journal_name = "journal.jsonl";
constexpr std::string_view stale_name = "vksubpass-stale.txt";

constexpr struct {
    std::string_view name;
    std::string (*content)(const Report&);
} files[] = {{.name = results_name, .content = results_json},
             {.name = csv_name, .content = results_csv},
             {.name = "failures.csv", .content = failures_csv},
             {.name = "junit.xml", .content = junit_xml},
             {.name = "report.html", .content = report_html}};

std::vector<fs::path> files_of_a_run(const fs::path& folder) {
    std::vector<fs::path> paths{folder / journal_name};
    for (const auto& file : files)
        paths.push_back(folder / file.name);
    return paths;
}

// A journal that is left over is that of a killed run, and is newer than any other file.
fs::path results_in(const fs::path& folder) {
    return folder / (exists(folder / journal_name) ? journal_name : results_name);
}

} // namespace

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
    std::error_code error;
    create_directories(path_, error);
    if (error)
        throw std::runtime_error("cannot make the output folder " + path_.string() + ": " + error.message());
    if (lock_.emplace(path_ / ".vksubpass-lock").is_held_elsewhere())
        throw std::runtime_error("another run is writing to " + path_.string() + "; give each its own --output");
    write_file(path_ / stale_name, "The last run into this folder was refused, or was killed while it started.\n"
                                   "Any results here are an earlier run's. To use them, delete this file.\n");
    for (const fs::path& file : files_of_a_run(path_))
        if (is_directory(file))
            throw std::runtime_error("cannot write " + file.string() + ": it is a folder");
}

bool OutputFolder::would_replace(const fs::path& folder, const fs::path& file) {
    return std::ranges::any_of(files_of_a_run(folder), [&](const fs::path& own) {
        std::error_code absent;
        return equivalent(own, file, absent);
    });
}

bool OutputFolder::has_results(const fs::path& folder) {
    return exists(results_in(folder));
}

// Only the latest of several like runs is kept, so that running again and again does not fill the disk.
void OutputFolder::set_earlier_aside() const {
    std::vector<fs::path> earlier = files_of_a_run(path_);
    std::erase_if(earlier, [](const fs::path& file) { return !exists(file); });
    if (earlier.empty())
        return;
    std::string name = run_identity(results_in(path_));
    if (!name.empty() && exists(path_ / journal_name))
        name += "-unfinished";
    for (int number = 1; name.empty(); ++number)
        if (!exists(path_ / "earlier" / std::to_string(number)))
            name = std::to_string(number);
    create_directories(path_ / "earlier" / name);
    for (const fs::path& file : earlier)
        rename(file, path_ / "earlier" / name / file.filename());
}

void OutputFolder::begin(const Report& planned) {
    set_earlier_aside();
    journal_.open(path_ / journal_name, std::ios::binary);
    csv_.open(path_ / csv_name, std::ios::binary);
    write(journal_, journal_head(planned));
    write(csv_, csv_head(planned));
    remove(path_ / stale_name);
}

void OutputFolder::append(const Result& result) {
    write(journal_, journal_line(result));
    write(csv_, csv_line(result));
}

void OutputFolder::finish(const Report& report) {
    if (!journal_.is_open())
        set_earlier_aside();
    journal_.close();
    csv_.close();
    for (const auto& file : files)
        write_file(path_ / file.name, file.content(report));
    remove(path_ / journal_name);
    remove(path_ / stale_name);
}

void OutputFolder::write(std::ofstream& file, const std::string& text) const {
    if (!(file << text << std::flush))
        throw std::runtime_error("cannot write results to " + path_.string());
}

Report read_report(const fs::path& path) {
    const fs::path file = is_directory(path) ? results_in(path) : path;
    if (const fs::path mark = file.parent_path() / stale_name;
        exists(mark) && (is_directory(path) || OutputFolder::would_replace(file.parent_path(), file)))
        throw std::runtime_error("the results in " + path.string() +
                                 " are stale: the last run there was refused, or was killed while it started; see " +
                                 mark.string());
    return parse_report(file);
}

} // namespace vksubpass
