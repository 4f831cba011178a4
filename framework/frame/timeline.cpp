#include "frame/timeline.hpp"

#include "frame/describe.hpp"
#include "frame/shader_modules.hpp"

#include <deque>
#include <fmt/format.h>

namespace vksubpass {

// Each operator records one step, and gives its position.
class FrameTimeline::Recorder {
public:
    explicit Recorder(FrameTimeline& timeline)
        : timeline_(timeline), program_(timeline.program_), frame_(program_.frame()) {}

    void record() {
        declare_aliases();
        for (const Step& step : program_.steps()) {
            step_ = &step;
            position_ = std::visit(*this, step.command.action);
            timeline_.positions_.push_back(position_);
        }
    }

    uint32_t operator()(const BeginRenderPass& begin) {
        std::vector<spec::Binding> bindings;
        for (const uint32_t resource : begin.attachments) {
            const spec::Attachment& attachment = step_->pass->attachments[bindings.size()];
            const auto plane = [&](VkImageAspectFlagBits aspect) {
                return is_followed(resource, aspect) ? plane_of(resource, aspect) : nowhere;
            };
            if (std::popcount(spec::aspects_of(attachment.format)) == 2)
                bindings.push_back({.resource = plane(VK_IMAGE_ASPECT_DEPTH_BIT),
                                    .layers = frame_.all_layers(),
                                    .stencil_resource = plane(VK_IMAGE_ASPECT_STENCIL_BIT)});
            else
                bindings.push_back({.resource = plane_of(resource, frame_.resources[resource].aspects),
                                    .layers = frame_.all_layers()});
        }
        return timeline_.begin_pass(*step_->pass, std::move(bindings));
    }

    uint32_t operator()(const NextSubpass& /*next*/) { return timeline_.next_subpass(); }
    uint32_t operator()(const EndRenderPass& /*end*/) { return timeline_.end_pass(); }

    uint32_t operator()(const PipelineBarrier& command) {
        std::vector<spec::Barrier> barriers;
        if (command.memory_barrier || command.image_barriers.empty()) {
            const spec::Masks execution = {.src = {command.masks.src.stages}, .dst = {command.masks.dst.stages}};
            barriers.push_back({.masks = command.memory_barrier ? command.masks : execution, .flags = command.flags});
        }
        for (const ImageBarrier& image : command.image_barriers) {
            for (const VkImageAspectFlags aspect : each_aspect(image.aspects)) {
                if (!is_followed(image.resource, aspect))
                    continue;
                barriers.push_back({.masks = command.masks,
                                    .flags = command.flags,
                                    .resource = plane_of(image.resource, aspect),
                                    .changes_layout = image.old_layout != image.new_layout,
                                    .discards = image.old_layout == VK_IMAGE_LAYOUT_UNDEFINED,
                                    .layers = frame_.all_layers()});
            }
        }
        return timeline_.barrier(barriers);
    }

    uint32_t operator()(const SetEvent& set) {
        return events_.emplace_back(timeline_.set_event(set.masks.src.stages), set.masks).first;
    }

    uint32_t operator()(const WaitEvent& /*wait*/) {
        const auto [set, masks] = events_.front();
        events_.pop_front();
        const spec::Barrier barrier = {.masks = masks};
        return timeline_.wait_events({&set, 1}, {&barrier, 1});
    }

    uint32_t operator()(const NextSubmission& next) {
        if (next.wait_stages == 0)
            return position_;
        const uint32_t signal = timeline_.signal_semaphore(next.legacy ? stage::all_commands : next.signal_stages);
        return timeline_.wait_semaphore(signal, next.wait_stages);
    }

    // The model adds loads and resolves itself. If these were const, the template below would be chosen over them.
    uint32_t operator()(const ClearOnLoad& /*clear*/) { return position_; }
    uint32_t operator()(const Resolve& /*resolve*/) { return position_; }
    uint32_t operator()(const NextCommandBuffer& /*next*/) { return position_; }
    uint32_t operator()(const WaitOnHost& /*wait*/) { return position_; }

    template <class ActionCommand>
    uint32_t operator()(const ActionCommand& /*command*/) {
        accesses_.clear();
        spec::Stages executed = 0;
        for (const PlaneAccess& access : step_->accesses) {
            executed |= access.scope.stages;
            add_accesses(access);
        }
        if (const auto* draw = step_->as<Draw>())
            executed |= (draws_meshes(*draw) ? stage::mesh_shader : stage::vertex_shader) |
                        (draw->rasterizes() ? stage::fragment_shader : stage::none);
        return timeline_.command(accesses_, executed);
    }

private:
    // An aspect that holds no cells is left out where the other can stand for it: every pass gives both the same load
    // and store operations, and its load does not write. Masks that order one then order both.
    [[nodiscard]] bool is_followed(uint32_t resource, VkImageAspectFlags aspect) const {
        if ((frame_.resources[resource].aspects & aspect) != 0)
            return true;
        for (const Command& command : frame_.commands) {
            const auto* begin = command.as<BeginRenderPass>();
            for (size_t index = 0; begin != nullptr && index < begin->attachments.size(); ++index) {
                const spec::Attachment& one = frame_.render_passes[begin->render_pass].attachments[index];
                const bool alike = one.load_op == one.stencil_load_op && one.store_op == one.stencil_store_op;
                if (begin->attachments[index] == resource &&
                    (!alike || one.load_writes(static_cast<VkImageAspectFlagBits>(aspect))))
                    return true;
            }
        }
        return false;
    }

    void declare_aliases() {
        for (uint32_t one = 0; one < frame_.resources.size(); ++one) {
            for (uint32_t other = 0; other < one && frame_.is_image(one); ++other) {
                if (!frame_.are_aliases(one, other))
                    continue;
                for (const VkImageAspectFlags first : each_aspect(frame_.resources[one].aspects)) {
                    for (const VkImageAspectFlags second : each_aspect(frame_.resources[other].aspects))
                        timeline_.alias(plane_of(one, first), plane_of(other, second));
                }
            }
        }
    }

    // One for each access type and each view.
    void add_accesses(const PlaneAccess& given) {
        const bool per_view = step_->is_multiview();
        // Rasterization order does not cover a sampled read in a feedback loop, which alone of these needs a usage.
        const bool in_order =
            given.attachment && given.usage == 0 && step_->as<Draw>() != nullptr &&
            (step_->description().flags & spec::rasterization_order_flag(aspect_of(frame_, given.plane))) != 0;
        spec::Access access = {.resource = given.plane,
                               .scope = given.scope,
                               .attachment = given.attachment,
                               .addressing = given.mirrored,
                               .atomic = given.atomic,
                               .rasterization_order = in_order};
        for (spec::Accesses types = given.scope.accesses; types != 0; types &= types - 1) {
            access.scope.accesses = spec::Accesses{1} << std::countr_zero(types);
            // A test that always passes need not read. The registry allows a counter read at DRAW_INDIRECT, but the
            // text speaks of an indirect command read there.
            access.doubtful =
                (!given.reads && !spec::has_write(access.scope.accesses)) ||
                access.scope == spec::Scope{stage::draw_indirect, memory::transform_feedback_counter_read};
            for (uint32_t views = per_view ? step_->views : 1; views != 0; views &= views - 1) {
                access.view = std::countr_zero(views);
                const uint32_t layer = program_.layer_reached(given, access.view);
                if (layer == nowhere)
                    continue;
                access.layers = per_view ? 1U << layer : frame_.all_layers();
                accesses_.push_back(access);
            }
        }
    }

    FrameTimeline& timeline_;
    const Program& program_;
    const Frame& frame_;
    const Step* step_ = nullptr;
    uint32_t position_ = 0;
    std::vector<spec::Access> accesses_;
    std::deque<std::pair<uint32_t, spec::Masks>> events_; // that are set and not yet waited for
};

FrameTimeline::FrameTimeline(const Program& program) : program_(program) {
    Recorder(*this).record();
}

const Step& FrameTimeline::step_of(const spec::Event& event) const {
    const std::vector<Step>& steps = program_.steps();
    if (event.attachment_index != nowhere)
        return *std::ranges::find(steps, event.pass, &Step::instance);
    return steps[std::ranges::lower_bound(positions_, event.position) - positions_.begin()];
}

uint32_t FrameTimeline::render_pass_of(uint32_t instance) const {
    return std::ranges::find(program_.steps(), instance, &Step::instance)->begun->render_pass;
}

std::string FrameTimeline::describe(const spec::Event& event) const {
    const Step& step = step_of(event);
    if (event.origin == spec::Origin::command)
        return fmt::format("{} ({})", vksubpass::describe(program_, step), spec::describe(event.scope));
    if (event.attachment_index == nowhere)
        return "the layout transition of " + vksubpass::describe(program_, step);
    const uint32_t pass = step.begun->render_pass;
    return spec::describe(event) + (pass == 0 ? "" : fmt::format(" of render pass {}", pass));
}

std::string FrameTimeline::describe(const spec::Race& race) const {
    const spec::Event& first = events()[race.first];
    const spec::Remedy remedy = spec::remedy_for(*this, race);
    const bool names_pass = remedy.pass != nowhere && program_.frame().render_passes.size() > 1;
    return fmt::format("{} races with {} on {}; the narrowest cure is {}{}", describe(first),
                       describe(events()[race.second]), describe_plane(program_.frame(), first.resource),
                       spec::describe(remedy),
                       names_pass ? fmt::format(", in render pass {}", render_pass_of(remedy.pass)) : "");
}

} // namespace vksubpass
