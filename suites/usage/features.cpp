// A stage may be named only where its feature is on, and a stage or access of an extension only where that is enabled.
// Each such flag, as source and as destination: with the extension off, with the extension on and the feature off,
// and with the feature on, in each way that the rule allows. The flag is on the external side, where any stage may be.
#include "judges/usage_suite.hpp"
#include "spec/flag_rules.hpp"

namespace vksubpass::usage {
namespace {

std::optional<Feature> extension_of(Feature feature) {
    return feature_named(info_of(feature).extension);
}

void stage_with_feature(Cases& cases, const Side& side, spec::Stages bit, const spec::StageFeature& rule) {
    const std::string name = side.name + "_" + stage_word(bit);
    const auto plan = [&](Features on, Features off) {
        return Plan{.dependencies = {side.outside({bit})}, .on = on, .off = off};
    };
    const Feature feature = rule.feature;
    const std::optional<Feature> extension = extension_of(feature);
    if (extension)
        cases.invalid(name + "_extension_off", plan({}, {feature}));
    cases.invalid(name + "_feature_off", plan(extension ? Features{*extension} : Features{}, {feature}))
        .valid(name + "_feature_on", plan({}, {}));
    if (rule.alternative != feature)
        cases.valid(name + "_nv_feature_on", plan({rule.alternative}, {feature}));
    if (const auto other = extension_of(rule.alternative);
        other && rule.alternative != feature && other != rule.alternative)
        cases.invalid(name + "_nv_feature_off", plan({*other}, {feature, rule.alternative}));
    if (bit == stage::task_shader || bit == stage::mesh_shader)
        cases.invalid(name + "_only_other_feature_on",
                      plan({feature == taskShader ? meshShader : taskShader}, {feature}));
    if (bit == stage::acceleration_structure_build)
        cases.unclear(name + "_nv_extension_on", plan({NV_ray_tracing}, {feature}));
    if (spec::leaves_graphics(bit) == spec::Answer::no) {
        Plan inside = plan(extension ? Features{*extension} : Features{}, {feature});
        inside.dependencies = {between(0, 1), side.inside({bit | plain.stages})};
        cases.invalid(name + "_among_others_feature_off", inside);
    }
}

// A compound stage stands only for those stages that the device has.
void compound_stages(Cases& cases, const Side& side) {
    cases.about({.dependencies = {side.inside({stage::geometry_shader})}, .off = {geometryShader}});
    for (const spec::Stages stages : {stage::all_graphics, stage::all_commands, stage::pre_rasterization_shaders})
        cases.valid(side.name + "_" + stage_word(stages) + "_features_off",
                    {.dependencies = {side.inside({stages})}, .off = {geometryShader, tessellationShader, meshShader}});
}

// Flags that an extension adds and no feature guards.
void flags_of_extensions(Cases& cases, const Side& side) {
    const auto add = [&](const std::string& name, Scope scope) {
        const Plan on{.dependencies = {side.outside(scope)}};
        Features needed = features_for(pass_of(on));
        if (needed == Features{})
            return;
        const auto off = [&](unsigned spellings) {
            return Plan{.dependencies = on.dependencies, .off = needed, .spellings = spellings};
        };
        const std::string stem = side.name + "_" + name + "_extension";
        // The 64-bit twin of a 32-bit flag may come with VK_KHR_synchronization2 alone.
        if (is_legacy(scope))
            cases.invalid(stem + "_off", off(rp1 | rp2)).unclear(stem + "_off", off(barrier2));
        else
            cases.invalid(stem + "_off", off(barrier2));
        cases.cell(stem + "_on", on);
    };
    spec::Stages guarded = 0;
    for (const spec::StageFeature& rule : spec::stage_features())
        guarded |= rule.stages;
    for (const spec::FlagInfo& flag : offered_stages())
        if ((flag.bit & guarded) == 0)
            add(stage_word(flag.bit), {flag.bit});
    for (const spec::FlagInfo& flag : offered_accesses())
        add(access_word(flag.bit) + "_access", {stage::all_commands, flag.bit});
}

// Only a chained barrier has a rule that ties reads of acceleration structures in other shaders to ray queries.
void ray_queries(Cases& cases, const Side& side) {
    const std::string name = side.name + "_acceleration_structure_read_in_";
    const Dependency in_fragments = side.outside({stage::fragment_shader, memory::acceleration_structure_read});
    const Plan off{.dependencies = {in_fragments},
                   .on = {accelerationStructure, KHR_ray_query},
                   .off = {rayQuery},
                   .spellings = barrier2};
    cases.invalid(name + "fragment_shader_ray_query_off", off)
        .valid(
            name + "fragment_shader_ray_query_off",
            {.dependencies = {in_fragments}, .on = {accelerationStructure}, .off = {rayQuery}, .spellings = rp1 | rp2})
        .valid(name + "fragment_shader_ray_query_on", {.dependencies = {in_fragments}, .on = {rayQuery}})
        .valid(name + "ray_tracing_shader_ray_query_off",
               {.dependencies = {side.outside({stage::ray_tracing_shader, memory::acceleration_structure_read})},
                .on = {accelerationStructure},
                .off = {rayQuery}});
}

} // namespace

USAGE_SUITE(usage_features,
            "The layer reports a stage or access whose feature or extension is off, and accepts it once that is on.") {
    for (const spec::StageFeature& rule : spec::stage_features())
        for (const spec::FlagInfo& flag : offered_stages())
            for (const Side& side : sides)
                if ((flag.bit & rule.stages) != 0)
                    stage_with_feature(cases, side, flag.bit, rule);
    for (const Side& side : sides) {
        compound_stages(cases, side);
        flags_of_extensions(cases, side);
        ray_queries(cases, side);
    }
}

} // namespace vksubpass::usage
