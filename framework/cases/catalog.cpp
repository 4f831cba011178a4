#include "cases/catalog.hpp"
#include "cases/generator.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

namespace vksubpass {
namespace {

template <class Entry>
std::vector<Entry>& registered() {
    static std::vector<Entry> all;
    return all;
}

// Sorted, because the order of static initialisation is the linker's choice.
template <class Entry>
bool add(Entry entry, std::string_view Entry::* key) {
    const auto place = std::ranges::upper_bound(registered<Entry>(), entry.*key, {}, key);
    registered<Entry>().insert(place, std::move(entry));
    return true;
}

} // namespace

bool register_suite(Suite suite) {
    return add(std::move(suite), &Suite::name);
}

std::span<const Suite> suites() {
    return registered<Suite>();
}

const std::vector<Case>& cases_of(const Suite& suite) {
    // Never freed, since that would only delay the exit.
    static auto& listed = *new std::map<std::string_view, std::vector<Case>>();
    const auto [entry, is_new] = listed.try_emplace(suite.name);
    if (is_new)
        entry->second = suite.cases();
    return entry->second;
}

Topics listed_topics(const Result& result) {
    static std::unordered_map<std::string_view, const Case*> by_name;
    static std::set<std::string_view> indexed;
    const auto suite = std::ranges::find(suites(), suite_of(result.name), &Suite::name);
    if (suite != suites().end() && indexed.insert(suite->name).second)
        for (const Case& item : cases_of(*suite))
            by_name[item.name] = &item;
    const auto found = by_name.find(result.name);
    try {
        return found == by_name.end() ? Topics() : found->second->build()->topics();
    } catch (const std::exception&) {
        return {}; // the case's own result says why it cannot be built
    }
}

std::vector<std::string> unknown_cases(const std::vector<std::string>& names) {
    std::set<std::string> unknown(names.begin(), names.end());
    for (const Suite& suite : suites()) {
        const auto first = unknown.lower_bound(std::string(suite.name) + ".");
        if (first != unknown.end() && suite_of(*first) == suite.name)
            for (const Case& item : cases_of(suite))
                unknown.erase(item.name);
    }
    return {unknown.begin(), unknown.end()};
}

bool register_generator(Generator generator) {
    return add(std::move(generator), &Generator::kind);
}

std::span<const Generator> generators() {
    return registered<Generator>();
}

} // namespace vksubpass
