#include "cases/catalog.hpp"
#include "cases/generator.hpp"

#include <algorithm>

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

bool register_generator(Generator generator) {
    return add(std::move(generator), &Generator::kind);
}

std::span<const Generator> generators() {
    return registered<Generator>();
}

} // namespace vksubpass
