// The folder that --output names.
#pragma once

#include "report/report.hpp"

#include <fstream>

namespace vksubpass {

class OutputFolder {
public:
    // Makes the folder, and throws unless every file can be written.
    explicit OutputFolder(std::filesystem::path path);

    // Removes the files of an earlier run, and starts the journal.
    void begin(const Report& planned);
    // Once this returns, the result outlives the process.
    void append(const Result& result);
    // Writes every report, and removes the journal.
    void finish(const Report& report);

private:
    void write(std::ofstream& file, const std::string& text) const;

    std::filesystem::path path_;
    std::ofstream journal_;
    std::ofstream csv_;
};

} // namespace vksubpass
