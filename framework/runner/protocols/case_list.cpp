#include "runner/protocols/case_list.hpp"

#include "base/errors.hpp"
#include "base/lines.hpp"
#include "base/text.hpp"

namespace vksubpass {
namespace {

std::vector<std::string> names_in_trie(std::string_view text) {
    constexpr size_t deepest = 16, longest_name = 512;
    std::vector<std::string> names;
    std::vector<std::string> groups; // each with its dot, and those around it
    while (!text.empty()) {
        const size_t end = text.find_first_of("{,}");
        if (end > longest_name || groups.size() > deepest || (groups.empty() && text[0] != '{'))
            throw SetupError("the case list is not a well-formed trie, at: " + one_line(text.substr(0, 40)));
        const std::string word(trimmed(text.substr(0, end)));
        const std::string name = groups.empty() ? word : groups.back() + word;
        if (text[end] == '{')
            groups.push_back(word.empty() ? name : name + ".");
        else if (!word.empty())
            names.push_back(name);
        if (text[end] == '}')
            groups.pop_back();
        text.remove_prefix(end + 1);
    }
    if (!groups.empty())
        throw SetupError("the case list is not a well-formed trie: it lacks a }");
    return names;
}

} // namespace

std::vector<std::string> names_in_case_list(std::string_view text) {
    if (trimmed(text).starts_with('{'))
        return names_in_trie(trimmed(text));
    std::vector<std::string> names;
    for (const Line& line : lines_of(text))
        if (!line.text.starts_with("GROUP: "))
            names.emplace_back(unquoted(std::string_view(line.text).substr(line.text.starts_with("TEST: ") ? 6 : 0)));
    return names;
}

} // namespace vksubpass
