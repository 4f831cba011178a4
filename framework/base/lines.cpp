#include "base/lines.hpp"

#include "base/text.hpp"

#include <algorithm>

namespace vksubpass {

std::vector<Line> lines_of(std::string_view text) {
    constexpr size_t longest_comment = 300;
    std::vector<Line> lines;
    std::shared_ptr<const std::string> comment;
    bool in_comment = false;
    for (size_t number = 1; !text.empty(); ++number) {
        const size_t end = std::min(text.find_first_of("\r\n"), text.size());
        std::string_view line = trimmed(text.substr(0, end));
        const size_t line_break = text.substr(end).starts_with("\r\n") ? 2 : 1;
        text.remove_prefix(std::min(end + line_break, text.size()));
        // A spreadsheet pads short rows with commas, and quotes a comment that holds one.
        line = line.substr(0, line.find_last_not_of(',') + 1);
        if (line.starts_with("\"#"))
            line = unquoted(line);
        if (line.starts_with('#') && !in_comment)
            comment = std::make_shared<const std::string>(trimmed(line.substr(1, longest_comment)));
        in_comment = line.starts_with('#');
        if (line.empty())
            comment.reset();
        else if (!in_comment)
            lines.push_back({.text = std::string(line), .number = number, .comment = comment});
    }
    return lines;
}

std::vector<Line> read_lines(const std::filesystem::path& file) {
    return lines_of(read_file(file, 64 * mebibyte));
}

std::string_view unquoted(std::string_view field) {
    field = trimmed(field);
    const bool quoted = field.size() >= 2 && (field[0] == '"' || field[0] == '\'') && field.back() == field[0];
    return quoted ? trimmed(field.substr(1, field.size() - 2)) : field;
}

} // namespace vksubpass
