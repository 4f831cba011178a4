// Holds submissions back until the host could tell, so that the work of several can be reordered as one.
// The driver never waits for the application's semaphores and events: what they order is in the timeline.
#include "layers/adversary/report.hpp"
#include "layers/adversary/run/replay.hpp"

#include <thread>

namespace vksubpass::adversary {
namespace {

using Semaphore = Submission::Semaphore;

void get_queue(Adversary& device, VkDevice handle, uint32_t family, uint32_t index, VkQueue* queue) {
    device.next.vkGetDeviceQueue(handle, family, index, queue);
    device.queue_families[*queue] = family;
}

void get_queue2(Adversary& device, VkDevice handle, const VkDeviceQueueInfo2* info, VkQueue* queue) {
    device.next.vkGetDeviceQueue2(handle, info, queue);
    device.queue_families[*queue] = info->queueFamilyIndex;
}

void add_commands(const Adversary& device, VkCommandBuffer buffer, Submission& submission) {
    for (const auto& command : device.recordings.at(buffer).commands) {
        const auto* action = std::get_if<Action>(command.get());
        submission.entries.push_back(
            {.command = command, .shader_uses = action != nullptr ? shader_uses(device, *action) : std::vector<Use>()});
    }
}

Semaphore semaphore_of(const Adversary& device, VkSemaphore handle, uint64_t value, spec::Stages stages) {
    return {.handle = handle, .value = device.timeline_values.contains(handle) ? value : 0, .stages = stages};
}

bool host_can_wait_for(const Submission& submission) {
    return submission.fence != VK_NULL_HANDLE || std::ranges::any_of(submission.signals, &Semaphore::value);
}

VkResult hold(Adversary& device, VkQueue queue, std::vector<Submission> submissions, VkFence fence) {
    refuse_if(device.queue != VK_NULL_HANDLE && queue != device.queue, Unmodelled::second_queue);
    device.queue = queue;
    if (submissions.empty())
        submissions.emplace_back();
    submissions.back().fence = fence;
    const bool awaited = std::ranges::any_of(submissions, host_can_wait_for);
    for (Submission& submission : submissions) {
        submission.number = ++device.submissions;
        for (const Semaphore& signal : submission.signals)
            device.signallers[signal.handle] = submission.number;
        device.held.push_back(std::move(submission));
    }
    // A program that never waits must not fill the memory.
    constexpr size_t most_held = 64;
    if (awaited || device.held.size() > most_held)
        run_held(device);
    return VK_SUCCESS;
}

VkResult submit(Adversary& device, VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
    constexpr auto values_type = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO;
    std::vector<Submission> submissions;
    for (const VkSubmitInfo& info : std::span(infos, count)) {
        layer::allow_only(info.pNext, {values_type, VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT});
        const auto* given = layer::find_in_chain<VkTimelineSemaphoreSubmitInfo>(info.pNext, values_type);
        const VkTimelineSemaphoreSubmitInfo values = given != nullptr ? *given : VkTimelineSemaphoreSubmitInfo{};
        std::vector waited = copy_of(values.pWaitSemaphoreValues, values.waitSemaphoreValueCount);
        std::vector signalled = copy_of(values.pSignalSemaphoreValues, values.signalSemaphoreValueCount);
        waited.resize(info.waitSemaphoreCount);
        signalled.resize(info.signalSemaphoreCount);
        Submission& submission = submissions.emplace_back();
        for (uint32_t index = 0; index < info.waitSemaphoreCount; ++index) {
            submission.waits.push_back(
                semaphore_of(device, info.pWaitSemaphores[index], waited[index], info.pWaitDstStageMask[index]));
        }
        for (VkCommandBuffer buffer : std::span(info.pCommandBuffers, info.commandBufferCount))
            add_commands(device, buffer, submission);
        for (uint32_t index = 0; index < info.signalSemaphoreCount; ++index) {
            submission.signals.push_back(
                semaphore_of(device, info.pSignalSemaphores[index], signalled[index], stage::all_commands));
        }
    }
    return hold(device, queue, std::move(submissions), fence);
}

VkResult submit2(Adversary& device, VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence) {
    std::vector<Submission> submissions;
    for (const VkSubmitInfo2& info : std::span(infos, count)) {
        layer::allow_only(info.pNext, {VK_STRUCTURE_TYPE_FRAME_BOUNDARY_EXT});
        Submission& submission = submissions.emplace_back();
        for (const auto& in : std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount))
            submission.waits.push_back(semaphore_of(device, in.semaphore, in.value, in.stageMask));
        for (const auto& in : std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
            add_commands(device, in.commandBuffer, submission);
        for (const auto& in : std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
            submission.signals.push_back(semaphore_of(device, in.semaphore, in.value, in.stageMask));
    }
    return hold(device, queue, std::move(submissions), fence);
}

// Another thread may have to submit or signal before a wait can end.
template <typename Wait>
VkResult without_lock(Adversary& device, Wait wait) {
    device.mutex.unlock();
    const VkResult result = wait();
    device.mutex.lock();
    return result;
}

// Each submission that has run is complete, since the layer waits for its own work.
template <typename Handle>
VkResult wait_idle(Adversary& device, Handle) {
    run_held(device);
    while (!device.held.empty() && device.queue != VK_NULL_HANDLE) {
        without_lock(device, [] {
            std::this_thread::sleep_for(std::chrono::milliseconds(1));
            return VK_SUCCESS;
        });
        run_held(device);
    }
    note_complete(device, device.submissions);
    return device.next.vkDeviceWaitIdle(device.handle);
}

void note_signalled(Adversary& device, VkFence fence) {
    // An acquire says nothing about the work before it.
    const auto is_its_acquire = [&](const Submission& it) { return it.is_acquire && it.fence == fence; };
    std::erase_if(device.held, is_its_acquire);
    std::erase_if(device.in_flight, is_its_acquire);
    uint64_t last = 0;
    for (const Submission& submission : device.in_flight)
        last = submission.fence == fence ? submission.number : last;
    note_complete(device, last);
}

VkResult get_fence_status(Adversary& device, VkDevice handle, VkFence fence) {
    check(device.next.vkGetFenceStatus(handle, fence));
    note_signalled(device, fence);
    return VK_SUCCESS;
}

VkResult wait_for_fences(Adversary& device, VkDevice handle, uint32_t count, const VkFence* fences, VkBool32 all,
                         uint64_t timeout) {
    check(without_lock(device, [&] { return device.next.vkWaitForFences(handle, count, fences, all, timeout); }));
    for (VkFence fence : std::span(fences, count))
        note_signalled(device, fence);
    return VK_SUCCESS;
}

VkResult create_semaphore(Adversary& device, VkDevice handle, const VkSemaphoreCreateInfo* info, Allocator allocator,
                          VkSemaphore* semaphore) {
    constexpr auto type_type = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO;
    layer::allow_only(info->pNext, {type_type});
    check(device.next.vkCreateSemaphore(handle, info, allocator, semaphore));
    const auto* type = layer::find_in_chain<VkSemaphoreTypeCreateInfo>(info->pNext, type_type);
    if (type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE)
        device.timeline_values[*semaphore] = type->initialValue;
    return VK_SUCCESS;
}

void destroy_semaphore(Adversary& device, VkDevice handle, VkSemaphore semaphore, Allocator allocator) {
    device.signallers.erase(semaphore);
    device.timeline_values.erase(semaphore);
    device.next.vkDestroySemaphore(handle, semaphore, allocator);
}

void note_reached(Adversary& device, VkSemaphore semaphore, uint64_t value) {
    uint64_t last = 0;
    for (const Submission& submission : device.in_flight) {
        for (const Semaphore& signal : submission.signals) {
            if (signal.handle == semaphore && signal.value >= value)
                return note_complete(device, submission.number);
            last = signal.handle == semaphore ? submission.number : last;
        }
    }
    note_complete(device, last);
}

VkResult signal_semaphore(Adversary& device, VkDevice handle, const VkSemaphoreSignalInfo* info) {
    check(device.next.vkSignalSemaphore(handle, info));
    device.timeline_values.at(info->semaphore) = info->value;
    run_held(device);
    return VK_SUCCESS;
}

VkResult get_semaphore_value(Adversary& device, VkDevice handle, VkSemaphore semaphore, uint64_t* value) {
    check(device.next.vkGetSemaphoreCounterValue(handle, semaphore, value));
    note_reached(device, semaphore, *value);
    return VK_SUCCESS;
}

VkResult wait_for_semaphores(Adversary& device, VkDevice handle, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
    check(without_lock(device, [&] { return device.next.vkWaitSemaphores(handle, info, timeout); }));
    for (uint32_t index = 0; index < info->semaphoreCount; ++index)
        note_reached(device, info->pSemaphores[index], info->pValues[index]);
    return VK_SUCCESS;
}

VkResult set_event(Adversary& device, VkDevice, VkEvent event) {
    run_held(device);
    device.set_events.emplace(event, 0);
    return VK_SUCCESS;
}

VkResult reset_event(Adversary& device, VkDevice, VkEvent event) {
    run_held(device);
    device.set_events.erase(event);
    return VK_SUCCESS;
}

VkResult get_event_status(Adversary& device, VkDevice, VkEvent event) {
    run_held(device);
    const auto found = device.set_events.find(event);
    if (found == device.set_events.end())
        return VK_EVENT_RESET;
    note_complete(device, found->second);
    return VK_EVENT_SET;
}

// Takes the held submissions up to the first that waits for a value that the host has yet to signal.
std::vector<Submission> take_ready(Adversary& device) {
    const auto is_blocked = [&](const Semaphore& wait) {
        return wait.value != 0 && device.timeline_values.at(wait.handle) < wait.value;
    };
    auto end = device.held.begin();
    for (; end != device.held.end() && std::ranges::none_of(end->waits, is_blocked); ++end) {
        for (const Semaphore& signal : end->signals) {
            if (signal.value != 0)
                device.timeline_values.at(signal.handle) = signal.value;
        }
    }
    std::vector<Submission> ready(std::move_iterator(device.held.begin()), std::move_iterator(end));
    device.held.erase(device.held.begin(), end);
    return ready;
}

// Shows the host that a submission is complete.
void complete(Adversary& device, const Submission& submission) {
    for (const Submission::Entry& entry : submission.entries) {
        if (const auto* set = std::get_if<SetEvent>(entry.command.get()))
            device.set_events.emplace(set->event, submission.number);
        if (const auto* reset = std::get_if<ResetEvent>(entry.command.get()))
            device.set_events.erase(reset->event);
    }
    for (const Semaphore& signal : submission.signals) {
        const VkSemaphoreSignalInfo info = {
            .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, .semaphore = signal.handle, .value = signal.value};
        if (signal.value != 0)
            check(device.next.vkSignalSemaphore(device.handle, &info));
    }
    if (submission.fence != VK_NULL_HANDLE && !submission.is_acquire)
        check(device.next.vkQueueSubmit(device.queue, 0, nullptr, submission.fence));
}

} // namespace

void run_held(Adversary& device) {
    if (device.queue == VK_NULL_HANDLE)
        return;
    const std::vector<Submission> ready = take_ready(device);
    if (ready.empty())
        return;
    if (is_reporting()) {
        // Races with older work go unreported, which bounds the time for a program that never waits.
        constexpr ptrdiff_t most_in_flight = 16;
        const ptrdiff_t excess = std::max<ptrdiff_t>(std::ssize(device.in_flight) - most_in_flight, 0);
        if (excess != 0)
            note_complete(device, device.in_flight[excess - 1].number);
        device.in_flight.insert(device.in_flight.end(), ready.begin(), ready.end());
        report_races(device, device.in_flight);
    }
    replay(device, ready);
    for (const Submission& submission : ready)
        complete(device, submission);
}

void note_complete(Adversary& device, uint64_t submission) {
    device.known_complete = std::max(device.known_complete, submission);
    std::erase_if(device.in_flight, [&](const Submission& it) { return it.number <= submission; });
}

Hooks queue_hooks() {
    return {GUARDED_HOOK(vkGetDeviceQueue, get_queue),
            GUARDED_HOOK(vkGetDeviceQueue2, get_queue2),
            GUARDED_HOOK(vkQueueSubmit, submit),
            GUARDED_HOOK(vkQueueSubmit2, submit2),
            GUARDED_HOOK(vkQueueWaitIdle, wait_idle<VkQueue>),
            GUARDED_HOOK(vkDeviceWaitIdle, wait_idle<VkDevice>),
            GUARDED_HOOK(vkGetFenceStatus, get_fence_status),
            GUARDED_HOOK(vkWaitForFences, wait_for_fences),
            GUARDED_HOOK(vkCreateSemaphore, create_semaphore),
            GUARDED_HOOK(vkDestroySemaphore, destroy_semaphore),
            GUARDED_HOOK(vkSignalSemaphore, signal_semaphore),
            GUARDED_HOOK(vkGetSemaphoreCounterValue, get_semaphore_value),
            GUARDED_HOOK(vkWaitSemaphores, wait_for_semaphores),
            GUARDED_HOOK(vkSetEvent, set_event),
            GUARDED_HOOK(vkResetEvent, reset_event),
            GUARDED_HOOK(vkGetEventStatus, get_event_status),
            DESTROY_HOOK(Event, set_events)};
}

} // namespace vksubpass::adversary
