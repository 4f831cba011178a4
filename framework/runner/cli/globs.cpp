#include "runner/cli/globs.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <re2/re2.h>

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
        } else if (letter == '*') {
            expression += ".*";
        } else if (letter == '?') {
            expression += '.';
        } else {
            expression += RE2::QuoteMeta(std::string(1, letter));
        }
    }
    return expression;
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
        globs_.push_back({.pattern = pattern,
                          .prefix = pattern.substr(0, wildcard),
                          .expression = std::make_shared<RE2>(expression_for(pattern), RE2::Quiet)});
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
    for (Glob& glob : globs_) {
        if (matched && glob.matched) // so there is nothing to learn
            continue;
        if (name.starts_with(glob.prefix) && RE2::FullMatch(name, *glob.expression))
            matched = glob.matched = true;
    }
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

} // namespace vksubpass
