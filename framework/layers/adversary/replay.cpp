#include "layers/adversary/replay.hpp"

#include "layers/adversary/batch.hpp"
#include "layers/adversary/contents.hpp"
#include "layers/adversary/host.hpp"
#include "layers/adversary/plan/delta.hpp"
#include "layers/adversary/recipe.hpp"
#include "layers/adversary/record.hpp"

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

class Replay {
public:
    Replay(Adversary& device, const Batch& batch)
        : device_(device), vk_(device.next), stream_(*device.stream), batch_(batch), contents_(device) {}
    ~Replay() {
        stream_.abandon();
        for (const auto& [key, framebuffer] : framebuffers_)
            vk_.vkDestroyFramebuffer(device_.handle, framebuffer, nullptr);
    }
    Replay(const Replay&) = delete;
    Replay& operator=(const Replay&) = delete;

    void run(const std::vector<Step>& steps) {
        for (uint32_t index = 0; index + 1 < steps.size(); ++index) {
            for (const Change& change : steps[index].foreseen) {
                if (!rehearsed_.contains(change))
                    rehearse(steps[change.step], change.step);
            }
            run_watched(steps[index], index);
        }
        contents_.swap_back();
        stream_.finish();
        deceive_host(steps.back());
    }

private:
    [[nodiscard]] const Event& event(uint32_t index) const { return batch_.timeline.events()[index]; }

    // Runs a step to learn what it changes, and takes it back.
    void rehearse(const Step& step, uint32_t index) {
        Snapshots before;
        for (const uint32_t made : step.events) {
            if (const Place place = place_of(event(made)); event(made).writes && !before.contains(place))
                before[place] = contents_.download(place);
        }
        execute(step);
        note_changes(before, index, rehearsed_);
        stream_.finish();
        for (const auto& [place, bytes] : before)
            contents_.upload(place, *bytes);
    }

    void note_changes(const Snapshots& before, uint32_t index, std::map<Change, Delta>& deltas) {
        for (const auto& [place, old] : before) {
            stream_.when_done([&deltas, change = Change{place, index}, old, now = contents_.download(place)] {
                deltas[change] = Delta(*old, *now);
            });
        }
    }

    void run_watched(const Step& step, uint32_t index) {
        for (const Poison& poison : step.poison_before)
            contents_.poison(poison.place, poison.layers);
        Snapshots before;
        for (const Place place : step.watched)
            before[place] = contents_.download(place);
        run_deceived(step);
        note_changes(before, index, deltas_);
        for (const Poison& poison : step.poison_after)
            contents_.poison(poison.place, poison.layers);
    }

    // The present bytes of each place that the step is deceived about.
    Snapshots read_back(const Step& step) {
        Snapshots bytes;
        for (const std::set<Change>* changes : {&step.hidden, &step.foreseen, &step.landing}) {
            for (const Change& change : *changes) {
                if (!bytes.contains(change.place))
                    bytes[change.place] = contents_.download(change.place);
            }
        }
        if (!bytes.empty())
            stream_.finish();
        return bytes;
    }

    void run_deceived(const Step& step) {
        const auto real = read_back(step);
        std::map<Place, Bytes> seen;
        for (const auto& [place, bytes] : real)
            seen[place] = *bytes;
        for (const Change& change : std::views::reverse(step.hidden))
            deltas_.at(change).undo(seen.at(change.place));
        for (const Change& change : step.foreseen)
            rehearsed_.at(change).redo(seen.at(change.place));
        for (const auto& [place, bytes] : seen)
            contents_.upload(place, bytes);

        execute(step);

        const auto after = read_back(step);
        for (const Change& change : step.landing)
            deltas_.at(change).land(seen.at(change.place), *after.at(change.place));
        for (const auto& [place, bytes] : after) {
            Delta(seen.at(place), *real.at(place)).redo(*bytes);
            contents_.upload(place, *bytes);
        }
    }

    // The old bytes could be what the host writes next, and then the real ones would wrongly be put back over them.
    void deceive_host(const Step& step) {
        for (const Change& change : std::views::reverse(step.hidden)) {
            Resource& resource = device_.resources.at(change.place.resource);
            const std::span<uint8_t> mapped = mapped_bytes(device_, resource);
            if (resource.real.empty())
                resource.shown = resource.real = {mapped.begin(), mapped.end()};
            deltas_.at(change).garble(resource.real, resource.shown);
            std::ranges::copy(resource.shown, mapped.begin());
        }
    }

    void execute(const Step& step) {
        if (const auto action = batch_.actions.find(step.position); action != batch_.actions.end())
            return execute_action(step, action->second);
        if (step.events.empty() || event(step.events.front()).origin == Origin::transition)
            return;
        // The events of a load, store or resolve differ in their view; a resolve's reads come before its writes.
        Event operation = event(step.events.back());
        for (const uint32_t index : step.events)
            operation.layers |= event(index).layers;
        if (operation.origin == Origin::load)
            load(operation);
        else if (operation.origin == Origin::store)
            store(operation, step.tile);
        else
            in_pass(step, operation.pass, operation.subpass, operation.attachment_index, [](VkCommandBuffer) {});
    }

    void load(const Event& operation) {
        const BeginPass& begin = *batch_.passes[operation.pass];
        const Place copy = {operation.resource, operation.pass};
        if (operation.discards)
            contents_.poison(copy, operation.layers);
        else if (operation.writes)
            contents_.clear(copy, operation.layers, begin.clears[operation.attachment_index]);
        else
            contents_.copy({operation.resource}, copy, operation.layers);
    }

    void store(const Event& operation, uint32_t tile) {
        if (!operation.writes)
            return;
        // A place of no pass, since a clear cannot keep to the render area.
        const Place source = {operation.resource, operation.discards ? count_of(batch_.passes) : operation.pass};
        if (operation.discards)
            contents_.poison(source, operation.layers);
        contents_.copy(source, {operation.resource}, operation.layers,
                       clip(batch_.passes[operation.pass]->area, centre(operation.pass), tile));
    }

    // Tiles must be the same in every pass, so the first pass to ask decides.
    VkOffset2D centre(uint32_t pass) {
        const VkRect2D area = batch_.passes[pass]->area;
        if (!centre_) {
            centre_ = {area.offset.x + static_cast<int32_t>(area.extent.width / 2),
                       area.offset.y + static_cast<int32_t>(area.extent.height / 2)};
        }
        return *centre_;
    }

    void execute_action(const Step& step, const PlacedAction& placed) {
        const Action& action = *placed.action;
        const auto calls = [&](VkCommandBuffer commands) {
            // State goes first: setting what the bound pipeline has as static state would be invalid.
            for (const auto& call : action.state)
                (*call)(vk_, commands);
            if (const Pipeline* pipeline = action.pipeline.get()) {
                vk_.vkCmdBindPipeline(commands, pipeline->bind_point,
                                      pipeline->recipe ? pipeline_for(device_, *pipeline->recipe, step.views)
                                                       : pipeline->handle);
                if (pipeline->recipe) {
                    const VkRect2D scissor = clip(action.scissor, centre(placed.pass), step.tile);
                    vk_.vkCmdSetScissor(commands, 0, 1, &scissor);
                }
            }
            for (const Call& call : action.calls)
                call(vk_, commands);
        };
        if (placed.pass != spec::nowhere)
            return in_pass(step, placed.pass, placed.subpass, VK_ATTACHMENT_UNUSED, calls);
        swap_in(step);
        calls(stream_.next());
    }

    void swap_in(const Step& step) {
        for (const uint32_t index : step.events)
            contents_.swap_in(place_of(event(index)));
    }

    void in_pass(const Step& step, uint32_t pass, uint32_t subpass, uint32_t resolved,
                 const std::function<void(VkCommandBuffer)>& calls) {
        const BeginPass& begin = *batch_.passes[pass];
        const IsolatedPass isolated = isolate(*begin.pass, subpass, resolved);
        VkRenderPass handle = device_.pass_cache->get(isolated, step.views);
        std::vector<VkImageView> views;
        for (const uint32_t attachment : isolated.attachments) {
            contents_.lay_out(begin.resources[attachment]);
            views.push_back(begin.framebuffer.views[attachment]);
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
            check(vk_.vkCreateFramebuffer(device_.handle, &info, nullptr, &framebuffer), "vkCreateFramebuffer");
        }
        swap_in(step);
        const VkRenderPassBeginInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, handle, framebuffer,
                                            begin.area};
        VkCommandBuffer commands = stream_.next();
        vk_.vkCmdBeginRenderPass(commands, &info, VK_SUBPASS_CONTENTS_INLINE);
        calls(commands);
        vk_.vkCmdEndRenderPass(commands);
    }

    Adversary& device_;
    const VolkDeviceTable& vk_;
    Stream& stream_;
    const Batch& batch_;
    Contents contents_;
    std::map<Change, Delta> deltas_;
    std::map<Change, Delta> rehearsed_;
    std::map<std::tuple<uint32_t, VkRenderPass, std::vector<VkImageView>>, VkFramebuffer> framebuffers_;
    std::optional<VkOffset2D> centre_;
};

} // namespace

void run_held_commands(Adversary& device) {
    const auto commands = std::exchange(device.held, {});
    if (commands.empty())
        return;
    if (!device.stream) {
        device.stream = std::make_shared<Stream>(device, device.queue, device.queue_family);
        device.pass_cache = std::make_shared<PassCache>(device);
    }
    for (auto& [number, resource] : device.resources)
        end_host_deception(device, resource);
    const Batch batch = make_batch(device, commands);
    const Plan plan = schedule(batch.timeline, batch.constraints);
    device.kept_in_order += plan.kept_in_order;
    Replay(device, batch).run(plan.steps);
}

} // namespace vksubpass::adversary
