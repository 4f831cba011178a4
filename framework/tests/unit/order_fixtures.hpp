// Accesses and verdicts for the tests of the model.
#pragma once

#include "spec/races.hpp"

#include <set>

namespace vksubpass::spec {

constexpr Scope fs_write = {stage::fragment_shader, memory::shader_storage_write};
constexpr Scope fs_read = {stage::fragment_shader, memory::shader_storage_read};
constexpr Scope vs_read = {stage::vertex_shader, memory::shader_storage_read};
constexpr Scope input_read = {stage::fragment_shader, memory::input_attachment_read};
constexpr Scope color_write = {stage::color_attachment_output, memory::color_attachment_write};
constexpr Scope color_read = {stage::color_attachment_output, memory::color_attachment_read};
constexpr Scope early_read = {stage::early_fragment_tests, memory::depth_stencil_attachment_read};
constexpr Scope late_write = {stage::late_fragment_tests, memory::depth_stencil_attachment_write};
constexpr Scope copy_write = {stage::copy, memory::transfer_write}, copy_read = {stage::copy, memory::transfer_read};
constexpr Scope vertex = {stage::vertex_shader}, fragment = {stage::fragment_shader};
constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL, read_only = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL;

inline Access on_attachment(Scope scope) {
    return {.scope = scope, .layers = 1, .attachment = true};
}
inline Access on_buffer(Scope scope, uint32_t layers = all_layers, uint32_t view = 0) {
    return {9, scope, layers, view};
}

inline std::string verdict(const Timeline& timeline) {
    if (!races(timeline, Reading::generous).empty())
        return "race";
    return races(timeline, Reading::strict).empty() ? "ordered" : "unclear";
}

// The same, with the names of the points in the place of "unclear".
inline std::string verdict_with_points(const Timeline& timeline) {
    if (verdict(timeline) != "unclear")
        return verdict(timeline);
    std::set<std::string_view> names;
    for (const UnclearRace& race : unclear_races(timeline)) {
        for (const Ambiguity point : race.points)
            names.insert(info_of(point).name);
    }
    std::string text;
    for (const std::string_view name : names)
        text.append(text.empty() ? "" : " ").append(name);
    return text;
}

inline std::string explain(const Timeline& timeline) {
    std::string text;
    for (const Race& race : races(timeline, Reading::strict))
        text += describe(timeline.events()[race.first]) + " and " + describe(timeline.events()[race.second]) + "\n";
    return text;
}

} // namespace vksubpass::spec
