#include "runner/names.hpp"

#include "base/text.hpp"
#include "gpu/errors.hpp"

#include <algorithm>
#include <numeric>
#include <re2/re2.h>
#include <set>
#include <tuple>

namespace vksubpass {
namespace {

constexpr std::string_view wildcards = "*?[";

std::string expression_for(std::string_view glob) {
    std::string expression;
    bool in_class = false;
    for (const char letter : glob) {
        if (in_class || letter == '[') {
            expression += letter == '!' && expression.back() == '[' ? '^' : letter;
            in_class = letter != ']';
        } else {
            expression += letter == '*' ? ".*" : letter == '?' ? "." : RE2::QuoteMeta(std::string(1, letter));
        }
    }
    return expression;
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

Globs::Globs(const std::vector<std::string>& patterns) {
    for (const std::string& typed : patterns) {
        std::string pattern = lower_case(trimmed(typed));
        if (pattern.find_first_of(".*?[") == std::string::npos)
            pattern += ".*";
        const size_t wildcard = pattern.find_first_of(wildcards);
        if (wildcard == std::string::npos) {
            names_[pattern] = false;
            continue;
        }
        globs_.push_back(
            {pattern, pattern.substr(0, wildcard), std::make_shared<RE2>(expression_for(pattern), RE2::Quiet)});
        if (!globs_.back().expression->ok())
            throw SetupError("'" + typed + "' is not a valid pattern");
    }
}

bool Globs::may_match_in(std::string_view suite) const {
    const std::string start = std::string(suite) + ".";
    const auto name = names_.lower_bound(start);
    return (name != names_.end() && name->first.starts_with(start)) ||
           std::ranges::any_of(globs_, [&](const Glob& glob) {
               return start.starts_with(glob.prefix) || glob.prefix.starts_with(start);
           });
}

bool Globs::match(const std::string& name) {
    const auto exact = names_.find(name);
    bool matched = exact != names_.end();
    if (matched)
        exact->second = true;
    for (Glob& glob : globs_)
        if (!(matched && glob.matched) && name.starts_with(glob.prefix) && RE2::FullMatch(name, *glob.expression))
            matched = glob.matched = true;
    return matched;
}

std::vector<std::string> Globs::unmatched() const {
    std::vector<std::string> patterns;
    for (const auto& [name, matched] : names_)
        if (!matched)
            patterns.push_back(name);
    for (const Glob& glob : globs_)
        if (!glob.matched)
            patterns.push_back(glob.pattern);
    return patterns;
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

} // namespace vksubpass
