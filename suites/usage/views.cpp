// The rules that tie VIEW_LOCAL and the view offset to view masks, and those on the masks themselves.
// vkCreateRenderPass carries masks and offsets in a structure of their own, whose lengths have rules too.
#include "judges/usage_suite.hpp"

namespace vksubpass::usage {
namespace {

const std::vector<uint32_t> two_views = {0b11, 0b11};

void view_local_flag(Cases& cases) {
    cases.invalid("local_from_external", {.dependencies = {between(external, 0, view_local)}, .views = two_views})
        .valid("global_from_external", {.dependencies = {between(external, 0)}, .views = two_views});
    cases.invalid("local_to_external", {.dependencies = {between(0, external, view_local)}, .views = two_views})
        .valid("global_to_external", {.dependencies = {between(0, external)}, .views = two_views});
    cases
        .invalid("local_without_views", {.dependencies = {between(0, 1, view_local)},
                                         .rest = {.multiview_counts = {{.subpasses = 2, .dependencies = 1}}}})
        .valid("local_with_one_view", {.dependencies = {between(0, 1, view_local)}, .views = {0b1, 0b1}})
        .valid("local_with_disjoint_views", {.dependencies = {between(0, 1, view_local)}, .views = {0b01, 0b10}})
        .unclear("local_without_multiview_structure", {.dependencies = {between(0, 1, view_local)}, .spellings = rp1});
    cases.invalid("local_without_view_mask_array",
                  {.dependencies = {between(0, 1, view_local)},
                   .spellings = rp1,
                   .rest = {.multiview_counts = {{.subpasses = 0, .dependencies = 1}}}});
    cases.invalid("global_self_with_two_views", {.dependencies = {between(1, 1, by_region)}, .views = {0b1, 0b101}})
        .valid("local_self_with_two_views",
               {.dependencies = {between(1, 1, by_region | view_local)}, .views = {0b1, 0b101}})
        .valid("global_self_with_one_view", {.dependencies = {between(1, 1, by_region)}, .views = {0b101, 0b100}});
}

void view_offsets(Cases& cases) {
    for (const auto& [name, offset] : {std::pair<std::string, int32_t>{"plus_1", 1},
                                       {"minus_1", -1},
                                       {"largest", INT32_MAX},
                                       {"smallest", INT32_MIN}}) {
        cases.invalid("global_with_offset_" + name, {.dependencies = {between(0, 1, 0, offset)}, .views = two_views})
            .invalid("external_with_offset_" + name,
                     {.dependencies = {between(external, 0, 0, offset)}, .views = two_views})
            .valid("local_with_offset_" + name,
                   {.dependencies = {between(0, 1, view_local, offset)}, .views = two_views});
        cases.invalid("self_with_offset_" + name,
                      {.dependencies = {between(0, 0, by_region | view_local, offset)}, .views = two_views});
    }
    cases.valid("self_with_offset_0", {.dependencies = {between(0, 0, by_region | view_local)}, .views = two_views});
    cases.invalid("offset_without_views", {.dependencies = {between(0, 1, 0, 1)}});
    cases
        .invalid("offset_on_global_second_dependency",
                 {.dependencies = {between(0, 1, view_local), between(0, 1, 0, 1)}, .views = two_views})
        .valid("offset_on_local_second_dependency",
               {.dependencies = {between(0, 1), between(0, 1, view_local, 1)}, .views = two_views});
}

void view_masks(Cases& cases) {
    cases.invalid("first_subpass_without_views", {.views = {0, 0b1}})
        .invalid("last_subpass_without_views", {.views = {0b1, 0b1, 0}})
        .valid("every_subpass_with_views", {.views = {0b1, 0b1, 0b10}});
    cases
        .invalid("local_with_first_subpass_without_views",
                 {.dependencies = {between(0, 1, view_local)}, .views = {0, 0b1}})
        .invalid("correlation_mask_with_one_subpass_without_views",
                 {.views = {0b1, 0}, .rest = {.correlation_masks = {0b1}}});
    cases.invalid("views_feature_off", {.views = two_views, .off = {multiview}})
        .valid("views_feature_on", {.views = two_views})
        .valid("empty_view_masks_feature_off",
               {.off = {multiview}, .rest = {.multiview_counts = {{.subpasses = 2, .dependencies = 0}}}});
    constexpr uint32_t past_limit = 1U << spec::Usage::max_views;
    cases.invalid("view_past_limit", {.views = {0b1, past_limit}})
        .invalid("view_31_past_limit", {.views = {0b1, 1U << 31}})
        .valid("view_at_limit", {.views = {0b1, past_limit >> 1}});
}

void correlation_masks(Cases& cases) {
    cases
        .invalid("correlation_masks_overlap",
                 {.views = two_views, .rest = {.correlation_masks = {0b011, 0b100, 0b010}}})
        .valid("correlation_masks_disjoint",
               {.views = two_views, .rest = {.correlation_masks = {0b001, 0b100, 0b010}}});
    cases.invalid("correlation_mask_without_views", {.on = {multiview}, .rest = {.correlation_masks = {0b1}}})
        .valid("correlation_mask_with_views", {.views = two_views, .rest = {.correlation_masks = {0b1}}});
}

void array_lengths(Cases& cases) {
    const auto with = [](uint32_t masks, uint32_t offsets, std::vector<uint32_t> views = two_views) {
        return Plan{.dependencies = {between(0, 1), between(0, 1)},
                    .views = std::move(views),
                    .spellings = rp1,
                    .rest = {.multiview_counts = {{.subpasses = masks, .dependencies = offsets}}}};
    };
    cases.invalid("too_few_view_masks", with(1, 2))
        .invalid("too_many_view_masks", with(3, 2, {0, 0}))
        .valid("no_view_masks", with(0, 2));
    cases.invalid("too_few_view_offsets", with(2, 1))
        .invalid("too_many_view_offsets", with(2, 3))
        .valid("no_view_offsets", with(2, 0));
}

} // namespace

USAGE_SUITE(usage_views,
            "The layer reports each broken rule on view-local dependencies, view offsets and view masks.") {
    view_local_flag(cases);
    view_offsets(cases);
    view_masks(cases);
    correlation_masks(cases);
    array_lengths(cases);
}

} // namespace vksubpass::usage
