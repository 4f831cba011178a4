#include "frame/weakening.hpp"

#include "frame/soundness.hpp"
#include "frame/validity.hpp"

#include <functional>

namespace vksubpass {
namespace {

constexpr spec::Accesses any_access = memory::memory_read | memory::memory_write;
constexpr spec::Masks empty_masks = {.src = {stage::top_of_pipe}, .dst = {stage::bottom_of_pipe}};

// Calls a function with each barrier command that has the masks of a self-dependency, in its subpass.
template <class Visit>
void each_barrier_of(Frame& frame, uint32_t render_pass, const spec::Dependency& dependency, Visit visit) {
    uint32_t subpass = nowhere;
    for (Command& command : frame.commands) {
        if (const auto* begin = command.as<BeginRenderPass>())
            subpass = begin->render_pass == render_pass ? 0 : nowhere;
        else if (command.as<EndRenderPass>() != nullptr)
            subpass = nowhere;
        else if (command.as<NextSubpass>() != nullptr && subpass != nowhere)
            ++subpass;
        else if (const auto* barrier = command.as<PipelineBarrier>(); barrier != nullptr && subpass == dependency.src &&
                                                                      subpass == dependency.dst &&
                                                                      barrier->masks == dependency.effective())
            visit(command);
    }
}

Frame without_dependency(Frame frame, uint32_t render_pass, size_t index) {
    std::vector<spec::Dependency>& dependencies = frame.render_passes[render_pass].dependencies;
    // No frame has this action, so it can mark what goes.
    each_barrier_of(frame, render_pass, dependencies[index], [](Command& command) { command.action = WaitOnHost{}; });
    std::erase_if(frame.commands, [](const Command& command) { return command.as<WaitOnHost>() != nullptr; });
    dependencies.erase(dependencies.begin() + static_cast<ptrdiff_t>(index));
    return frame;
}

// A neighbouring stage, with an access that any stage allows.
spec::Scope moved(spec::Scope scope, spec::Stages usual, spec::Stages otherwise) {
    return {(spec::expand_stages(scope.stages) & usual) == 0 ? usual : otherwise, scope.accesses != 0 ? any_access : 0};
}

void spoil(spec::RenderPass& pass, spec::Dependency& dependency, Weakening weakening) {
    spec::Masks& masks = dependency.is_chained() ? dependency.barrier : dependency.masks;
    const bool between_subpasses = dependency.src != external && dependency.dst != external;
    switch (weakening) {
    case Weakening::absent:
        masks = empty_masks;
        break;
    case Weakening::source_stage:
        masks.src = moved(masks.src, stage::vertex_shader, stage::draw_indirect);
        break;
    case Weakening::destination_stage:
        masks.dst = moved(masks.dst, stage::color_attachment_output, stage::late_fragment_tests);
        break;
    case Weakening::all_graphics:
        if (!between_subpasses)
            (dependency.src == external ? masks.src : masks.dst) = {stage::all_graphics, any_access};
        break;
    case Weakening::source_access:
        masks.src.accesses = masks.src.accesses != 0 ? memory::memory_read : 0;
        break;
    case Weakening::destination_access:
        masks.dst.accesses = masks.dst.accesses != 0 ? memory::memory_write : 0;
        break;
    case Weakening::void_masks:
        pass.legacy = false;
        dependency.masks = spec::to_legacy(masks);
        dependency.barrier = empty_masks;
        if (!dependency.is_chained())
            dependency.chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2};
        break;
    case Weakening::by_region:
        // Without a framebuffer-space stage on each side the flag means nothing.
        if ((masks.src.stages & stage::framebuffer_space) != 0 && (masks.dst.stages & stage::framebuffer_space) != 0)
            dependency.flags |= by_region;
        break;
    case Weakening::wrong_view:
        if (pass.subpasses[0].view_mask != 0 && between_subpasses && dependency.src != dependency.dst) {
            // A view-local dependency moves on by one view, and a global one becomes local.
            if ((dependency.flags & view_local) != 0 && dependency.view_offset < 32)
                ++dependency.view_offset;
            dependency.flags |= view_local;
        }
        break;
    }
}

std::optional<Program> if_racy(Frame frame) {
    std::optional<Program> program = program_if_valid(std::move(frame));
    if (program && spec::races(FrameTimeline(*program), spec::Reading::generous).empty())
        program.reset();
    return program;
}

} // namespace

std::optional<Program> weaken(const Frame& frame, size_t dependency, Weakening weakening, uint32_t render_pass) {
    if (weakening == Weakening::absent) {
        if (std::optional<Program> without = if_racy(without_dependency(frame, render_pass, dependency)))
            return without;
    }
    const spec::Dependency& original = frame.render_passes[render_pass].dependencies[dependency];
    spec::RenderPass pass = frame.render_passes[render_pass];
    spec::Dependency& spoilt = pass.dependencies[dependency];
    spoil(pass, spoilt, weakening);
    if (spoilt == original)
        return std::nullopt;
    Frame changed = frame;
    each_barrier_of(changed, render_pass, original, [&](Command& command) {
        command.as<PipelineBarrier>()->masks = spoilt.effective();
        command.as<PipelineBarrier>()->flags = spoilt.flags;
    });
    changed.render_passes[render_pass] = std::move(pass);
    return if_racy(std::move(changed));
}

std::vector<size_t> sampled_dependencies(const spec::RenderPass& pass) {
    std::vector<size_t> indices;
    for (size_t index = 0; index < pass.dependencies.size(); ++index) {
        if (index < 2 || index + 2 >= pass.dependencies.size())
            indices.push_back(index);
    }
    return indices;
}

std::vector<Program> controls(const Frame& frame) {
    std::vector<Program> programs;
    const auto offer = [&](std::optional<Program> program) {
        if (program)
            programs.push_back(std::move(*program));
    };
    for (uint32_t pass = 0; pass < frame.render_passes.size(); ++pass) {
        for (const size_t index : sampled_dependencies(frame.render_passes[pass]))
            offer(weaken(frame, index, Weakening::absent, pass));
    }
    const spec::RenderPass& pass = frame.render_passes.front();
    for (uint32_t subpass = 0; pass.dependencies.empty() && subpass < pass.subpasses.size(); ++subpass) {
        // An implicit dependency cannot be removed, but an empty explicit one displaces it.
        for (const auto& [src, dst] : {std::pair(external, subpass), std::pair(subpass, external)}) {
            Frame displaced = frame;
            displaced.render_passes.front().dependencies = {{.src = src, .dst = dst, .masks = empty_masks}};
            offer(if_racy(std::move(displaced)));
        }
        if (pass.subpasses[subpass].flags != 0) {
            Frame unordered = frame;
            unordered.render_passes.front().subpasses[subpass].flags = 0;
            offer(if_racy(std::move(unordered)));
        }
    }
    // The model lists no race that follows from a listed one, so a visible race can be missed, but not all may go.
    if (std::ranges::any_of(programs, has_visible_race))
        std::erase_if(programs, std::not_fn(has_visible_race));
    return programs;
}

Frame with_barriers_for_external_dependencies(Frame frame) {
    std::vector<Command> commands;
    const spec::RenderPass* open = nullptr;
    const auto add_barriers = [&](uint32_t spec::Dependency::* side) {
        for (const spec::Dependency& dependency : open->dependencies) {
            if (dependency.*side == external)
                commands.push_back({PipelineBarrier{.legacy = !dependency.is_chained(),
                                                    .masks = dependency.effective(),
                                                    .flags = dependency.flags & by_region},
                                    "the barrier in the dependency's place"});
        }
    };
    for (const Command& command : frame.commands) {
        if (const auto* begin = command.as<BeginRenderPass>()) {
            open = &frame.render_passes[begin->render_pass];
            add_barriers(&spec::Dependency::src);
        }
        commands.push_back(command);
        if (command.as<EndRenderPass>() != nullptr)
            add_barriers(&spec::Dependency::dst);
    }
    frame.commands = std::move(commands);
    for (spec::RenderPass& pass : frame.render_passes)
        std::erase_if(pass.dependencies,
                      [](const spec::Dependency& one) { return one.src == external || one.dst == external; });
    return frame;
}

Frame without_views(Frame frame) {
    frame.layers = 1;
    for (spec::RenderPass& pass : frame.render_passes) {
        pass.correlation_masks.clear();
        for (spec::Subpass& subpass : pass.subpasses)
            subpass.view_mask = 0;
        for (spec::Dependency& dependency : pass.dependencies) {
            dependency.flags &= ~view_local;
            dependency.view_offset = 0;
        }
    }
    for (Command& command : frame.commands) {
        if (auto* draw = command.as<Draw>()) {
            draw->shader.layer_shift = 0;
            draw->buffer_layer = 0;
        } else if (auto* barrier = command.as<PipelineBarrier>()) {
            barrier->flags &= ~view_local;
        }
    }
    return frame;
}

} // namespace vksubpass
