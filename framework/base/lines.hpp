// Lists with one entry on a line, as people and spreadsheets save them.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

namespace vksubpass {

struct Line {
    std::string text;
    size_t number = 0;
    std::shared_ptr<const std::string> comment; // the first line of the last block of comments above it, or null
};

// Without comments, blank lines and surrounding space.
std::vector<Line> lines_of(std::string_view text);
std::vector<Line> read_lines(const std::filesystem::path& file);
// Without surrounding space, and without a pair of quotes around the whole.
std::string_view unquoted(std::string_view field);

} // namespace vksubpass
