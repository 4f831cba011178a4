#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <fmt/format.h>
#include <fstream>
#include <numeric>
#include <random>
#include <set>
#include <tuple>

namespace vksubpass {
namespace {

[[noreturn]] void fail(std::string_view action, const std::filesystem::path& file) {
    const std::string cause = std::strerror(errno);
    throw std::runtime_error("cannot " + std::string(action) + " " + file.string() + ": " + cause);
}

size_t edit_distance(std::string_view from, std::string_view to) {
    std::vector<size_t> row(to.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : from) {
        size_t diagonal = row[0]++;
        for (size_t at = 1; at < row.size(); ++at) {
            const size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
            diagonal = row[at];
            row[at] = std::min({replaced, row[at] + 1, row[at - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower)
        if (letter >= 'A' && letter <= 'Z')
            letter += 'a' - 'A';
    return lower;
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view space = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
    return text.substr(0, text.find_last_not_of(space) + 1);
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    while (!text.empty()) {
        parts.emplace_back(text.substr(0, text.find(separator)));
        text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
    }
    return parts;
}

std::string joined(const std::vector<std::string>& parts, std::string_view separator) {
    std::string whole;
    for (const std::string& part : parts)
        whole.append(&part == parts.data() ? "" : separator).append(part);
    return whole;
}

std::string counted(uint64_t count, std::string_view noun) {
    return std::to_string(count).append(" ").append(noun).append(count == 1 ? "" : "s");
}

std::string indented(std::string_view text, std::string_view prefix) {
    std::string lines;
    for (const std::string& line : split(text, '\n'))
        lines.append(line.empty() ? "" : prefix).append(line).append("\n");
    return lines;
}

std::string two_columns(std::string_view label, std::string_view text) {
    constexpr size_t second_column = 20;
    std::string lines;
    for (const std::string& line : split(text, '\n'))
        lines += fmt::format("{:{}} {}\n", lines.empty() ? label : "", second_column - 1, line);
    return lines;
}

std::string one_line(std::string_view text) {
    std::string line = printable(text);
    std::ranges::replace(line, '\n', ' ');
    return line;
}

std::string shell_word(std::string_view text) {
    constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyz0123456789_./+-";
    if (!text.empty() && lower_case(text).find_first_not_of(plain) == std::string::npos)
        return std::string(text);
    std::string word = "'";
    for (const char letter : text)
        word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
    return word + "'";
}

std::string nearest(std::string_view word, const std::vector<std::string>& valid) {
    constexpr size_t longest_word = 200, most_shown = 3;
    const std::string wanted = lower_case(word.substr(0, longest_word));
    std::set<std::tuple<bool, size_t, std::string_view>> ranked;
    for (const std::string& name : valid) {
        const std::string lower = lower_case(name);
        ranked.emplace(lower.find(wanted) == std::string::npos, edit_distance(wanted, lower), name);
        if (ranked.size() > most_shown)
            ranked.erase(std::prev(ranked.end()));
    }
    std::string text;
    for (const auto& [lacks_word, distance, name] : ranked)
        text.append(text.empty() ? "; the nearest are " : ", ").append(name);
    return text;
}

std::string read_file(const std::filesystem::path& file, size_t limit) {
    std::ifstream stream(file, std::ios::binary);
    std::string content;
    // By pieces, since a pipe has no size to ask for.
    for (std::array<char, 65536> piece{}; stream && content.size() <= limit;)
        content.append(piece.data(), stream.read(piece.data(), piece.size()).gcount());
    if (content.size() > limit)
        throw std::runtime_error(file.string() + " is larger than " + std::to_string(limit / mebibyte) + " MiB");
    if (!stream.eof())
        fail("read", file);
    if (content.starts_with("\xff\xfe") || content.starts_with("\xfe\xff"))
        throw std::runtime_error(file.string() + " is UTF-16; save it as UTF-8");
    return content.erase(0, content.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

void write_file(const std::filesystem::path& file, std::string_view content) {
    const auto draft = std::filesystem::path(file) += "." + std::to_string(std::random_device()()) + ".tmp";
    std::ofstream stream(draft, std::ios::binary);
    stream << content;
    stream.close();
    if (!stream) {
        const int cause = errno;
        std::remove(draft.string().c_str());
        errno = cause;
        fail("write", file);
    }
    std::filesystem::rename(draft, file);
}

std::filesystem::path write_new_file(const std::filesystem::path& file, std::string_view content) {
    const auto has_content = [&](const std::filesystem::path& other) {
        return is_regular_file(other) && file_size(other) == content.size() &&
               read_file(other, content.size()) == content;
    };
    std::filesystem::path unused = file;
    for (int number = 2; exists(unused) && !has_content(unused); ++number)
        unused = std::filesystem::path(file).replace_extension(std::to_string(number) + file.extension().string());
    write_file(unused, content);
    return unused;
}

} // namespace vksubpass
