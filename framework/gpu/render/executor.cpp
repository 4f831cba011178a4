#include "gpu/render/executor.hpp"

#include "frame/describe.hpp"
#include "frame/validity.hpp"
#include "gpu/render/commands.hpp"
#include "gpu/render/support.hpp"
#include "gpu/wait.hpp"

#include <utility>

namespace vksubpass::gpu {
namespace {

struct Submission {
    std::vector<VkCommandBuffer> buffers;
    // The steps that begin and end it, where they have a semaphore.
    const NextSubmission* waits = nullptr;
    VkSemaphore waited = VK_NULL_HANDLE;
    const NextSubmission* signals = nullptr;
    VkSemaphore signaled = VK_NULL_HANDLE;
};

void submit(const Device& device, const Submission& batch, VkFence fence) {
    const uint32_t waits = batch.waited != VK_NULL_HANDLE ? 1 : 0, signals = batch.signaled != VK_NULL_HANDLE ? 1 : 0;
    const spec::Stages wait_stages = waits != 0 ? batch.waits->wait_stages : 0;
    const auto count = static_cast<uint32_t>(batch.buffers.size());
    if ((batch.waits == nullptr || batch.waits->legacy) && (batch.signals == nullptr || batch.signals->legacy)) {
        const auto stages = static_cast<VkPipelineStageFlags>(wait_stages);
        const VkSubmitInfo info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                   .waitSemaphoreCount = waits,
                                   .pWaitSemaphores = &batch.waited,
                                   .pWaitDstStageMask = &stages,
                                   .commandBufferCount = count,
                                   .pCommandBuffers = batch.buffers.data(),
                                   .signalSemaphoreCount = signals,
                                   .pSignalSemaphores = &batch.signaled};
        CHECK(device, vkQueueSubmit, device.queue, 1, &info, fence);
        return;
    }
    const VkSemaphoreSubmitInfo wait = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, .semaphore = batch.waited, .stageMask = wait_stages};
    const VkSemaphoreSubmitInfo signal = {
        .sType = VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO,
        .semaphore = batch.signaled,
        .stageMask = signals != 0 && !batch.signals->legacy ? batch.signals->signal_stages : stage::all_commands};
    std::vector<VkCommandBufferSubmitInfo> buffers;
    buffers.reserve(count);
    for (VkCommandBuffer buffer : batch.buffers)
        buffers.push_back({.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, .commandBuffer = buffer});
    const VkSubmitInfo2 info = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                .waitSemaphoreInfoCount = waits,
                                .pWaitSemaphoreInfos = &wait,
                                .commandBufferInfoCount = count,
                                .pCommandBufferInfos = buffers.data(),
                                .signalSemaphoreInfoCount = signals,
                                .pSignalSemaphoreInfos = &signal};
    CHECK(device, vkQueueSubmit2, device.queue, 1, &info, fence);
}

// One run: takes the steps through their command buffers, subpasses and submissions.
class Run {
public:
    Run(const RunContext& context, DeviceCache& cache, const RunOptions& options)
        : context_(context), device_(context.device), program_(context.program), cache_(cache), options_(options) {}

    void record_and_submit() {
        CHECK(device_, vkResetCommandPool, device_.handle, cache_.command_pool, 0);
        begin_primary(context_.objects.first_command_buffer);
        for (index_ = 0; index_ < program_.steps().size(); ++index_)
            std::visit(*this, step().command.action);
        show_readback_to_host();
        end(primary_);
        submit_and_wait();
        for (const StepObjects& objects : context_.objects.steps) {
            if (objects.event != VK_NULL_HANDLE)
                CHECK(device_, vkResetEvent, device_.handle, objects.event);
        }
    }

    // Each pass is begun, advanced and ended with the commands of its own generation.
    void operator()(const BeginRenderPass& begin) {
        const std::vector<VkClearValue> clears = clear_values();
        const VkRenderPassAttachmentBeginInfo views = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_ATTACHMENT_BEGIN_INFO,
                                                       .attachmentCount =
                                                           static_cast<uint32_t>(own().attachments.size()),
                                                       .pAttachments = own().attachments.data()};
        const VkRenderPassBeginInfo info = {.sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                            .pNext = begin.imageless ? &views : nullptr,
                                            .renderPass = own().render_pass,
                                            .framebuffer = own().framebuffer,
                                            .renderArea = program_.frame().render_area(),
                                            .clearValueCount = static_cast<uint32_t>(clears.size()),
                                            .pClearValues = clears.data()};
        const VkSubpassBeginInfo entering = subpass_begin();
        if (step().pass->legacy)
            CALL(device_, vkCmdBeginRenderPass, primary_, &info, entering.contents);
        else
            CALL(device_, vkCmdBeginRenderPass2, primary_, &info, &entering);
        begin_secondary();
    }

    void operator()(const NextSubpass& /*next*/) {
        execute_secondary();
        const VkSubpassBeginInfo entering = subpass_begin();
        if (step().pass->legacy)
            CALL(device_, vkCmdNextSubpass, primary_, entering.contents);
        else
            CALL(device_, vkCmdNextSubpass2, primary_, &entering, &subpass_end);
        begin_secondary();
    }

    void operator()(const EndRenderPass& /*end*/) {
        execute_secondary();
        if (step().pass->legacy)
            CALL(device_, vkCmdEndRenderPass, primary_);
        else
            CALL(device_, vkCmdEndRenderPass2, primary_, &subpass_end);
    }

    void operator()(const NextCommandBuffer& /*next*/) {
        end(primary_);
        begin_primary(own().command_buffer);
    }

    // Nothing is submitted until all is recorded, so that the device gets the submissions close together.
    void operator()(const NextSubmission& next) {
        end(primary_);
        pending_.back().signals = &next;
        pending_.back().signaled = own().semaphore;
        pending_.push_back({.waits = &next, .waited = own().semaphore});
        begin_primary(own().command_buffer);
    }

    void operator()(const WaitOnHost& /*wait*/) {
        end(primary_);
        submit_and_wait();
        begin_primary(own().command_buffer);
    }

    void operator()(const ClearOnLoad& /*by_the_pass*/) const {}
    void operator()(const Resolve& /*by_the_pass*/) const {}

    template <class Other>
    void operator()(const Other& /*command*/) const {
        VkCommandBuffer commands = secondary_ != VK_NULL_HANDLE ? secondary_ : primary_;
        const std::string& label = step().command.label;
        if (device_.transcript != nullptr && !label.empty())
            device_.transcript->comment(describe(program_, step()));
        const bool labelled = device_.begin_label != nullptr && step().index != nowhere && !label.empty();
        const VkDebugUtilsLabelEXT info = {.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT,
                                           .pLabelName = label.c_str()};
        if (labelled)
            device_.begin_label(commands, &info);
        record_step(context_, commands, index_);
        if (labelled)
            device_.end_label(commands);
    }

private:
    static constexpr VkSubpassEndInfo subpass_end = {.sType = VK_STRUCTURE_TYPE_SUBPASS_END_INFO};

    [[nodiscard]] const Step& step() const { return program_.steps()[index_]; }
    [[nodiscard]] const StepObjects& own() const { return context_.objects.steps[index_]; }

    [[nodiscard]] VkSubpassBeginInfo subpass_begin() const {
        return {.sType = VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO,
                .contents = step().begun->secondary ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                                    : VK_SUBPASS_CONTENTS_INLINE};
    }

    [[nodiscard]] std::vector<VkClearValue> clear_values() const {
        std::vector<VkClearValue> clears(step().pass->attachments.size());
        for (const Step& one : program_.steps_of_pass(step())) {
            const auto* clear = one.as<ClearOnLoad>();
            if (clear == nullptr)
                continue;
            const auto index = static_cast<uint32_t>(&one - program_.steps().data());
            const VkClearValue value = format_of(program_.frame(), one.accesses[0].plane)
                                           .clear_value(uniform_cell(program_, index, context_.round));
            if (clear->aspect == VK_IMAGE_ASPECT_STENCIL_BIT)
                clears[clear->attachment].depthStencil.stencil = value.depthStencil.stencil;
            else
                clears[clear->attachment] = value;
        }
        return clears;
    }

    void begin(VkCommandBuffer commands, const VkCommandBufferInheritanceInfo* inherited) const {
        const VkCommandBufferBeginInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT |
                     (inherited != nullptr ? VkFlags{VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT} : 0),
            .pInheritanceInfo = inherited};
        CHECK(device_, vkBeginCommandBuffer, commands, &info);
    }

    void end(VkCommandBuffer commands) const { CHECK(device_, vkEndCommandBuffer, commands); }

    void begin_primary(VkCommandBuffer commands) {
        pending_.back().buffers.push_back(primary_ = commands);
        begin(commands, nullptr);
    }

    void begin_secondary() {
        secondary_ = own().command_buffer;
        const VkCommandBufferInheritanceInfo inherited = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                          .renderPass = own().render_pass,
                                                          .subpass = step().subpass,
                                                          .framebuffer = own().framebuffer};
        if (secondary_ != VK_NULL_HANDLE)
            begin(secondary_, &inherited);
    }

    void execute_secondary() {
        if (secondary_ == VK_NULL_HANDLE)
            return;
        end(secondary_);
        CALL(device_, vkCmdExecuteCommands, primary_, 1, &secondary_);
        secondary_ = VK_NULL_HANDLE;
    }

    // For this buffer alone, so that a frame's own host read rests on its dependency.
    void show_readback_to_host() const {
        const VkBufferMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                               .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT,
                                               .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                               .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
                                               .buffer = context_.objects.resources.readback(),
                                               .size = VK_WHOLE_SIZE};
        CALL(device_, vkCmdPipelineBarrier, primary_, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 0,
             nullptr, 1, &barrier, 0, nullptr);
    }

    void submit_and_wait() {
        const std::vector<Submission> batches = std::exchange(pending_, std::vector<Submission>(1));
        if (!options_.submits)
            return;
        for (const Submission& batch : batches)
            submit(device_, batch, &batch == &batches.back() ? cache_.fence : VK_NULL_HANDLE);
        wait_for_fence(device_, cache_.fence, options_.timeout);
        CHECK(device_, vkResetFences, device_.handle, 1, &cache_.fence);
    }

    const RunContext& context_;
    const Device& device_;
    const Program& program_;
    DeviceCache& cache_;
    const RunOptions& options_;
    uint32_t index_ = 0;
    VkCommandBuffer primary_ = VK_NULL_HANDLE, secondary_ = VK_NULL_HANDLE;
    std::vector<Submission> pending_ = std::vector<Submission>(1);
};

} // namespace

struct Executor::State {
    State(Instance& instance, const Program& given, const RunOptions& run_options)
        : options(run_options), device(instance.device(features_of(given))),
          fitted(fit_to_device(given, instance.adapter(), device)), program(fitted ? *fitted : given),
          cache(DeviceCache::of(device)), owner(device) {
        owner.defer([this] { cache.end_case(options.kept_pipelines); });
        objects.emplace(cache, owner, program, options.spin != 0);
    }

    RunOptions options;
    Device& device;
    std::optional<Program> fitted;
    const Program& program;
    DeviceCache& cache;
    Owner owner;
    std::optional<Objects> objects;
};

Executor::Executor(Instance& instance, const Program& program, const RunOptions& options)
    : state_(std::make_unique<State>(instance, program, options)) {}

Executor::~Executor() = default;

VkDevice Executor::device() const {
    return state_->device.handle;
}

Contents Executor::run(Round round) {
    State& state = *state_;
    const bool with_data = state.options.with_data && state.options.submits;
    if (with_data)
        state.objects->resources.prepare(round);
    const RunContext context = {.device = state.device,
                                .program = state.program,
                                .objects = *state.objects,
                                .round = round,
                                .spin = state.options.spin};
    try {
        Run(context, state.cache, state.options).record_and_submit();
    } catch (const VulkanError&) {
        state.owner.abandon();
        state.cache.owner.abandon();
        throw;
    }
    return with_data ? state.objects->resources.read() : Contents();
}

} // namespace vksubpass::gpu
