#include "runner/catalog.hpp"

#include <algorithm>

namespace vksubpass {
namespace {

std::vector<Suite>& registered() {
    static std::vector<Suite> all;
    return all;
}

} // namespace

bool register_suite(Suite suite) {
    const auto place = std::ranges::upper_bound(registered(), suite.name, {}, &Suite::name);
    registered().insert(place, std::move(suite));
    return true;
}

std::span<const Suite> suites() {
    return registered();
}

} // namespace vksubpass
