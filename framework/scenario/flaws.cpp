#include "frame/structure.hpp"
#include "scenario/scenario.hpp"

#include <array>
#include <set>

namespace vksubpass {
namespace {

constexpr uint32_t most_operations = 256, most_resources = 64;

std::string_view flaw_in_size(const Scenario& scenario) {
    size_t operations = 0;
    bool known = true;
    scenario.each_operation([&](const Operation& operation, bool /*in_pass*/) {
        ++operations;
        known = known && operation.type != nullptr && operation.resource < most_resources;
    });
    if (scenario.subpasses.empty() || scenario.subpasses.size() > limit::subpasses)
        return "a scenario has 1 to 64 subpasses";
    if (operations == 0 || operations > most_operations || scenario.dependencies.size() > limit::dependencies)
        return "a scenario has 1 to 256 operations and at most 256 dependencies";
    if (!known || scenario.attachments.size() > most_resources)
        return "a scenario has at most 64 resources";
    if (scenario.size.width - 1 >= limit::side || scenario.size.height - 1 >= limit::side ||
        scenario.layers - 1 >= limit::layers)
        return "a scenario has 1 to 8,192 pixels a side and 1 to 32 layers";
    if (scenario.margin >= scenario.size.width || scenario.margin > (scenario.size.height - 1) / 2)
        return "the margin leaves no render area";
    if (!scenario.view_masks.empty() &&
        (scenario.view_masks.size() != scenario.subpasses.size() || std::ranges::count(scenario.view_masks, 0U) != 0))
        return "either no subpass has a view mask or each has one that is not 0";
    for (const Dependency& dependency : scenario.dependencies) {
        for (const uint32_t subpass : {dependency.src, dependency.dst}) {
            if (subpass != external && subpass >= scenario.subpasses.size())
                return "a dependency names a subpass that does not exist";
        }
        if (dependency.src != external ? dependency.src > dependency.dst : dependency.dst == external)
            return "a dependency runs backwards, or from outside to outside";
    }
    return {};
}

// The operations of one subpass, or of one side of the pass.
struct Group {
    const Scenario& scenario;
    uint32_t layers;
    uint32_t subpass; // or VK_SUBPASS_EXTERNAL
    std::span<const Operation> operations;

    [[nodiscard]] bool in_pass() const { return subpass != external; }
    [[nodiscard]] bool has_every_layer() const {
        return !in_pass() || scenario.view_masks.empty() || scenario.view_masks[subpass] == ~0U >> (32 - layers);
    }
};

std::string_view flaw_in_placement(const Group& group, const Operation& operation) {
    const OperationType& type = *operation.type;
    if (group.in_pass() ? type.place == Place::outside || type.place == Place::link : type.place == Place::barrier)
        return "the command is not allowed there";
    if (type.use == Use::host && group.operations.data() != group.scenario.after.data())
        return "submission itself orders what the host did before it";
    if (!group.in_pass() &&
        (type.use == Use::feedback_loop || type.use == Use::rate_attachment || type.use == Use::density_map))
        return "it is used in the pass under test only";
    const auto is_draw = [](const OperationType& one) {
        return one.place == Place::subpass && one.effect != Effect::fill;
    };
    if (operation.joined &&
        (&operation == group.operations.data() || !is_draw(type) || !is_draw(*(&operation - 1)->type)))
        return "only draws can be joined";
    const auto shares_resource = [&](const Operation& other) {
        return &other != &operation && other.resource == operation.resource && other.type->place != Place::barrier &&
               (other.type->role != type.role || other.type->medium == type.medium);
    };
    const bool resolved_twice =
        type.role == PassRole::resolves_from && std::ranges::any_of(group.operations, [&](const Operation& other) {
            return shares_resource(other) && other.type->role == type.role;
        });
    if (group.in_pass() && (resolved_twice || (type.role == PassRole::resolves_into &&
                                               std::ranges::any_of(group.operations, shares_resource))))
        return "a subpass resolves an image once, and has no other use for the target";
    if (type.use == Use::rate_attachment && group.operations.size() > 1)
        return "a shading-rate attachment needs a subpass of its own";
    if (type.use == Use::density_map &&
        (group.scenario.subpasses.size() > 1 || group.operations.size() > 1 || group.scenario.density_map))
        return "a density map needs a render pass of its own";
    return {};
}

bool runs_in_views(const OperationType& type) {
    // Transform feedback is forbidden with them, a task shader has no view, and the rest see one layer only.
    return type.use != Use::transform_feedback && type.use != Use::rate_attachment && type.use != Use::density_map &&
           type.use != Use::structure && type.use != Use::build_input && type.stage != ShaderStage::task;
}

bool draws_whole_pixels(const OperationType& type) {
    return type.place != Place::subpass || type.stage == ShaderStage::vertex || type.stage == ShaderStage::fragment;
}

std::string_view flaw_in_reach(const Group& group, const Operation& operation) {
    const OperationType& type = *operation.type;
    const Scenario& scenario = group.scenario;
    const bool multiview = !scenario.view_masks.empty();
    const uint32_t cells = scenario.size.width * scenario.size.height;
    if (multiview ? !runs_in_views(type)
                  : group.layers > 1 && (!runs_in_views(type) || type.is_linear() || !draws_whole_pixels(type)))
        return "the operation cannot run in several views or layers";
    if (operation.mirrored && !type.is_addressed())
        return "only a shader can reach another pixel";
    const bool shiftable = multiview && group.in_pass() && (type.is_addressed() || type.is_linear());
    const int32_t lowest = type.is_linear() ? 0 : -31;
    if (operation.shift != 0 &&
        (!shiftable || operation.shift < lowest || operation.shift >= static_cast<int32_t>(group.layers)))
        return "the operation cannot reach that layer";
    if ((type.is_linear() || type.use == Use::build_input || type.use == Use::rate_attachment) &&
        (scenario.margin != 0 || cells < 32 || cells > 65536))
        return "the operation needs the whole target, of 32 to 65,536 pixels";
    const auto has_other_views = [&](uint32_t mask) { return (mask & ~scenario.view_masks[group.subpass]) != 0; };
    // A load operation clears each view at its own first use. No rule keeps a resolve within the view mask.
    if (type.role != PassRole::none && group.in_pass() && multiview &&
        (type.role == PassRole::clears ? std::ranges::any_of(scenario.view_masks, has_other_views)
                                       : !group.has_every_layer()))
        return "a clearing load needs every view of the pass, and a resolve every layer";
    if (type.use == Use::uniform_buffer && cells * group.layers > 4096)
        return "a uniform buffer holds at most 4,096 cells";
    return {};
}

bool can_encode(const OperationType& type, Encoding wanted) {
    if (type.encoding != Encoding::plain || wanted == Encoding::plain)
        return type.encoding == wanted || type.encoding == Encoding::plain;
    // These formats are made for one purpose, and the device need offer no more than transfers and colour writes.
    if (wanted == Encoding::shading_rate || wanted == Encoding::density)
        return type.writes() &&
               (type.use == Use::transfer || (wanted == Encoding::shading_rate && type.name == "color_write"));
    return !type.writes() || type.effect == Effect::write ||
           (type.effect == Effect::fill && wanted == Encoding::byte_count);
}

std::string_view flaw_in_resource(const Group& group, const Operation& operation) {
    const OperationType& type = *operation.type;
    if (type.synchronizes())
        return {};
    const ResourceNeeds needs = needs_of(group.scenario, operation.resource);
    constexpr VkImageAspectFlags both = VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT;
    if (needs.aspects == both ? type.aspect() == 0 : type.medium != needs.medium)
        return "they use different kinds of resource";
    if (!can_encode(type, needs.encoding))
        return "the writer cannot produce values that are valid for the reader";
    const VkFormat given = group.scenario.attachment(operation.resource).format;
    if (needs.aspects != 0 ? needs.format == VK_FORMAT_UNDEFINED
                           : given != VK_FORMAT_UNDEFINED && given != VK_FORMAT_R32_UINT)
        return "no format suits both";
    if (needs.multisampled && type.use != Use::input_attachment &&
        (type.use != Use::attachment || type.role == PassRole::resolves_into))
        return "only attachments, input attachments and resolves take several samples";
    const bool foreign_to_loop =
        type.use != Use::feedback_loop && (type.use != Use::attachment || type.role != PassRole::none);
    if (needs.used_as(Use::feedback_loop) &&
        (foreign_to_loop || !group.in_pass() || group.scenario.layouts != Layouts::general))
        return "a feedback loop joins draws of the pass under test";
    if (needs.aspects == both && type.use == Use::sampled_image)
        return "a shader samples an image that has one aspect in use";
    return {};
}

std::string_view flaw_in_subpass(const Group& group) {
    const Scenario& scenario = group.scenario;
    const bool multisampled = is_multisampled(scenario, group.operations);
    std::set<uint32_t> colors, inputs, depths;
    uint32_t results = 0, barriers = 0;
    for (const Operation& operation : group.operations) {
        const OperationType& type = *operation.type;
        barriers += type.place == Place::barrier;
        const bool target = type.use == Use::attachment || type.use == Use::feedback_loop;
        if (target)
            (type.medium == Medium::color ? colors : depths).insert(operation.resource);
        else if (type.use == Use::input_attachment)
            inputs.insert(operation.resource);
        const bool has_result = type.place == Place::subpass && !operation.joined &&
                                (type.has_result() || (type.is_addressed() && scenario.targets != Targets::readers));
        results += has_result;
        const bool single =
            target && type.role != PassRole::resolves_into && !needs_of(scenario, operation.resource).multisampled;
        if (multisampled && (single || (has_result && (!draws_whole_pixels(type) || !group.has_every_layer() ||
                                                       scenario.targets == Targets::shared))))
            return "the draws of a subpass share one sample count, and their results are resolved";
    }
    if (colors.size() + results > limit::attachments_of_draw || inputs.size() > limit::attachments_of_draw ||
        depths.size() > 1)
        return "a subpass has at most eight colour, eight input and one depth/stencil attachment";
    const auto is_self = [&](const Dependency& one) { return one.src == group.subpass && one.dst == group.subpass; };
    if (barriers > std::ranges::count_if(scenario.dependencies, is_self))
        return "a barrier lacks its self-dependency";
    for (const Operation& operation : group.operations) {
        const uint32_t resource = operation.resource;
        if (operation.type->use == Use::image_barrier &&
            !(inputs.contains(resource) && (colors.contains(resource) || depths.contains(resource))))
            return "an image barrier needs an attachment that is both input and output";
        const bool sampled = operation.type->use == Use::sampled_image && needs_of(scenario, resource).attached;
        if (sampled && (!depths.contains(resource) || scenario.layouts == Layouts::general))
            return "an attachment must not be used in another way during the pass";
    }
    return {};
}

// Rules on the uses of one resource across the pass.
std::string_view flaw_in_pass(const Scenario& scenario, uint32_t layers) {
    struct Seen {
        bool as_attachment = false, otherwise = false, written = false;
        uint32_t blends = 0;
    };
    std::array<Seen, most_resources> seen;
    std::string_view found;
    scenario.each_operation([&](const Operation& operation, bool in_pass) {
        const OperationType& type = *operation.type;
        Seen& resource = seen[operation.resource];
        resource.blends += type.effect == Effect::blend;
        if (resource.blends > 7)
            found = "more than seven blends are not exact";
        if (!in_pass || type.synchronizes())
            return;
        if (type.role == PassRole::clears && resource.as_attachment)
            found = "a load operation comes with the first use";
        if (type.role == PassRole::resolves_into && resource.as_attachment)
            found = "a resolve target may change at any time in the pass";
        if (resource.as_attachment && needs_of(scenario, operation.resource).used_as(Use::rate_attachment))
            found = "a shading-rate attachment takes external dependencies only";
        (type.is_attachment() ? resource.as_attachment : resource.otherwise) = true;
        resource.written = resource.written || type.writes();
        if (resource.as_attachment && resource.otherwise && (resource.written || type.medium != Medium::depth))
            found = "an attachment must not be used in another way during the pass";
    });
    uint32_t views = 0;
    for (const uint32_t mask : scenario.view_masks)
        views |= mask;
    if (views != 0 && scenario.layouts != Layouts::general && views != ~0U >> (32 - layers))
        found = "a render pass changes the layouts of its views' layers only";
    if (scenario.density_map && layers > 1 && views == 0)
        found = "a density map has one layer, or one for each view";
    return found;
}

// Several input attachments are read by one shader. All else but a target needs a shader of its own.
bool has_draw_of_two_shaders(std::span<const Operation> operations) {
    bool inputs = false;
    uint32_t others = 0;
    for (const Operation& operation : operations) {
        const Use use = operation.type->use;
        inputs = (operation.joined && inputs) || use == Use::input_attachment;
        others = (operation.joined ? others : 0) + (use != Use::input_attachment && use != Use::attachment ? 1 : 0);
        if (others + (inputs ? 1 : 0) > 1)
            return true;
    }
    return false;
}

std::string_view flaw_in(const Group& group) {
    for (const Operation& operation : group.operations) {
        for (const auto check : {flaw_in_placement, flaw_in_reach, flaw_in_resource}) {
            if (const std::string_view found = check(group, operation); !found.empty())
                return found;
        }
    }
    if (has_draw_of_two_shaders(group.operations))
        return "a draw reads input attachments, or makes one other access from a shader";
    return group.in_pass() ? flaw_in_subpass(group) : std::string_view();
}

} // namespace

std::string_view flaw(const Scenario& scenario) {
    if (const std::string_view found = flaw_in_size(scenario); !found.empty())
        return found;
    for (uint32_t resource = 0; resource < scenario.attachments.size(); ++resource) {
        for (const uint32_t other :
             {scenario.attachments[resource].image_of, scenario.attachments[resource].memory_of}) {
            if (other != nowhere && (other >= resource || needs_of(scenario, other).aspects == 0))
                return "an image shares only with an earlier image";
        }
    }
    const uint32_t layers = scenario.layer_count();
    std::string_view found =
        flaw_in({.scenario = scenario, .layers = layers, .subpass = external, .operations = scenario.before});
    for (uint32_t subpass = 0; subpass < scenario.subpasses.size() && found.empty(); ++subpass)
        found = flaw_in(
            {.scenario = scenario, .layers = layers, .subpass = subpass, .operations = scenario.subpasses[subpass]});
    if (found.empty())
        found = flaw_in({.scenario = scenario, .layers = layers, .subpass = external, .operations = scenario.after});
    return found.empty() ? flaw_in_pass(scenario, layers) : found;
}

} // namespace vksubpass
