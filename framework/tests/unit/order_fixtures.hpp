// Accesses, timelines and verdicts for the tests of the model.
#pragma once

#include "spec/races.hpp"

#include <array>
#include <gtest/gtest.h>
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
constexpr VkImageLayout undefined = VK_IMAGE_LAYOUT_UNDEFINED, writable = VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL,
                        readable = VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL;
constexpr VkAttachmentLoadOp clear = VK_ATTACHMENT_LOAD_OP_CLEAR, no_load = VK_ATTACHMENT_LOAD_OP_NONE;
constexpr VkAttachmentStoreOp no_store = VK_ATTACHMENT_STORE_OP_NONE;
constexpr VkFormat depth_format = VK_FORMAT_D16_UNORM, both_aspects = VK_FORMAT_D24_UNORM_S8_UINT;
constexpr Stages tests = stage::early_fragment_tests | stage::late_fragment_tests;
constexpr Scope test_read = {tests, memory::depth_stencil_attachment_read};
constexpr Scope test_write = {tests, memory::depth_stencil_attachment_write};
constexpr Scope sampled = {stage::fragment_shader, memory::shader_sampled_read};
constexpr Scope color_output = {stage::color_attachment_output};

inline Access on_attachment(Scope scope) {
    return {.scope = scope, .layers = 1, .attachment = true};
}
inline Access on_buffer(Scope scope, uint32_t layers = all_layers, uint32_t view = 0) {
    return {.resource = 9, .scope = scope, .layers = layers, .view = view};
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

using Draws = std::vector<std::vector<Access>>;

// Records a pass with one command in each subpass.
inline void run(Timeline& timeline, const RenderPass& pass, const Draws& draws,
                std::vector<Binding> bindings = {{0}, {1}}) {
    timeline.begin_pass(pass, std::move(bindings));
    for (size_t subpass = 0; subpass < draws.size(); ++subpass) {
        if (subpass > 0)
            timeline.next_subpass();
        timeline.command(draws[subpass], stage::vertex_shader | stage::framebuffer_space);
    }
    timeline.end_pass();
}

inline void run(Timeline& timeline, Access access) {
    timeline.command(std::array{access}, access.scope.stages);
}

inline void barrier(Timeline& timeline, Barrier one) {
    timeline.barrier(std::array{one});
}

inline Barrier transition(Masks masks) {
    return {.masks = masks, .resource = 0, .changes_layout = true};
}

// An example is ordered with its synchronization, and a certain race without.
template <class Record>
void expect_sharp(Record record) {
    for (const bool synchronized : {true, false}) {
        Timeline timeline;
        record(timeline, synchronized);
        EXPECT_EQ(verdict(timeline), synchronized ? "ordered" : "race") << explain(timeline);
    }
}

inline std::vector<Dependency> only_if(bool condition, std::vector<Dependency> dependencies) {
    return condition ? std::move(dependencies) : std::vector<Dependency>();
}

// A render pass with one command before it, one in each subpass and one after it. Attachment n is resource n.
struct OnePass {
    RenderPass pass;
    std::vector<Access> before;
    Draws draws;
    std::vector<Access> after;
    Stages executed = stage::vertex_shader | stage::framebuffer_space;

    [[nodiscard]] Timeline with(std::vector<Dependency> dependencies) const {
        RenderPass whole = pass;
        whole.subpasses.resize(draws.size());
        whole.dependencies = std::move(dependencies);
        Timeline timeline;
        timeline.command(before, 0);
        timeline.begin_pass(whole, {{0}, {1}});
        for (size_t subpass = 0; subpass < draws.size(); ++subpass) {
            if (subpass > 0)
                timeline.next_subpass();
            timeline.command(draws[subpass], executed);
        }
        timeline.end_pass();
        timeline.command(after, 0);
        return timeline;
    }
};

} // namespace vksubpass::spec
