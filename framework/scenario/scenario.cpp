#include "scenario/scenario.hpp"

#include "frame/formats.hpp"

namespace vksubpass {
namespace {

// The format that the operations demand, if they do.
VkFormat demanded_format(const ResourceNeeds& needs, bool blended) {
    const VkFormat by_values = needs.encoding == Encoding::shading_rate ? VK_FORMAT_R8_UINT
                               : needs.encoding == Encoding::density    ? VK_FORMAT_R8G8_UNORM
                               : blended                                ? blended_format
                                                                        : VK_FORMAT_UNDEFINED;
    return by_values == VK_FORMAT_UNDEFINED && needs.used_as(Use::storage_image) ? VK_FORMAT_R32_UINT : by_values;
}

VkFormat choose_format(const ResourceNeeds& needs, VkFormat given, bool blended) {
    const VkFormat demanded = demanded_format(needs, blended);
    if (demanded != VK_FORMAT_UNDEFINED) {
        const bool agreed = (given == VK_FORMAT_UNDEFINED || given == demanded) &&
                            (demanded == VK_FORMAT_R32_UINT || !needs.used_as(Use::storage_image));
        return agreed ? demanded : VK_FORMAT_UNDEFINED;
    }
    if (given == VK_FORMAT_UNDEFINED)
        given = (needs.aspects & VK_IMAGE_ASPECT_STENCIL_BIT) != 0 ? VK_FORMAT_D32_SFLOAT_S8_UINT
                : needs.aspects == VK_IMAGE_ASPECT_DEPTH_BIT       ? VK_FORMAT_D16_UNORM
                                                                   : VK_FORMAT_R32_UINT;
    const bool fits = (needs.aspects & ~spec::aspects_of(given)) == 0 && given != VK_FORMAT_R8G8_UNORM &&
                      find_format(given, each_aspect(needs.aspects).front()) != nullptr;
    return fits ? given : VK_FORMAT_UNDEFINED;
}

} // namespace

const Attachment& Scenario::attachment(uint32_t resource) const {
    static const Attachment usual;
    return resource < attachments.size() ? attachments[resource] : usual;
}

uint32_t Scenario::layer_count() const {
    uint32_t count = layers;
    for (const uint32_t mask : view_masks)
        count = std::max<uint32_t>(count, std::bit_width(mask));
    return count;
}

ResourceNeeds needs_of(const Scenario& scenario, uint32_t resource) {
    const Attachment& given = scenario.attachment(resource);
    ResourceNeeds needs = {.multisampled = given.multisampled, .attached = given.unused};
    bool blended = false;
    scenario.each_operation([&](const Operation& operation, bool in_pass) {
        const OperationType& type = *operation.type;
        if (operation.resource != resource || type.synchronizes())
            return;
        needs.medium = type.medium;
        needs.aspects |= type.aspect();
        needs.uses |= 1U << static_cast<int>(type.use);
        needs.encoding = std::max(needs.encoding, type.encoding);
        needs.multisampled = needs.multisampled || type.role == PassRole::resolves_from;
        needs.attached = needs.attached || (in_pass && type.is_attachment() && type.use != Use::density_map);
        blended = blended || type.effect == Effect::blend;
    });
    if (needs.aspects != 0)
        needs.format = choose_format(needs, given.format, blended);
    return needs;
}

bool is_multisampled(const Scenario& scenario, std::span<const Operation> subpass) {
    return std::ranges::any_of(subpass, [&](const Operation& operation) {
        const OperationType& type = *operation.type;
        return type.role == PassRole::resolves_into ||
               (type.use == Use::attachment && needs_of(scenario, operation.resource).multisampled);
    });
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
        return dependency.chain == Chain::barrier && dependency.ignored_masks == spec::Masks{} &&
               spec::is_legacy({given.stages & ~needed, given.accesses & ~needed});
    });
    if (spelling == Spelling::rp1) {
        possible = possible && scenario.layouts != Layouts::separate;
        scenario.each_operation([&](const Operation& operation, bool /*in_pass*/) {
            possible = possible && !operation.type->features.has(Feature::KHR_create_renderpass2);
        });
    }
    return possible;
}

} // namespace vksubpass
