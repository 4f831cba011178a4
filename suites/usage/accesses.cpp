// Each access in a mask must be one that a stage in the mask beside it can perform.
// Every stage against every access, as source and as destination: graphics stages in a subpass, the others on the
// external side, and the stages whose meaning may depend on the side on both. Then masks of several bits.
#include "judges/usage_suite.hpp"
#include "spec/flag_rules.hpp"

namespace vksubpass::usage {
namespace {

constexpr Scope unsupported{stage::vertex_shader, memory::color_attachment_write};

void matrix_row(Cases& cases, const Side& side, spec::Stages stages, const std::vector<spec::FlagInfo>& accesses) {
    const bool graphics = spec::leaves_graphics(stages) == spec::Answer::no;
    const bool both_sides = (stages & (stage::all_commands | stage::all_graphics)) != 0;
    const std::string prefix = side.name + "_" + stage_word(stages) + "_with_";
    for (const spec::FlagInfo& access : accesses) {
        const std::string name = prefix + access_word(access.bit);
        // Ray queries have a rule of their own.
        const Features on = access.bit == memory::acceleration_structure_read ? Features{rayQuery} : Features{};
        if (graphics)
            cases.cell(name, {.dependencies = {side.inside({stages, access.bit})}, .on = on});
        if (!graphics || both_sides)
            cases.cell(name + "_outside", {.dependencies = {side.outside({stages, access.bit})}, .on = on});
    }
}

void several_bits(Cases& cases, const Side& side) {
    constexpr spec::Accesses two = memory::shader_write | memory::color_attachment_write;
    cases
        .invalid(side.name + "_one_of_two_accesses_unsupported",
                 {.dependencies = {side.inside({stage::fragment_shader, two})}})
        .valid(side.name + "_two_accesses_by_two_stages",
               {.dependencies = {side.inside({stage::fragment_shader | stage::color_attachment_output, two})}});
    cases.invalid(side.name + "_unsupported_access_beside_memory_write",
                  {.dependencies = {side.inside({unsupported.stages, unsupported.accesses | memory::memory_write})}});
    cases.invalid(
        side.name + "_access_supported_only_on_other_side",
        {.dependencies = {{.src = 0, .dst = 1, .masks = side.masks(unsupported, {stage::color_attachment_output})}}});
    cases.invalid(side.name + "_access_supported_only_in_other_dependency",
                  {.dependencies = {side.inside({stage::color_attachment_output}), side.inside(unsupported)}});
    cases.unclear(side.name + "_all_commands_beside_other_stage_with_transfer_write",
                  {.dependencies = {side.inside({stage::all_commands | plain.stages, memory::transfer_write})}});
    // The table of supported accesses does not depend on features.
    cases.valid(side.name + "_all_graphics_with_transform_feedback_write_feature_off",
                {.dependencies = {side.inside({stage::all_graphics, memory::transform_feedback_write})},
                 .on = {EXT_transform_feedback},
                 .off = {transformFeedback}});
}

} // namespace

USAGE_SUITE(usage_accesses, "The layer reports exactly those accesses that no stage of their mask supports.") {
    const std::vector<spec::FlagInfo> accesses = offered_accesses();
    std::vector<spec::Stages> rows = {stage::none};
    for (const spec::FlagInfo& flag : offered_stages())
        rows.push_back(flag.bit);
    for (const spec::Stages stages : rows)
        for (const Side& side : sides)
            matrix_row(cases.about({.dependencies = {side.inside(unsupported)}}), side, stages, accesses);
    for (const Side& side : sides)
        several_bits(cases, side);
}

} // namespace vksubpass::usage
