#include "export/c_text.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace vksubpass::exporter {
namespace {

constexpr size_t line_length = 116;
constexpr size_t step = 4;

size_t last_column(const std::string& text, size_t column) {
    const size_t line = text.rfind('\n');
    return line == std::string::npos ? column + text.size() : text.size() - line - 1;
}

std::string new_line(size_t indent) {
    return "\n" + std::string(indent, ' ');
}

} // namespace

bool Expression::is_zero() const {
    if (parts.empty())
        return open == "0" || open == "NULL" || open == "VK_NULL_HANDLE" || open == "VK_FALSE";
    return open == "{" && std::ranges::all_of(parts, &Expression::is_zero);
}

std::string Expression::flat() const {
    std::string line = open;
    for (const Expression& part : parts)
        line += (&part == parts.data() ? "" : style == Style::alternatives ? " | " : ", ") + part.flat();
    return line + close;
}

std::string Expression::text(size_t indent, size_t column) const {
    if (std::string line = flat(); parts.empty() || column + line.size() <= line_length)
        return line;
    std::string lines = open;
    for (const Expression& part : parts) {
        const bool first = &part == parts.data();
        if (style == Style::initializer) {
            lines += new_line(indent + step) + part.text(indent + step, indent + step) + ",";
            continue;
        }
        lines += first ? "" : style == Style::alternatives ? " |" : ",";
        const size_t width =
            part.style == Style::initializer && !part.parts.empty() ? part.open.size() : part.flat().size();
        const bool wraps = !first && last_column(lines, column) + width + 2 > line_length;
        lines += wraps ? new_line(indent + step) : first ? "" : " ";
        lines += part.text(indent + (wraps ? step : 0), last_column(lines, column));
    }
    return lines + (style == Style::initializer ? new_line(indent) : "") + close;
}

std::string c_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char letter : text) {
        const bool plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '?';
        quoted += plain ? std::string(1, letter) : fmt::format("\\{:03o}", static_cast<unsigned char>(letter));
    }
    return quoted + '"';
}

std::string comment_text(std::string_view text) {
    std::string safe;
    for (const char letter : printable(text)) {
        const char last = safe.empty() ? ' ' : safe.back();
        const bool special = (last == '*' && (letter == '/' || letter == '\\')) || (last == '/' && letter == '*') ||
                             (last == '?' && letter == '?');
        safe += special ? std::string{' ', letter} : std::string(1, letter);
    }
    return safe;
}

std::string hexadecimal_words(std::span<const uint32_t> words) {
    constexpr size_t in_a_line = 9;
    std::string lines;
    for (size_t index = 0; index < words.size(); ++index)
        fmt::format_to(std::back_inserter(lines), "{}{:#010x},", index % in_a_line == 0 ? "\n    " : " ", words[index]);
    return lines + "\n";
}

std::string Identifiers::take(std::string_view wish, std::string_view suffix) {
    std::string name;
    for (const char letter : lower_case(wish)) {
        if ((letter >= 'a' && letter <= 'z') || (!name.empty() && letter >= '0' && letter <= '9'))
            name += letter;
        else if (!name.empty() && name.back() != '_')
            name += '_';
    }
    if (name.find(suffix) == std::string::npos)
        name += (name.empty() || name.back() == '_' ? "" : "_") + std::string(suffix);
    std::string unique = name;
    for (int number = 2; !taken_.insert(unique).second; ++number)
        unique = fmt::format("{}_{}", name, number);
    return unique;
}

} // namespace vksubpass::exporter
