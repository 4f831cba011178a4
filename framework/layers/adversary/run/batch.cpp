#include "layers/adversary/run/batch.hpp"

#include "layers/adversary/run/host.hpp"
#include "layers/adversary/run/subpass_uses.hpp"

namespace vksubpass::adversary {
namespace {

class Builder {
public:
    explicit Builder(const Adversary& device) : device_(device), timeline_(batch_.timeline) {}

    void add(const Submission& submission) {
        batch_.submissions[position_] = submission.number;
        for (const Submission::Semaphore& wait : submission.waits)
            add_wait(wait);
        for (const Submission::Entry& entry : submission.entries) {
            shader_uses_ = entry.shader_uses;
            std::visit(*this, *entry.command);
        }
        if (open_ != nullptr)
            throw std::out_of_range("a render pass does not end");
        const uint32_t last = position_;
        if (submission.is_acquire)
            batch_.acquires[last] = 0;
        for (const Submission::Semaphore& signal : submission.signals) {
            std::vector<Signal>& signals = signals_[signal.handle];
            if (signal.value == 0)
                signals.clear();
            position_ = timeline_.signal_semaphore(signal.stages);
            signals.push_back({.value = signal.value, .position = position_, .last_command = last});
        }
    }

    void operator()(const BeginPass& begin) {
        if (open_ != nullptr)
            throw std::out_of_range("a render pass begins inside another");
        std::vector<spec::Binding> bindings;
        for (uint32_t index = 0; index < begin.attachments.size(); ++index) {
            bindings.push_back(begin.attachments[index].binding);
            for (const AttachmentAspect& part : aspects_of(begin, index))
                note_resource(part.resource);
        }
        position_ = timeline_.begin_pass(begin.pass->info, std::move(bindings));
        batch_.passes.push_back(open_ = &begin);
        subpass_ = 0;
    }

    void operator()(const NextSubpass&) {
        ++subpass_;
        for (const spec::Reference& use : subpass().references()) {
            if (!is_lost(open_->pass->info, use.attachment, subpass_))
                continue;
            for (const AttachmentAspect& part : aspects_of(*open_, use.attachment)) {
                batch_.constraints.losses.push_back({.place = {.resource = part.resource, .pass = pass_number()},
                                                     .layers = part.layers,
                                                     .subpass = subpass_});
            }
        }
        position_ = timeline_.next_subpass();
    }

    void operator()(const EndPass&) {
        if (&subpass() != &open_->pass->info.subpasses.back())
            throw std::out_of_range("a render pass ends before its last subpass");
        position_ = timeline_.end_pass();
        open_ = nullptr;
    }

    void operator()(const PipelineBarrier& command) {
        note_resources(command.barriers);
        position_ = timeline_.barrier(command.barriers);
    }

    void operator()(const SetEvent& command) {
        position_ = timeline_.set_event(command.stages);
        set_events_.emplace(command.event, position_);
    }

    void operator()(const ResetEvent& command) { set_events_.erase(command.event); }

    void operator()(const WaitEvents& command) {
        std::vector<uint32_t> sets;
        for (VkEvent event : command.events) {
            if (const auto found = set_events_.find(event); found != set_events_.end())
                sets.push_back(found->second);
        }
        // An event that was set before these submissions orders nothing but the wait's own layout transitions.
        if (sets.empty())
            sets.push_back(timeline_.set_event(stage::none));
        note_resources(command.barriers);
        position_ = timeline_.wait_events(sets, command.barriers);
    }

    void operator()(const Action& action) {
        std::vector<Use> uses = action.uses;
        uses.insert(uses.end(), shader_uses_.begin(), shader_uses_.end());
        if (open_ == nullptr && (action.is_draw() || !action.cleared.empty()))
            throw std::out_of_range("a draw lies outside any render pass");
        if (open_ != nullptr)
            uses = uses_in_subpass(*open_, subpass_, action, uses);
        else
            refuse_if(std::ranges::any_of(uses, &Use::feedback_layout), Unmodelled::feedback_layout);
        add_command(uses);
        PlacedAction& placed = batch_.actions[position_];
        placed = {.action = &action, .pass = pass_number(), .subpass = subpass_};
        if (action.pipeline && !active_.empty()) {
            placed.measurements = active_;
            measured_.push_back(position_);
        }
        // A coarse fragment could straddle two tiles, and a query would count the vertices of each.
        if (action.once || open_ == nullptr || subpass().shading_rate.used() || open_->pass->info.density_map.used() ||
            !active_.empty())
            batch_.constraints.untileable.insert(position_);
        if (device_.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU && std::ranges::any_of(uses, can_hang))
            batch_.constraints.pinned.insert(position_);
    }

    void operator()(const QueryCommand& command) {
        using Kind = QueryCommand::Kind;
        add_command(command.uses);
        PlacedQuery placed = {.command = &command, .position = position_, .measurement = count_of(batch_.measurements)};
        placed.views = open_ != nullptr ? std::max(std::popcount(subpass().view_mask), 1) : 1;
        if (command.kind == Kind::begin || command.kind == Kind::timestamp)
            batch_.measurements.push_back(&command);
        if (command.kind == Kind::begin)
            active_.push_back(placed.measurement);
        if (command.kind == Kind::end) {
            const auto is_its_begin = [&](uint32_t index) { return batch_.measurements[index]->pool == command.pool; };
            placed.measurement = active_.at(std::ranges::find_if(active_, is_its_begin) - active_.begin());
            std::erase(active_, placed.measurement);
        }
        // Results are copied only once all before them are there.
        if (command.kind == Kind::copy) {
            for (const uint32_t earlier : std::exchange(measured_, {}))
                batch_.constraints.in_order.emplace_back(earlier, position_);
        }
        if (command.kind == Kind::copy || command.kind == Kind::timestamp)
            measured_.push_back(position_);
        batch_.queries.push_back(placed);
    }

    Batch finish() {
        std::set<uint32_t> mapped;
        for (const spec::Event& event : timeline_.events()) {
            if (event.writes && !mapped_bytes(device_, event.resource).empty())
                mapped.insert(event.resource);
        }
        std::vector<Use> reads;
        for (const uint32_t resource : mapped) {
            reads.push_back(buffer_use(device_, resource, 0, VK_WHOLE_SIZE,
                                       {.stages = stage::host, .accesses = memory::host_read}));
            reads.back().footprint.happens = false;
        }
        add_command(reads);
        batch_.host_position = position_;

        std::vector<Footprint>& footprints = batch_.constraints.footprints;
        for (size_t index = 0; index < footprints.size(); ++index) {
            const auto found = noted_.find(timeline_.events()[index].resource);
            if (found != noted_.end() && found->second != nullptr && found->second->image != nullptr &&
                !found->second->image->presentable)
                footprints[index].bytes = found->second->bound().bytes;
        }
        batch_.constraints.schedule = device_.schedule;
        return std::move(batch_);
    }

private:
    struct Signal {
        uint64_t value = 0;
        uint32_t position = 0;
        uint32_t last_command = 0;
    };

    // Building or traversing an acceleration structure from stale data can take a GPU down.
    static bool can_hang(const Use& use) {
        return (use.access.scope.accesses &
                (memory::acceleration_structure_read | memory::acceleration_structure_write)) != 0;
    }

    [[nodiscard]] const spec::Subpass& subpass() const {
        if (open_ == nullptr)
            throw std::out_of_range("a subpass lies outside any render pass");
        return open_->pass->info.subpasses.at(subpass_);
    }
    [[nodiscard]] uint32_t pass_number() const {
        return open_ != nullptr ? count_of(batch_.passes) - 1 : spec::nowhere;
    }

    // A semaphore that was signalled before these submissions has nothing left to order.
    void add_wait(const Submission::Semaphore& wait) {
        std::vector<Signal>& signals = signals_[wait.handle];
        const auto signal = std::ranges::find_if(signals, [&](const Signal& it) { return it.value >= wait.value; });
        if (signal == signals.end())
            return;
        position_ = timeline_.wait_semaphore(signal->position, wait.stages);
        if (const auto acquire = batch_.acquires.find(signal->last_command); acquire != batch_.acquires.end())
            acquire->second |= wait.stages;
        if (wait.value == 0)
            signals.clear();
    }

    void add_command(std::span<const Use> uses) {
        std::vector<Footprint>& footprints = batch_.constraints.footprints;
        footprints.resize(timeline_.events().size());
        std::vector<spec::Access> accesses;
        for (const Use& use : uses) {
            note_resource(use.access.resource);
            accesses.push_back(use.access);
            footprints.push_back(use.footprint);
        }
        // The stages executed matter only to the strict reading.
        position_ = timeline_.command(accesses, 0);
    }

    void note_resources(std::span<const spec::Barrier> barriers) {
        for (const spec::Barrier& barrier : barriers)
            note_resource(barrier.resource);
    }

    // Submissions that are kept for reports may name resources that are gone.
    void note_resource(uint32_t number) {
        const auto found = device_.resources.find(number);
        const Resource* resource = found != device_.resources.end() ? &found->second : nullptr;
        if (!noted_.emplace(number, resource).second || resource == nullptr)
            return;
        if (resource->image != nullptr && resource->image->info.samples != VK_SAMPLE_COUNT_1_BIT)
            batch_.constraints.multisampled.insert(number);
        if (resource->bound().memory == VK_NULL_HANDLE)
            return;
        std::vector<uint32_t>& neighbours = by_memory_[resource->bound().memory];
        for (const uint32_t neighbour : neighbours) {
            const Resource& other = *noted_.at(neighbour);
            if ((other.image == nullptr || other.image != resource->image) &&
                other.bound().bytes.overlaps(resource->bound().bytes))
                timeline_.alias(neighbour, number);
        }
        neighbours.push_back(number);
    }

    const Adversary& device_;
    Batch batch_;
    spec::Timeline& timeline_;
    uint32_t position_ = 0; // the latest
    const BeginPass* open_ = nullptr;
    uint32_t subpass_ = 0;
    std::span<const Use> shader_uses_;
    std::map<VkSemaphore, std::vector<Signal>> signals_;
    std::map<VkEvent, uint32_t> set_events_;
    std::map<uint32_t, const Resource*> noted_;
    std::map<VkDeviceMemory, std::vector<uint32_t>> by_memory_;
    std::vector<uint32_t> active_;   // measurements
    std::vector<uint32_t> measured_; // positions since the last copy of results, and that copy's
};

} // namespace

Batch make_batch(const Adversary& device, std::span<const Submission> submissions) {
    Builder builder(device);
    for (const Submission& submission : submissions)
        builder.add(submission);
    return builder.finish();
}

} // namespace vksubpass::adversary
