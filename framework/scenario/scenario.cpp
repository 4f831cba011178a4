#include "scenario/scenario.hpp"

#include <stdexcept>

namespace vksubpass {

Operation op(std::string_view name, uint32_t resource) {
    const Kind* kind = find_kind(name);
    if (kind == nullptr)
        throw std::invalid_argument("no operation is named '" + std::string(name) + "'");
    return {kind, resource};
}

Operation mirrored(Operation operation) {
    operation.mirrored = operation.kind->is_addressed();
    return operation;
}

Operation shifted(Operation operation, int32_t shift) {
    operation.shift = shift;
    return operation;
}

VkRect2D render_area(Size size, uint32_t margin) {
    return {{static_cast<int32_t>(margin), static_cast<int32_t>(2 * margin)},
            {size.width - margin, size.height - 2 * margin}};
}

std::string_view name_of(Spelling spelling) {
    constexpr std::string_view names[] = {"rp1", "rp2", "barrier2"};
    return names[static_cast<int>(spelling)];
}

bool can_spell(const Scenario& scenario, Spelling spelling) {
    if (spelling == Spelling::barrier2)
        return std::ranges::any_of(scenario.dependencies,
                                   [](const Dependency& one) { return one.chain != Chain::nothing; });
    bool possible = std::ranges::all_of(scenario.dependencies, [](const Dependency& dependency) {
        const spec::Scope given = dependency.src_scope | dependency.dst_scope;
        return dependency.chain == Chain::barrier && dependency.decoy == spec::Masks{} &&
               spec::is_legacy({given.stages & ~needed, given.accesses & ~needed});
    });
    Scenario::each_operation(scenario, [&](const Operation& operation, bool /*in_pass*/) {
        if (spelling == Spelling::rp1 && operation.kind->features.has(Feature::KHR_create_renderpass2))
            possible = false;
    });
    return possible;
}

} // namespace vksubpass
