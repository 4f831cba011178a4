// Matching names against globs.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace re2 {
class RE2;
}

namespace vksubpass {

// Case names, or globs over them with *, ? and [...]. A word without a dot or a wildcard stands for a whole suite.
class Globs {
public:
    explicit Globs(const std::vector<std::string>& patterns);

    // Never false for a suite that has a matching case.
    [[nodiscard]] bool may_match_in(std::string_view suite) const;
    // Also notes which patterns it matched.
    bool match(const std::string& name);
    // The patterns that no name has matched yet.
    [[nodiscard]] std::vector<std::string> unmatched() const;

private:
    struct Glob {
        std::string pattern;
        std::string prefix; // what precedes its first wildcard
        std::shared_ptr<re2::RE2> expression;
        bool matched = false;
    };

    std::map<std::string, bool> names_; // and whether each has matched
    std::vector<Glob> globs_;
};

} // namespace vksubpass
