#include "report/output.hpp"

#include "base/text.hpp"

namespace vksubpass {
namespace {

constexpr std::string_view csv_name = "results.csv";

constexpr struct {
    std::string_view name;
    std::string (*content)(const Report&);
} files[] = {{results_name, results_json},
             {csv_name, results_csv},
             {"failures.csv", failures_csv},
             {"junit.xml", junit_xml},
             {"report.html", report_html}};

} // namespace

OutputFolder::OutputFolder(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code error;
    create_directories(path_, error);
    if (error)
        throw std::runtime_error("cannot make the output folder " + path_.string() + ": " + error.message());
    write_file(path_ / "write-test", "x");
    remove(path_ / "write-test");
    for (const auto& file : files)
        if (is_directory(path_ / file.name))
            throw std::runtime_error("cannot write " + (path_ / file.name).string() + ": it is a folder");
}

void OutputFolder::begin(const Report& planned) {
    // failures.csv stays until it is replaced: it may be this run's baseline, and the only copy.
    for (const auto& file : files)
        if (file.content != failures_csv)
            remove(path_ / file.name);
    journal_.open(path_ / journal_name, std::ios::binary);
    csv_.open(path_ / csv_name, std::ios::binary);
    write(journal_, journal_head(planned));
}

void OutputFolder::append(const Result& result) {
    write(journal_, journal_line(result));
    write(csv_, csv_line(result));
}

void OutputFolder::finish(const Report& report) {
    journal_.close();
    csv_.close();
    for (const auto& file : files)
        write_file(path_ / file.name, file.content(report));
    remove(path_ / journal_name);
}

void OutputFolder::write(std::ofstream& file, const std::string& text) const {
    if (!(file << text << std::flush))
        throw std::runtime_error("cannot write results to " + path_.string());
}

} // namespace vksubpass
