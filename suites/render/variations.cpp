// What surrounds a dependency, varied pairwise: formats, sample counts, layouts, layers and views, sizes from one pixel
// to many tiles, offset render areas, shared targets, by-region, and how the commands are split and submitted.
// Row (a, b) of an orthogonal array gives factor i the level a + i * b modulo a prime, so any two factors meet at all
// levels. A level that the hazard does not allow falls back to the plain one.
#include "judges/scenario_suite.hpp"

#include <fmt/format.h>
#include <set>

namespace vksubpass {

namespace {

constexpr uint32_t prime = 11;

struct Level {
    std::string name;
    std::function<void(Scenario&)> apply;
};

template <class Value>
Level set(std::string name, Value Scenario::* member, Value value) {
    return {std::move(name), [=](Scenario& scenario) { scenario.*member = value; }};
}

Level format(std::string name, VkFormat format) {
    return {std::move(name), [=](Scenario& scenario) { scenario.attachments[0].format = format; }};
}

Level size(uint32_t width, uint32_t height) {
    return set(fmt::format("{}x{}", width, height), &Scenario::size, {width, height});
}

// Each factor's levels, besides the plain one.
std::vector<std::vector<Level>> factors(const Hazard& pair) {
    const OperationType& first = *pair.first.type;
    const bool full_words =
        first.medium == Medium::buffer || (first.medium == Medium::color && first.effect == Effect::write);
    std::vector<Level> formats = {format("rg16", VK_FORMAT_R16G16_UINT), format("rgba8", VK_FORMAT_R8G8B8A8_UINT),
                                  format("r8", VK_FORMAT_R8_UINT), format("rg16f", VK_FORMAT_R16G16_SFLOAT)};
    if (first.medium != Medium::color) {
        formats = {format("d24s8", VK_FORMAT_D24_UNORM_S8_UINT), format("d32s8", VK_FORMAT_D32_SFLOAT_S8_UINT),
                   first.medium == Medium::depth ? format("d32", VK_FORMAT_D32_SFLOAT)
                                                 : format("s8", VK_FORMAT_S8_UINT)};
    }
    const auto multisample = [&pair](Scenario& scenario) {
        // Samples can be checked only through a reader. The `multisampling` suite has the tests.
        scenario.attachments[0].multisampled = pair.second.type->effect == Effect::read;
    };
    // The `surroundings` suite has layered input attachments.
    const auto layers = [&pair](Scenario& scenario) {
        if (pair.first.type->use != Use::input_attachment && pair.second.type->use != Use::input_attachment)
            scenario.layers = 3;
    };
    const auto views = [](Scenario& scenario) { scenario.view_masks.assign(scenario.subpasses.size(), 0b11); };
    const auto regional = [&pair](Scenario& scenario) {
        if (pair.in_framebuffer_space() && !pair.second.mirrored)
            scenario.dependencies[0].flags = by_region;
    };
    const auto shared = [&pair](Scenario& scenario) {
        if (pair.boundary == Boundary::subpasses && pair.first.type->is_addressed() && pair.first.type->writes())
            scenario.targets = Targets::shared;
    };
    return {formats,
            {{"msaa", multisample}},
            {set("optimal", &Scenario::layouts, Layouts::optimal),
             set("transitioned", &Scenario::layouts, Layouts::transitioned)},
            {{"layered", layers}, {"multiview", views}},
            {full_words ? size(1, 1) : size(9, 7), size(67, 3), size(131, 97), size(200, 136)},
            {set("offset", &Scenario::margin, 1U), set("far_offset", &Scenario::margin, 13U)},
            {set("separate_targets", &Scenario::targets, Targets::separate), {"shared_target", shared}},
            {set("secondary", &Scenario::recording, Recording::secondary),
             set("split_buffers", &Scenario::recording, Recording::split_buffers),
             set("split_submissions", &Scenario::recording, Recording::split_submissions)},
            {{"by_region", regional}}};
}

} // namespace

SUITE(variations, "Formats, samples, layouts, layers, sizes, targets and command buffers around a dependency.") {
    using enum Boundary;
    const Hazard groups[][prime] = {
        {hazard("color_write", "color_input_read"), hazard("color_input_read", "color_write"),
         hazard("color_blend", "color_blend"), hazard("color_clear_command", "color_input_read"),
         hazard("color_resolve_write", "color_input_read"), hazard("depth_early_write", "depth_input_read"),
         hazard("depth_late_write", "depth_early_test"), hazard("depth_late_write", "depth_resolve_read"),
         hazard("stencil_late_write", "stencil_input_read"), hazard("stencil_early_write", "stencil_late_test"),
         hazard("color_write", "color_resolve_read")},
        {hazard("fragment_buffer_write", "vertex_buffer_read").distant(),
         hazard("fragment_image_write", "fragment_sampled_read").distant(),
         hazard("fragment_buffer_write", "fragment_buffer_read"),
         hazard("vertex_buffer_read", "fragment_buffer_write").distant(),
         hazard("compute_buffer_write", "vertex_buffer_read", incoming),
         hazard("color_copy_write", "color_input_read", incoming),
         hazard("depth_late_write", "depth_early_test", incoming),
         hazard("color_write", "fragment_sampled_read", outgoing).distant(),
         hazard("depth_late_write", "depth_compute_read", outgoing), hazard("color_write", "color_copy_read", outgoing),
         hazard("fragment_buffer_write", "host_read", outgoing)}};

    std::set<std::string> names;
    for (const auto& pairs : groups) {
        for (uint32_t b = 0; b < prime; ++b) {
            const auto all_factors = factors(pairs[b]);
            for (uint32_t a = 0; a < prime; ++a) {
                Scenario scenario = pairs[b].across();
                scenario.attachments.resize(1);
                std::string name = pairs[b].name();
                for (uint32_t i = 0; i < all_factors.size(); ++i) {
                    const size_t level = (a + i * b) % prime % (all_factors[i].size() + 1);
                    if (level == 0)
                        continue;
                    Scenario varied = scenario;
                    all_factors[i][level - 1].apply(varied);
                    if (flaw(varied).empty() && varied != scenario) {
                        scenario = std::move(varied);
                        name += "_" + all_factors[i][level - 1].name;
                    }
                }
                if (names.insert(name).second)
                    add(name, scenario);
            }
        }
    }
}

} // namespace vksubpass
