// Under a view-local dependency, destination view v depends on source view v + viewOffset, or on nothing if there is
// none. Each view has a layer of its own, and the second operation reaches exactly the layer that it may.
// - Offsets of both signs and 0 over equal, overlapping, disjoint and sparse view masks of up to 32 views.
// - Each operation across the smallest such masks. Attachments address the current view, so they take offset 0.
// - View-global dependencies, alone and beside view-local ones; several offsets at once; chains of offsets.
// Between two framebuffer-space stages the specification is unclear about a non-zero offset, and such cases only warn.
#include "judges/scenario_suite.hpp"
#include "render/sizes.hpp"

#include <fmt/format.h>
#include <limits>

namespace vksubpass {

namespace {

struct Views {
    std::string_view name;
    uint32_t source;
    uint32_t destination;
    std::vector<int32_t> offsets;
};

std::string signed_name(int32_t offset) {
    return offset == 0 ? "offset0" : fmt::format("{}{}", offset > 0 ? "plus" : "minus", std::abs(int64_t{offset}));
}

Scenario in_views(Scenario scenario, std::vector<uint32_t> masks) {
    scenario.view_masks = std::move(masks);
    scenario.size = {16, 8};
    return scenario;
}

Dependency local(uint32_t src, uint32_t dst, int32_t offset) {
    return {.src = src, .dst = dst, .flags = view_local, .view_offset = offset};
}

Scenario offset_by(const Hazard& pair, int32_t offset, uint32_t source, uint32_t destination) {
    const Hazard reaching = {
        .first = pair.first, .second = shifted(mirrored(pair.second), offset), .boundary = pair.boundary};
    return in_views(reaching.across(local(0, 1, offset)), {source, destination});
}

} // namespace

SUITE(view_offset, "View-local dependencies order each view with the one that viewOffset names.") {
    const Views all_views[] = {{"equal2", 0b11, 0b11, {-1, 0, 1}},
                               {"equal4", 0xf, 0xf, {-3, -2, -1, 0, 1, 2, 3}},
                               {"equal6", 0x3f, 0x3f, {-5, 5}},
                               {"equal8", 0xff, 0xff, {-7, 7}},
                               {"equal16", 0xffff, 0xffff, {-15, 15}},
                               {"equal32", ~0U, ~0U, {-31, -1, 0, 1, 31}},
                               {"overlapping", 0b0111, 0b1110, {-1, 0, 1}},
                               {"narrowing", 0b1111, 0b0010, {-1, 0, 2}},
                               {"widening", 0b0100, 0b1111, {-1, 0, 2}},
                               {"disjoint_down", 0b1100, 0b0011, {1, 2, 3}},
                               {"disjoint_up", 0b0011, 0b1100, {-3, -2, -1}},
                               {"sparse", 0b10101, 0b01010, {-1, 1, 3}},
                               {"ends", 0b100001, 0b100001, {-5, 0, 5}}};
    const Hazard pairs[] = {
        hazard("fragment_buffer_write", "vertex_buffer_read"), hazard("vertex_image_write", "fragment_sampled_read"),
        hazard("vertex_buffer_read", "fragment_buffer_write"), hazard("fragment_buffer_write", "fragment_buffer_read")};
    for (const Views& views : all_views) {
        for (const int32_t offset : views.offsets) {
            for (const Hazard& pair : pairs)
                add(fmt::format("{}_{}_{}", views.name, signed_name(offset), pair.name()),
                    offset_by(pair, offset, views.source, views.destination));
        }
    }

    for (const Hazard& pair : each_operation()) {
        if (pair.on_attachment()) {
            add_if_possible("offset0_" + pair.name(), offset_by(pair, 0, 0b11, 0b11));
            add_if_possible("fewer_views_" + pair.name(), offset_by(pair, 0, 0b11, 0b10));
            add_if_possible("more_views_" + pair.name(), offset_by(pair, 0, 0b01, 0b11));
            continue;
        }
        if (!pair.first.type->is_linear())
            add_if_possible("plus1_" + pair.name(), offset_by(pair, 1, 0b10, 0b01));
        // A linear operation reads layer 0, whatever its view.
        const Hazard back = {.first = pair.first,
                             .second = shifted(pair.second, pair.second.type->is_linear() ? 0 : -1),
                             .boundary = pair.boundary};
        add_if_possible("minus1_" + pair.name(), in_views(back.across(local(0, 1, -1)), {0b01, 0b10}));
    }

    for (const Hazard& pair : pairs) {
        for (const int32_t shift : {-2, 1})
            add(fmt::format("global_{}_{}", signed_name(shift), pair.name()),
                in_views(Hazard{.first = pair.first, .second = shifted(pair.second, shift)}.across(), {0b111, 0b111}));
        const Scenario across_views = Hazard{.first = pair.first, .second = shifted(pair.second, 1)}.across();
        add("global_disjoint_" + pair.name(), in_views(across_views, {0b10, 0b01}));
        add("global_narrowing_" + pair.name(), in_views(across_views, {0b111, 0b010}));
    }

    // Two resources, so that each of two dependencies is needed.
    const Operation buffer_write = op("fragment_buffer_write", 0), image_write = op("vertex_image_write", 1);
    const Operation buffer_read = op("vertex_buffer_read", 0), image_read = op("fragment_sampled_read", 1);
    const auto two = [&](Dependency first, int32_t first_shift, Dependency second, int32_t second_shift) {
        first.src_scope = buffer_write.type->scope;
        first.dst_scope = buffer_read.type->scope;
        second.src_scope = image_write.type->scope;
        second.dst_scope = image_read.type->scope;
        return in_views({.subpasses = {{buffer_write, image_write},
                                       {shifted(buffer_read, first_shift), shifted(image_read, second_shift)}},
                         .dependencies = {first, second}},
                        {0b111, 0b111});
    };
    add("local_beside_global", two(local(0, 1, 1), 1, {.src = 0, .dst = 1}, -1));
    add("global_beside_local", two({.src = 0, .dst = 1}, 1, local(0, 1, -1), -1));
    add("opposite_offsets", two(local(0, 1, 1), 1, local(0, 1, -1), -1));
    add("offset0_beside_plus2", two(local(0, 1, 0), 0, local(0, 1, 2), 2));
    add("same_masks_two_offsets",
        in_views({.subpasses = {{buffer_write}, {shifted(buffer_read, 1), shifted(buffer_read, -1)}},
                  .dependencies = {local(0, 1, 1), local(0, 1, -1)}},
                 {0b111, 0b111}));

    // No rule bounds the offset. A dependency that finds no source view does nothing, and the other still holds.
    for (const int32_t offset :
         {2, -2, 32, -32, std::numeric_limits<int32_t>::max(), std::numeric_limits<int32_t>::min()})
        add("no_source_view_" + signed_name(offset), in_views({.subpasses = {{buffer_write}, {buffer_read}},
                                                               .dependencies = {local(0, 1, offset), local(0, 1, 0)}},
                                                              {0b11, 0b11}));

    for (const auto& [first, second] : {std::pair(1, 1), std::pair(-1, -1), std::pair(2, -1)}) {
        Dependency into = local(0, 1, first), onward = local(1, 2, second);
        into.dst_scope = onward.src_scope = {stage::vertex_shader};
        // The middle subpass has every view that a chain passes through.
        const uint32_t middle = first > 0 ? 0b1111 >> first : 0b1111 << -first & 0b1111;
        const uint32_t last = second > 0 ? middle >> second : middle << -second & 0b1111;
        add(fmt::format("chain_{}_{}", signed_name(first), signed_name(second)),
            in_views({.subpasses = {{buffer_write}, {op("color_write", 1)}, {shifted(buffer_read, first + second)}},
                      .dependencies = {into, onward}},
                     {0b1111, middle, last}));
    }

    Dependency tiled = local(0, 1, 0);
    tiled.flags |= by_region;
    for (const Hazard& pair :
         {hazard("color_write", "color_input_read"), hazard("depth_late_write", "depth_input_read"), pairs[3]}) {
        Scenario scenario = in_views(pair.across(tiled), {0b111, 0b111});
        add("by_region_" + pair.name(), scenario);
        scenario.size = wide;
        add("wide_by_region_" + pair.name(), scenario);
    }

    // Over several bins. Most tilers lack vertex-stage stores, and neither of these pairs needs them.
    for (const Hazard& pair : {pairs[2], pairs[3]}) {
        for (const int32_t offset : {-1, 0, 1}) {
            Scenario scenario = offset_by(pair, offset, 0b11, 0b11);
            scenario.size = wide;
            add(fmt::format("wide_{}_{}", signed_name(offset), pair.name()), scenario);
        }
    }
}

} // namespace vksubpass
