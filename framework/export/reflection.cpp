#include "export/reflection.hpp"

#include "frame/values.hpp"

#include <algorithm>
#include <stdexcept>
#include <string>

namespace vksubpass::exporter {
namespace {

VolkDeviceTable next;
std::function<void(const Call&)> listener;

#include "reflection.inc"

} // namespace

const Structure& structure_number(uint32_t number) {
    return structures[number];
}

const Structure& structure_of_type(VkStructureType type) {
    const auto* const found = std::ranges::find(structures, type, &Structure::type);
    if (found == std::end(structures))
        throw std::logic_error("the exporter does not know the structure type " + std::to_string(type));
    return *found;
}

const Structure& push_constant_structure() {
    return structures[0];
}

std::string_view feature_structure_name(VkStructureType type) {
    return std::ranges::find(feature_structures, type, &std::pair<VkStructureType, std::string_view>::first)->second;
}

Listening::Listening(VolkDeviceTable& table, std::function<void(const Call&)> on_call) : table_(table) {
    next = table;
    listener = std::move(on_call);
    put_hooks(table);
}

Listening::~Listening() {
    table_ = next;
}

} // namespace vksubpass::exporter
