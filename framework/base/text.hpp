// Text and text files, as users, drivers and layers hand them over.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace vksubpass {

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
std::vector<std::string> split(std::string_view text, char separator);
std::string joined(const std::vector<std::string>& parts, std::string_view separator);
// "1 case", "2 cases"
std::string counted(uint64_t count, std::string_view noun);
// Each line that is not empty starts with the prefix, and every line ends with a newline.
std::string indented(std::string_view text, std::string_view prefix);
// "label               text", with every line of the text in the second column. Empty for an empty text.
std::string two_columns(std::string_view label, std::string_view text);

// For a misspelt name: "; the nearest are a, b, c"
std::string nearest(std::string_view word, const std::vector<std::string>& valid);

// Valid UTF-8 whose only control characters are newline and tab: safe for XML and for a terminal.
std::string printable(std::string_view text);
// The same, on one line.
std::string one_line(std::string_view text);
// One word for a POSIX shell.
std::string shell_word(std::string_view text);

// A file of at most `limit` bytes, less any byte order mark.
std::string read_file(const std::filesystem::path& file, size_t limit);
// Replaces the file in one step, so that it is never seen half written.
void write_file(const std::filesystem::path& file, std::string_view content);
// Replaces nothing: where the file has other content, this writes NAME.2.json or the like. Returns the file written.
std::filesystem::path write_new_file(const std::filesystem::path& file, std::string_view content);

constexpr size_t mebibyte = 1 << 20;

} // namespace vksubpass
