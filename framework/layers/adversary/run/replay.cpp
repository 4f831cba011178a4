#include "layers/adversary/run/replay.hpp"

#include "layers/adversary/recipe.hpp"
#include "layers/adversary/run/contents.hpp"
#include "layers/adversary/run/host.hpp"
#include "layers/adversary/run/queries.hpp"
#include "layers/adversary/run/subpass_uses.hpp"

#include <ranges>

namespace vksubpass::adversary {
namespace {

using spec::Event;
using spec::Origin;
using Snapshots = std::map<Place, std::shared_ptr<Bytes>>;

// The part of a rectangle in one of the four tiles that meet at a point.
VkRect2D clip(VkRect2D rect, VkOffset2D centre, uint32_t tile) {
    const auto clip_axis = [](int32_t& offset, uint32_t& size, int32_t cut, bool beyond) {
        const auto near = static_cast<uint32_t>(std::clamp<int64_t>(int64_t{cut} - offset, 0, size));
        offset += beyond ? static_cast<int32_t>(near) : 0;
        size = beyond ? size - near : near;
    };
    if (tile != whole_frame) {
        clip_axis(rect.offset.x, rect.extent.width, centre.x, (tile & 1) != 0);
        clip_axis(rect.offset.y, rect.extent.height, centre.y, (tile & 2) != 0);
    }
    return rect;
}

// The area that a load operation must keep to. Only in a feedback loop may a shader read an attachment outside it.
std::optional<VkRect2D> load_area(const BeginPass& begin) {
    for (const spec::Subpass& subpass : begin.pass->info.subpasses) {
        if (std::ranges::any_of(subpass.references(), feeds_back))
            return begin.area;
    }
    return {};
}

class Replay {
public:
    Replay(Adversary& device, const Batch& batch)
        : device_(device), vk_(device.next), stream_(*device.stream), batch_(batch), contents_(device),
          queries_(device, stream_, batch) {}
    ~Replay() {
        stream_.abandon();
        for (const auto& [key, framebuffer] : framebuffers_)
            vk_.vkDestroyFramebuffer(device_.handle, framebuffer, nullptr);
    }
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;

    void run(const std::vector<Step>& steps) {
        // The host's step does not run. It says which writes to keep from the host afterwards.
        const auto host = std::ranges::find(steps, batch_.host_position, &Step::position);
        for (uint32_t index = 0; index < steps.size(); ++index) {
            if (&steps[index] == &*host)
                continue;
            for (const Change& change : steps[index].early_writes) {
                if (!trial_deltas_.contains(change))
                    run_on_trial(steps[change.step], change.step);
            }
            run_watched(steps[index], index);
        }
        contents_.swap_back();
        stream_.finish();
        queries_.update_pools();
        for (const Change& change : std::views::reverse(host->hidden))
            withhold(device_, change.place.resource, deltas_.at(change));
    }

private:
    [[nodiscard]] const Event& event(uint32_t index) const { return batch_.timeline.events()[index]; }

    // Runs a step to learn what it changes, and takes it back.
    void run_on_trial(const Step& step, uint32_t index) {
        Snapshots before;
        for (const uint32_t made : step.events) {
            if (const Place place = place_of(event(made)); event(made).writes && !before.contains(place))
                before[place] = contents_.download(place);
        }
        execute(step, false);
        note_changes(before, index, trial_deltas_);
        stream_.finish();
        for (const auto& [place, bytes] : before)
            contents_.upload(place, *bytes);
    }

    void note_changes(const Snapshots& before, uint32_t index, std::map<Change, Delta>& deltas) {
        for (const auto& [place, old] : before) {
            const Change change = {.place = place, .step = index};
            stream_.when_done(
                [&deltas, change, old, now = contents_.download(place)] { deltas[change] = Delta(*old, *now); });
        }
    }

    void run_watched(const Step& step, uint32_t index) {
        for (const Poison& poison : step.poison_before)
            contents_.poison(poison.place, poison.layers);
        Snapshots before;
        for (const Place place : step.watched)
            before[place] = contents_.download(place);
        run_on_altered_bytes(step);
        note_changes(before, index, deltas_);
        for (const Poison& poison : step.poison_after)
            contents_.poison(poison.place, poison.layers);
    }

    // The present bytes of each place in which the step is to see others.
    Snapshots read_back(const Step& step) {
        Snapshots bytes;
        for (const std::set<Change>* changes : {&step.hidden, &step.early_writes, &step.late_writes}) {
            for (const Change& change : *changes) {
                if (!bytes.contains(change.place))
                    bytes[change.place] = contents_.download(change.place);
            }
        }
        if (!bytes.empty())
            stream_.finish();
        return bytes;
    }

    void run_on_altered_bytes(const Step& step) {
        const auto real = read_back(step);
        std::map<Place, Bytes> seen;
        for (const auto& [place, bytes] : real)
            seen[place] = *bytes;
        for (const Change& change : std::views::reverse(step.hidden))
            deltas_.at(change).undo(seen.at(change.place));
        for (const Change& change : step.early_writes)
            trial_deltas_.at(change).redo(seen.at(change.place));
        for (const auto& [place, bytes] : seen)
            contents_.upload(place, bytes);

        execute(step, true);

        const auto after = read_back(step);
        for (const Change& change : step.late_writes)
            deltas_.at(change).write_late(seen.at(change.place), *after.at(change.place));
        for (const auto& [place, bytes] : after) {
            Delta(seen.at(place), *real.at(place)).redo(*bytes);
            contents_.upload(place, *bytes);
        }
    }

    void execute(const Step& step, bool measured) {
        for (const uint32_t index : step.events) {
            if (event(index).through_framebuffer() && event(index).origin != Origin::transition)
                start_copy(event(index));
        }
        if (const auto action = batch_.actions.find(step.position); action != batch_.actions.end())
            return execute_action(step, action->second, measured);
        const auto query = std::ranges::lower_bound(batch_.queries, step.position, {}, &PlacedQuery::position);
        if (query != batch_.queries.end() && query->position == step.position)
            return queries_.run(*query);
        if (step.events.empty())
            return;
        // The events of a load or store differ in their aspect and view. A resolve's target comes last.
        const Event& last = event(step.events.back());
        std::map<uint32_t, Event> aspects;
        for (const uint32_t index : step.events)
            aspects.emplace(event(index).resource, event(index)).first->second.layers |= event(index).layers;
        if (last.origin == Origin::load)
            std::ranges::for_each(std::views::values(aspects), [&](const Event& aspect) { clear_on_load(aspect); });
        if (last.origin == Origin::store)
            store(aspects, step.tile);
        if (last.origin == Origin::resolve)
            in_pass(step, last.pass, last.subpass, last.attachment_index, [](const Table&, VkCommandBuffer) {});
    }

    // Fills a pass's copy of an attachment from its memory, at the first step that needs it. That is its load, unless
    // the operation is NONE.
    void start_copy(const Event& use) {
        const BeginPass& begin = *batch_.passes[use.pass];
        for (uint32_t index = 0; index < begin.attachments.size(); ++index) {
            const spec::Binding& binding = begin.attachments[index].binding;
            if (binding.resource != use.resource && binding.stencil_resource != use.resource)
                continue;
            uint32_t& started = started_[{.resource = binding.resource, .pass = use.pass}];
            const uint32_t layers = use.layers & binding.layers & ~started;
            started |= layers;
            if (layers != 0)
                start_copy(use.pass, index, layers);
        }
    }

    void start_copy(uint32_t pass, uint32_t index, uint32_t layers) {
        const BeginPass& begin = *batch_.passes[pass];
        const spec::Attachment& attachment = begin.pass->info.attachments[index];
        const std::vector<AttachmentAspect> parts = aspects_of(begin, index);
        const auto is_overwritten = [&](const AttachmentAspect& part) {
            const VkAttachmentLoadOp operation = attachment.load_op_of(part.aspect);
            return operation == VK_ATTACHMENT_LOAD_OP_CLEAR || operation == VK_ATTACHMENT_LOAD_OP_DONT_CARE;
        };
        if (load_area(begin) || !std::ranges::all_of(parts, is_overwritten))
            contents_.copy({.resource = parts.front().resource}, {.resource = parts.front().resource, .pass = pass},
                           layers);
        for (const AttachmentAspect& part : parts) {
            // An aspect that the pass leaves alone is stored together with the other, and so has to stay as it is.
            const bool may_be_kept =
                parts.size() > 1 && attachment.store_op_of(part.aspect) == VK_ATTACHMENT_STORE_OP_NONE;
            if (attachment.load_op_of(part.aspect) == VK_ATTACHMENT_LOAD_OP_NONE && !may_be_kept)
                contents_.poison({.resource = part.resource, .pass = pass}, layers, load_area(begin));
        }
    }

    void clear_on_load(const Event& load) {
        const BeginPass& begin = *batch_.passes[load.pass];
        const Place copy = {.resource = load.resource, .pass = load.pass};
        if (load.discards) {
            contents_.poison(copy, load.layers, load_area(begin));
        } else if (load.writes) {
            contents_.clear(copy, load.layers, begin.clears.at(load.attachment_index),
                            begin.attachments[load.attachment_index].format, load_area(begin));
        }
    }

    void store(const std::map<uint32_t, Event>& aspects, uint32_t tile) {
        const Event& any = aspects.begin()->second;
        const VkRect2D area = clip(batch_.passes[any.pass]->area, centre(any.pass), tile);
        if (!std::ranges::all_of(std::views::values(aspects), &Event::discards))
            contents_.copy({.resource = any.resource, .pass = any.pass}, {.resource = any.resource}, any.layers, area);
        for (const auto& [resource, aspect] : aspects) {
            if (aspect.discards)
                contents_.poison({.resource = resource}, aspect.layers, area);
        }
    }

    // Tiles must be the same in every pass, so the first pass to ask decides.
    VkOffset2D centre(uint32_t pass) {
        const VkRect2D area = batch_.passes[pass]->area;
        if (!centre_) {
            centre_ = {.x = area.offset.x + static_cast<int32_t>(area.extent.width / 2),
                       .y = area.offset.y + static_cast<int32_t>(area.extent.height / 2)};
        }
        return *centre_;
    }

    void bind_for_draw(VkCommandBuffer commands, const Step& step, const PlacedAction& placed) {
        const Pipeline& pipeline = *placed.action->pipeline;
        vk_.vkCmdBindPipeline(commands, pipeline.bind_point, pipeline_for(device_, *pipeline.recipe, step.views));
        std::vector<VkRect2D> scissors = placed.action->draw.scissors;
        for (VkRect2D& scissor : scissors)
            scissor = clip(scissor, centre(placed.pass), step.tile);
        if (scissors.empty())
            scissors.emplace_back();
        if (pipeline.is_dynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT))
            vk_.vkCmdSetScissorWithCount(commands, count_of(scissors), scissors.data());
        else
            vk_.vkCmdSetScissor(commands, 0, count_of(scissors), scissors.data());
    }

    void execute_action(const Step& step, const PlacedAction& placed, bool measured) {
        const Action& action = *placed.action;
        Call calls = [&](const Table& vk, VkCommandBuffer commands) {
            // State goes first, so that the pipeline's static state has the last word.
            for (const auto& call : action.state)
                (*call)(vk, commands);
            if (action.is_draw())
                bind_for_draw(commands, step, placed);
            else if (action.pipeline)
                vk.vkCmdBindPipeline(commands, action.pipeline->bind_point, action.pipeline->handle);
            for (const Call& call : action.calls)
                call(vk, commands);
        };
        const bool inside = placed.pass != spec::nowhere;
        if (measured) {
            const uint32_t views =
                inside ? batch_.passes[placed.pass]->pass->info.subpasses[placed.subpass].view_mask : 0;
            calls = queries_.measured(placed.measurements, views & step.views, std::move(calls));
        }
        if (inside)
            return in_pass(step, placed.pass, placed.subpass, VK_ATTACHMENT_UNUSED, calls);
        swap_in(step);
        calls(vk_, stream_.next());
    }

    // A draw may use both an image's memory and the pass's copy of it, where the two are the same. It gets the copy.
    void swap_in(const Step& step) {
        std::map<Place, uint32_t> layers;
        for (const uint32_t index : step.events)
            layers[place_of(event(index))] |= event(index).layers;
        for (const auto& [place, needed] : std::views::reverse(layers))
            contents_.swap_in(place, needed);
    }

    void in_pass(const Step& step, uint32_t pass, uint32_t subpass, uint32_t resolved, const Call& calls) {
        const BeginPass& begin = *batch_.passes[pass];
        const IsolatedPass isolated = isolate(begin.pass->info, subpass, resolved);
        VkRenderPass handle = device_.pass_cache->get(isolated, step.views);
        std::vector<VkImageView> views;
        for (const uint32_t index : isolated.attachments) {
            const BeginPass::Attachment& attachment = begin.attachments[index];
            change_layout(device_, *device_.resources.at(attachment.binding.resource).image, general);
            views.push_back(attachment.view);
        }
        VkFramebuffer& framebuffer = framebuffers_[{pass, handle, views}];
        if (framebuffer == VK_NULL_HANDLE) {
            const VkFramebufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                  .renderPass = handle,
                                                  .attachmentCount = count_of(views),
                                                  .pAttachments = views.data(),
                                                  .width = begin.framebuffer.width,
                                                  .height = begin.framebuffer.height,
                                                  .layers = begin.framebuffer.layers};
            check(vk_.vkCreateFramebuffer(device_.handle, &info, nullptr, &framebuffer));
        }
        swap_in(step);
        const VkRenderPassBeginInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                            .renderPass = handle,
                                            .framebuffer = framebuffer,
                                            .renderArea = begin.area};
        VkCommandBuffer commands = stream_.next();
        vk_.vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
        calls(vk_, commands);
        vk_.vkCmdEndRenderPass(commands);
    }

    Adversary& device_;
    const Table& vk_;
    Stream& stream_;
    const Batch& batch_;
    Contents contents_;
    Queries queries_;
    std::map<Place, uint32_t> started_; // the layers of each copy that start_copy has filled
    std::map<Change, Delta> deltas_;
    std::map<Change, Delta> trial_deltas_;
    std::map<std::tuple<uint32_t, VkRenderPass, std::vector<VkImageView>>, VkFramebuffer> framebuffers_;
    std::optional<VkOffset2D> centre_;
};

void prepare(Adversary& device) {
    if (!device.stream) {
        device.stream = std::make_shared<Stream>(device, device.queue, device.queue_families.at(device.queue));
        device.spare_images = std::make_shared<SpareImages>(device);
        device.pass_cache = std::make_shared<PassCache>(device);
    }
}

} // namespace

void replay(Adversary& device, std::span<const Submission> submissions) {
    if (std::ranges::all_of(submissions, [](const Submission& it) { return it.entries.empty(); }))
        return;
    prepare(device);
    stop_withholding(device);
    const Batch batch = make_batch(device, submissions);
    const Plan plan = schedule(batch.timeline, batch.constraints);
    device.kept_in_order += plan.kept_in_order;
    Replay(device, batch).run(plan.steps);
}

void make_presentable(Adversary& device, Image& image) {
    prepare(device);
    change_layout(device, image, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    device.stream->finish();
}

} // namespace vksubpass::adversary
