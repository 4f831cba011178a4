#include "spec/flag_rules.hpp"

#include <array>
#include <bit>

namespace vksubpass::spec {
namespace {

constexpr Stages structure_copy = VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_COPY_BIT_KHR;
constexpr Stages micromap_build = VK_PIPELINE_STAGE_2_MICROMAP_BUILD_BIT_EXT;
constexpr Stages subpass_shader = VK_PIPELINE_STAGE_2_SUBPASS_SHADER_BIT_HUAWEI;
constexpr Stages invocation_mask = VK_PIPELINE_STAGE_2_INVOCATION_MASK_BIT_HUAWEI;
constexpr Stages cluster_culling = VK_PIPELINE_STAGE_2_CLUSTER_CULLING_SHADER_BIT_HUAWEI;
constexpr Stages copy_indirect = Stages{1} << 46; // newer than the oldest headers that we build with
constexpr Stages tessellation = stage::tessellation_control_shader | stage::tessellation_evaluation_shader;
constexpr Stages shaders = stage::vertex_shader | tessellation | stage::geometry_shader | stage::fragment_shader |
                           stage::compute_shader | stage::task_shader | stage::mesh_shader | stage::ray_tracing_shader |
                           subpass_shader | cluster_culling;
// The registry counts these into ALL_GRAPHICS or ALL_TRANSFER, and the prose or the order of pipelines does not.
constexpr Stages doubtful_members = structure_copy | subpass_shader | invocation_mask | cluster_culling | copy_indirect;

using enum Feature;
constexpr StageFeature stage_feature_rows[] = {
    {stage::geometry_shader, geometryShader, geometryShader, "04090", "03929"},
    {tessellation, tessellationShader, tessellationShader, "04091", "03930"},
    {stage::conditional_rendering, conditionalRendering, conditionalRendering, "04092", "03931"},
    {stage::fragment_density_process, fragmentDensityMap, fragmentDensityMap, "04093", "03932"},
    {stage::transform_feedback, transformFeedback, transformFeedback, "04094", "03933"},
    {stage::mesh_shader, meshShader, meshShader, "04095", "03934"},
    {stage::task_shader, taskShader, taskShader, "04096", "03935"},
    {stage::fragment_shading_rate_attachment, attachmentFragmentShadingRate, shadingRateImage, "07318", "07316"},
    {stage::ray_tracing_shader, rayTracingPipeline, NV_ray_tracing, "07949", "07946"},
    {stage::acceleration_structure_build, accelerationStructure, accelerationStructure, "10754", "10751"},
    {structure_copy, rayTracingMaintenance1, rayTracingMaintenance1, "", "10752"},
    {micromap_build, micromap, micromap, "", "10753"},
    {subpass_shader, subpassShading, subpassShading, "", "04957"},
    {invocation_mask, invocationMask, invocationMask, "", "04995"},
};

// The rules of VkMemoryBarrier2 on each access. They list stages themselves, and not quite as the table does.
struct AccessRule {
    std::string_view access; // without VK_ACCESS_2_
    std::string_view rule;
    bool all_graphics; // whether the rule accepts these two
    bool all_commands;
    Stages omitted = 0; // stages of the table that the rule leaves out
};

constexpr AccessRule access_rules[] = {
    {"INDIRECT_COMMAND_READ", "03900", true, true},
    {"INDEX_READ", "03901", true, true},
    {"VERTEX_ATTRIBUTE_READ", "03902", true, true},
    {"INPUT_ATTACHMENT_READ", "03903", true, true},
    {"UNIFORM_READ", "03904", true, true},
    {"SHADER_SAMPLED_READ", "03905", true, true},
    {"SHADER_STORAGE_READ", "03906", true, true},
    {"SHADER_STORAGE_WRITE", "03907", true, true},
    {"SHADER_READ", "07454", true, true},
    {"SHADER_WRITE", "03909", true, true},
    {"COLOR_ATTACHMENT_READ", "03910", true, true, stage::fragment_shader},
    {"COLOR_ATTACHMENT_WRITE", "03911", true, true},
    {"DEPTH_STENCIL_ATTACHMENT_READ", "03912", true, true, stage::fragment_shader},
    {"DEPTH_STENCIL_ATTACHMENT_WRITE", "03913", true, true},
    {"TRANSFER_READ", "03914", false, true, micromap_build},
    {"TRANSFER_WRITE", "03915", false, true, micromap_build},
    {"HOST_READ", "03916", false, false},
    {"HOST_WRITE", "03917", false, false},
    {"CONDITIONAL_RENDERING_READ", "03918", true, true},
    {"FRAGMENT_DENSITY_MAP_READ", "03919", true, true},
    {"TRANSFORM_FEEDBACK_WRITE", "03920", true, true},
    {"TRANSFORM_FEEDBACK_COUNTER_READ", "04747", true, true},
    {"TRANSFORM_FEEDBACK_COUNTER_WRITE", "03922", true, true},
    {"FRAGMENT_SHADING_RATE_ATTACHMENT_READ", "03923", true, true},
    {"INVOCATION_MASK_READ", "04994", false, false},
    {"COMMAND_PREPROCESS_READ", "03924", false, true},
    {"COMMAND_PREPROCESS_WRITE", "03925", false, true},
    {"COLOR_ATTACHMENT_READ_NONCOHERENT", "03926", true, true},
    {"ACCELERATION_STRUCTURE_READ", "03927", false, true},
    {"ACCELERATION_STRUCTURE_WRITE", "03928", false, true},
    {"SHADER_BINDING_TABLE_READ", "07272", false, true, shaders & ~stage::ray_tracing_shader},
    {"VIDEO_DECODE_READ", "04858", false, false},
    {"VIDEO_DECODE_WRITE", "04859", false, false},
    {"VIDEO_ENCODE_READ", "04860", false, false},
    {"VIDEO_ENCODE_WRITE", "04861", false, false},
    {"OPTICAL_FLOW_READ", "07455", false, false},
    {"OPTICAL_FLOW_WRITE", "07456", false, false},
    {"MICROMAP_WRITE", "07457", false, false},
    {"MICROMAP_READ", "07458", false, false},
    {"DESCRIPTOR_BUFFER_READ", "08118", true, true},
    {"SHADER_TILE_ATTACHMENT_READ", "10670", false, false},
    {"SHADER_TILE_ATTACHMENT_WRITE", "10671", false, false},
    {"MEMORY_DECOMPRESSION_READ", "11771", false, false},
    {"MEMORY_DECOMPRESSION_WRITE", "11772", false, false},
    {"SAMPLER_HEAP_READ", "11294", true, true},
    {"RESOURCE_HEAP_READ", "11294", true, true},
};

struct AccessInfo {
    Stages supported_by = 0; // none for a bit that is no access
    const AccessRule* rule = nullptr;
};

const AccessInfo& access_info(Accesses access) {
    static const auto table = [] {
        std::array<AccessInfo, 64> infos;
        for (const FlagInfo& flag : access_table()) {
            const auto* rule = std::ranges::find(access_rules, access_names(flag.bit), &AccessRule::access);
            infos[std::countr_zero(flag.bit)] = {.supported_by =
                                                     flag.supported_by != 0 ? flag.supported_by : ~Stages{0},
                                                 .rule = rule != std::end(access_rules) ? rule : nullptr};
        }
        return infos;
    }();
    return table[std::countr_zero(access)];
}

struct Flags {
    Scope legacy;
    Scope wide;
    VkDependencyFlags dependency_flags = 0;
};

uint64_t available(std::span<const FlagInfo> table, bool wide, const std::vector<std::string_view>& extensions) {
    uint64_t bits = 0;
    for (const FlagInfo& flag : table) {
        // A 64-bit flag with a 32-bit twin comes with the twin's extension.
        const Availability& source = flag.legacy.exists() || !wide ? flag.legacy : flag.wide;
        const std::string list = ',' + std::string(source.extensions) + ',';
        if (source.version != 0 || std::ranges::any_of(extensions, [&](std::string_view name) {
                return list.find(',' + std::string(name) + ',') != std::string::npos;
            }))
            bits |= flag.bit;
    }
    return bits;
}

// The core flags, and those that a feature's extensions add.
const Flags& flags_with(Feature feature) {
    static std::array<std::optional<Flags>, static_cast<size_t>(Feature::count)> known;
    std::optional<Flags>& flags = known[static_cast<size_t>(feature)];
    if (!flags) {
        const std::vector<std::string_view> extensions = extensions_for({feature}, VK_API_VERSION_1_3);
        const auto scope = [&](bool wide) {
            return Scope{available(stage_table(), wide, extensions), available(access_table(), wide, extensions)};
        };
        flags = {.legacy = scope(false),
                 .wide = scope(true),
                 .dependency_flags =
                     static_cast<VkDependencyFlags>(available(dependency_flag_table(), false, extensions))};
    }
    return *flags;
}

// VK_KHR_synchronization2 adds the 64-bit twin of an older extension's flag where that extension is "supported".
// Whether it must also be enabled is not said.
Answer is_unknown(uint64_t unavailable, std::span<const FlagInfo> table) {
    if (unavailable == 0)
        return Answer::no;
    for (const FlagInfo& flag : table) {
        if (flag.legacy.exists())
            unavailable &= ~flag.bit;
    }
    return unavailable != 0 ? Answer::yes : Answer::maybe;
}

Answer lacks_feature(const Features& features, const StageFeature& row) {
    if (features.has(row.feature) || features.has(row.alternative))
        return Answer::no;
    // VK_NV_ray_tracing has this stage too, and no feature that would allow it.
    return row.stages == stage::acceleration_structure_build && features.has(NV_ray_tracing) ? Answer::maybe
                                                                                             : Answer::yes;
}

// Asks about the mask under each meaning that ALL_COMMANDS may have at its site.
template <class Question>
Answer each_reading(Stages stages, MaskSite site, Question question) {
    // The specification speaks of a mask that is "set to" ALL_COMMANDS.
    const Answer narrows = stages == stage::all_commands ? site.narrows : site.narrows & Answer::maybe;
    const Answer narrow = question(narrows == Answer::no ? stages : as_graphics(stages));
    const Answer wide = question(narrows == Answer::yes ? as_graphics(stages) : stages);
    return narrow == wide ? narrow : Answer::maybe;
}

Answer table_supports(Stages stages, Accesses access) {
    const Stages supported_by = access_info(access).supported_by;
    if (supported_by == ~Stages{0})
        return stages == 0 ? Answer::maybe : Answer::yes; // "one of the stages" of an empty mask
    return agreement((certain_stages(stages) & supported_by) != 0, (expand_stages(stages) & supported_by) != 0);
}

Answer own_rule_holds(Stages stages, Accesses access) {
    const AccessInfo& info = access_info(access);
    if (info.rule == nullptr)
        return table_supports(stages, access) | answer(info.supported_by == ~Stages{0});
    if ((info.rule->all_graphics && (stages & stage::all_graphics) != 0) ||
        (info.rule->all_commands && (stages & stage::all_commands) != 0))
        return Answer::yes;
    const Stages listed = info.supported_by & ~info.rule->omitted;
    return agreement((certain_stages(stages & ~(stage::all_graphics | stage::all_commands)) & listed) != 0,
                     (expand_stages(stages) & listed) != 0);
}

template <class Visit>
void each_bit(uint64_t bits, Visit visit) {
    for (; bits != 0; bits &= bits - 1)
        visit(uint64_t{1} << std::countr_zero(bits));
}

} // namespace

Vocabulary::Vocabulary(const Features& enabled) : features(enabled) {
    for (const FeatureInfo& info : feature_table()) {
        if (enabled.has(info.feature) || info.extension.empty()) {
            const Flags& more = flags_with(info.feature);
            legacy = legacy | more.legacy;
            wide = wide | more.wide;
            dependency_flags |= more.dependency_flags;
        }
    }
}

std::span<const StageFeature> stage_features() {
    return stage_feature_rows;
}

void check_legacy_masks(Ruling& ruling, const Vocabulary& device, Scope scope, MaskSite site,
                        const LegacyOwner& owner) {
    const Stages unknown = scope.stages & ~device.legacy.stages;
    ruling.add(unknown != 0, owner.stages, "-", site.side, "StageMask-parameter");
    ruling.add((scope.accesses & ~device.legacy.accesses) != 0, owner.accesses, "-", site.side, "AccessMask-parameter");
    ruling.add(scope.stages == 0 && !device.features.has(synchronization2), owner.stages, "-", site.side,
               "StageMask-03937");
    for (const StageFeature& row : stage_feature_rows)
        if ((scope.stages & row.stages) != 0 && !row.legacy_rule.empty())
            ruling.add(lacks_feature(device.features, row), owner.stages, "-", site.side, "StageMask-",
                       row.legacy_rule);
    each_bit(scope.accesses, [&](Accesses access) {
        const auto supports = [&](Stages stages) { return table_supports(stages, access); };
        // The table says nothing of flags that the device does not know.
        const bool known = unknown == 0 && (access & device.legacy.accesses) != 0;
        ruling.add(known ? !each_reading(scope.stages, site, supports) : Answer::maybe, owner.support_rule);
    });
}

void check_wide_masks(Ruling& ruling, const Vocabulary& device, Scope scope, MaskSite site, std::string_view owner,
                      const LegacyOwner* dependency) {
    const auto add = [&](Answer broken, std::string_view field, std::string_view own_rule,
                         std::string_view legacy_rule) {
        if (!own_rule.empty())
            ruling.add(broken, owner, "-", site.side, field, own_rule);
        if (dependency != nullptr && !legacy_rule.empty())
            ruling.add(broken, dependency->stages, "-", site.side, field, legacy_rule);
    };
    const Scope unknown{scope.stages & ~device.wide.stages, scope.accesses & ~device.wide.accesses};
    add(is_unknown(unknown.stages, stage_table()), "StageMask-", "parameter", "parameter");
    add(is_unknown(unknown.accesses, access_table()), "AccessMask-", "parameter", "parameter");
    add(answer(scope.stages == 0 && !device.features.has(synchronization2)) & Answer::maybe, "StageMask-", "", "03937");
    for (const StageFeature& row : stage_feature_rows)
        if ((scope.stages & row.stages) != 0)
            add(lacks_feature(device.features, row), "StageMask-", row.wide_rule, row.legacy_rule);
    const bool ray_query = device.features.has(rayQuery);
    add(needs_ray_query(scope, ruling.release()) & answer(!ray_query), "AccessMask-", "06256", "");
    each_bit(scope.accesses, [&](Accesses access) {
        Answer broken = !each_reading(scope.stages, site, [&](Stages stages) {
            const Answer by_table = table_supports(stages, access);
            return by_table == own_rule_holds(stages, access) ? by_table : Answer::maybe;
        });
        if (unknown.stages != 0 || (unknown.accesses & access) != 0)
            broken = Answer::maybe;
        const AccessRule* own = access_info(access).rule;
        const bool left_to_06256 = access == memory::acceleration_structure_read && !ray_query &&
                                   ruling.release() >= since::structure_read_stages;
        add(broken, "AccessMask-", own != nullptr && !left_to_06256 ? own->rule : "", "");
        if (dependency != nullptr)
            ruling.add(broken, dependency->support_rule);
    });
}

Answer needs_ray_query(Scope scope, uint32_t release) {
    if ((scope.accesses & memory::acceleration_structure_read) == 0)
        return Answer::no;
    if (release < since::structure_read_stages) {
        constexpr Stages others = shaders & ~stage::ray_tracing_shader;
        return agreement((scope.stages & others) != 0,
                         (scope.stages & (others | stage::pre_rasterization_shaders)) != 0);
    }
    constexpr Stages listed =
        stage::ray_tracing_shader | stage::acceleration_structure_build | structure_copy | stage::all_commands;
    return agreement((scope.stages & listed) == 0, ((scope.stages | expand_stages(scope.stages)) & listed) == 0);
}

Answer leaves_graphics(Stages stages) {
    const Stages named = stages & ~(stage::all_commands | stage::all_graphics | stage::top_of_pipe |
                                    stage::bottom_of_pipe | stage::vertex_input | stage::pre_rasterization_shaders);
    const Stages possible = expand_stages(stage::all_graphics) | (doubtful_members & ~structure_copy);
    return agreement((named & ~certain_stages(stage::all_graphics)) != 0, (named & ~possible) != 0);
}

// As a source, BOTTOM_OF_PIPE is ALL_COMMANDS.
Answer has_framebuffer_stage(Stages source) {
    return agreement(
        (source & stage::framebuffer_space) != 0,
        (source & (stage::framebuffer_space | stage::all_graphics | stage::all_commands | stage::bottom_of_pipe)) != 0);
}

// As a destination, BOTTOM_OF_PIPE is no stage.
Answer has_other_than_framebuffer_stages(Stages destination) {
    const Stages others = destination & ~stage::framebuffer_space;
    return agreement(others != 0, (others & ~stage::bottom_of_pipe) != 0);
}

Stages as_graphics(Stages stages) {
    return (stages & stage::all_commands) != 0 ? (stages & ~stage::all_commands) | stage::all_graphics : stages;
}

Stages unsupported_on(VkQueueFlags queue) {
    Stages stages = 0;
    for (const FlagInfo& flag : stage_table())
        if (flag.queues != 0 && (flag.queues & queue) == 0)
            stages |= flag.bit;
    return stages;
}

Stages Vocabulary::disabled_stages() const {
    Stages stages = 0;
    for (const StageFeature& row : stage_feature_rows)
        if (lacks_feature(features, row) != Answer::no)
            stages |= row.stages;
    return stages;
}

Stages supporting_stages(Accesses access) {
    return access_info(access).supported_by;
}

Stages certain_stages(Stages mask) {
    const Stages plain = expand_stages(mask);
    return (mask & stage::all_commands) != 0 ? plain : plain & (mask | ~doubtful_members);
}

} // namespace vksubpass::spec
