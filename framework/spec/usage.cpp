#include "spec/usage.hpp"

#include <array>
#include <format>

namespace vksubpass::spec {
namespace {

std::string describe_call(const Create&) {
    return "";
}

std::string describe_call(const SubpassBarrier& barrier) {
    constexpr std::string_view kinds[] = {"memory", "buffer", "image"};
    std::string text = std::format("vkCmdPipelineBarrier{} in subpass {}, flags {}\n", barrier.legacy ? "" : "2",
                                   barrier.subpass, dependency_flag_names(barrier.flags));
    for (const Masks& masks : barrier.effective()) {
        text += std::format("  {} barrier {}", kinds[static_cast<size_t>(barrier.kind)], describe(masks));
        if (barrier.kind == SubpassBarrier::Kind::image)
            text += std::format(", attachment {} from {} to {}", barrier.attachment, name_of(barrier.old_layout),
                                name_of(barrier.new_layout));
        text += barrier.changes_queue_family ? ", from queue family 0 to 1\n" : "\n";
    }
    return text;
}

std::string describe_call(const Begin& begin) {
    return std::format("vkCmdBeginRenderPass{} on a queue family with queueFlags {:#x}\n", begin.legacy ? "" : "2",
                       begin.queue);
}

std::string describe_call(const Reuse& reuse) {
    constexpr std::string_view uses[] = {"vkCmdBeginRenderPass with a framebuffer",
                                         "vkCmdExecuteCommands with a secondary command buffer",
                                         "vkCmdDraw with a pipeline"};
    return std::format("{} that was made for a pass of {}", uses[static_cast<size_t>(reuse.object)],
                       describe(reuse.made_for));
}

bool reads_attachment_in_shader(const Dependency& dependency) {
    return std::ranges::any_of(std::array{dependency.effective().src, dependency.effective().dst}, [](Scope scope) {
        return (scope.stages & stage::fragment_shader) != 0 &&
               (scope.accesses & (memory::color_attachment_read | memory::depth_stencil_attachment_read)) != 0;
    });
}

bool chains_access3(const Dependency& dependency) {
    return std::ranges::count(dependency.chain, VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR) != 0;
}

bool has_all_commands_in_subpass(const Dependency& dependency) {
    const auto [src, dst] = dependency.effective();
    const Stages stages = (dependency.src != external ? src.stages : 0) | (dependency.dst != external ? dst.stages : 0);
    return (stages & stage::all_commands) != 0;
}

} // namespace

Validity check(const Usage& usage, uint32_t release) {
    if (const auto* barrier = std::get_if<SubpassBarrier>(&usage.call))
        return check(usage.pass, *barrier, usage.features, release);
    if (const auto* begin = std::get_if<Begin>(&usage.call))
        return check_begin(usage.pass, *begin);
    if (const auto* reuse = std::get_if<Reuse>(&usage.call))
        return check_reuse(usage.pass, *reuse);
    return check(usage.pass, usage.features, Usage::max_views, release);
}

bool can_be_set_up(const Usage& usage, uint32_t release) {
    const auto creatable = [&](const RenderPass& pass) {
        return check(pass, usage.features, Usage::max_views, release).broken.empty();
    };
    const auto* reuse = std::get_if<Reuse>(&usage.call);
    return std::holds_alternative<Create>(usage.call) ||
           (creatable(usage.pass) && (reuse == nullptr || creatable(reuse->made_for)));
}

std::string newer_than(const Usage& usage, uint32_t release) {
    if (const std::optional<Feature> feature = feature_newer_than(usage.features, release))
        return std::string(name_of(*feature));
    if (std::holds_alternative<SubpassBarrier>(usage.call) && release < since::subpass_barrier_rules)
        return "the rules on barriers in a subpass";
    if (release < since::shader_attachment_reads &&
        std::ranges::any_of(usage.pass.dependencies, reads_attachment_in_shader))
        return "attachment reads in the fragment shader";
    if (release < since::access3_in_dependency && std::ranges::any_of(usage.pass.dependencies, chains_access3))
        return "VkMemoryBarrierAccessFlags3KHR in a dependency";
    if (release < modelled_release) {
        if (const Validity validity = check(usage, release); validity.broken.empty() && !validity.not_yet.empty())
            return validity.not_yet.front();
    }
    return "";
}

std::string newer_than(const RenderPass& pass, const Features& features, uint32_t release) {
    if (release < since::all_commands_in_subpass && std::ranges::any_of(pass.dependencies, has_all_commands_in_subpass))
        return "ALL_COMMANDS in a subpass";
    return newer_than({.pass = pass, .features = features}, release);
}

Features features_for(const Usage& usage) {
    if (const auto* barrier = std::get_if<SubpassBarrier>(&usage.call))
        return features_for(usage.pass, *barrier);
    if (const auto* reuse = std::get_if<Reuse>(&usage.call))
        return features_for(usage.pass) | features_for(reuse->made_for);
    return features_for(usage.pass);
}

std::string describe(const Usage& usage) {
    std::string features;
    for (const std::string& name : usage.features.names())
        features += ' ' + name;
    return std::format("Vulkan 1.3 with{}\n{}{}", features.empty() ? " no feature or extension" : features,
                       describe(usage.pass),
                       std::visit([](const auto& call) { return describe_call(call); }, usage.call));
}

} // namespace vksubpass::spec
