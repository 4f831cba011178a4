// The folder that --output names.
#pragma once

#include "base/platform.hpp"
#include "report/report.hpp"

#include <fstream>

namespace vksubpass {

class OutputFolder {
public:
    // Makes the folder, keeps other runs out of it, and marks its contents as stale until this run has begun.
    // Throws unless every file can be written.
    explicit OutputFolder(std::filesystem::path path);

    // Whether a file is one that a run into the folder replaces.
    static bool would_replace(const std::filesystem::path& folder, const std::filesystem::path& file);
    static bool has_results(const std::filesystem::path& folder);

    // Starts the journal. This or finish() moves the files of an earlier run into a folder under earlier/.
    void begin(const Report& planned);
    // Once this returns, the result outlives the process.
    void append(const Result& result);
    // Writes every report, and removes the journal.
    void finish(const Report& report);

private:
    void set_earlier_aside() const;
    void write(std::ofstream& file, const std::string& text) const;

    std::filesystem::path path_;
    std::optional<FileLock> lock_;
    std::ofstream journal_;
    std::ofstream csv_;
};

// Reads a results.json or a journal, or the one that an output folder holds. Throws for stale ones.
Report read_report(const std::filesystem::path& path);

} // namespace vksubpass
