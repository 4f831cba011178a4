// Barriers in a subpass, and the barriers, events and semaphores that link a pass to the work outside it.
#include "scenario/lowering.hpp"

namespace vksubpass {
namespace {

bool is_legacy(const Operation& operation) {
    return !operation.type->features.has(Feature::synchronization2);
}

spec::Masks masks_of(const Operation& link) {
    return is_legacy(link) ? spec::to_legacy(link.masks) : link.masks;
}

// The nth barrier of a subpass has the scopes and flags of its nth self-dependency.
void lower_subpass_barrier(Lowering& lowering, const Operation& operation) {
    const spec::Dependency& allowed = lowering.pass().next_self_dependency();
    PipelineBarrier barrier = {.legacy = is_legacy(operation), .masks = allowed.effective(), .flags = allowed.flags};
    if (operation.type->use == Use::image_barrier) {
        const VkImageLayout layout = lowering.layout_of(operation.resource);
        barrier.memory_barrier = false;
        barrier.image_barriers = {{.resource = operation.resource,
                                   .aspects = spec::aspects_of(lowering.frame.image_of(operation.resource).format),
                                   .old_layout = layout,
                                   .new_layout = layout}};
    }
    lowering.add(std::move(barrier));
}

void lower_pipeline_barrier(Lowering& lowering, const Operation& operation) {
    lowering.add(PipelineBarrier{.legacy = is_legacy(operation), .masks = masks_of(operation)});
}

void lower_event(Lowering& lowering, const Operation& operation) {
    lowering.add(SetEvent{.legacy = is_legacy(operation), .masks = masks_of(operation)});
    lowering.add(WaitEvent{});
}

void lower_semaphore(Lowering& lowering, const Operation& operation) {
    const spec::Masks masks = masks_of(operation);
    lowering.add(NextSubmission{.legacy = is_legacy(operation),
                                .signal_stages = is_legacy(operation) ? stage::all_commands : masks.src.stages,
                                .wait_stages = masks.dst.stages});
}

} // namespace

void add_synchronization_operations(OperationTable& table) {
    const auto add_both = [&](const std::string& name, Place place, Use use, auto lower) {
        table.push_back({.name = name, .use = use, .place = place, .lower = lower});
        table.push_back(
            {.name = name + "2", .use = use, .place = place, .features = {Feature::synchronization2}, .lower = lower});
    };
    add_both("barrier", Place::barrier, Use::none, lower_subpass_barrier);
    add_both("image_barrier", Place::barrier, Use::image_barrier, lower_subpass_barrier);
    add_both("pipeline_barrier", Place::link, Use::none, lower_pipeline_barrier);
    add_both("event", Place::link, Use::none, lower_event);
    add_both("semaphore", Place::link, Use::none, lower_semaphore);
}

} // namespace vksubpass
