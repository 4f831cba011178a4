#include "gpu/render/renderer.hpp"

#include "gpu/render/steps.hpp"
#include "gpu/render/support.hpp"

namespace vksubpass::gpu {

class Renderer::Objects {
public:
    Objects(Instance& instance, const Plan& plan, const RenderOptions& options)
        : device_(instance.device(features_of(plan))), vk_(device_.vk), bench_(workbench_of(device_)),
          plan_(fit_to_device(plan, instance.adapter(), device_)), timeout_(options.timeout), owner_(device_),
          stores_(device_, owner_, plan_), passes_(make_passes()),
          steps_(bench_, owner_, plan_, stores_, passes_, options) {
        const Recording recording = plan_.scenario.recording;
        primaries_ = allocate(VK_COMMAND_BUFFER_LEVEL_PRIMARY, recording >= Recording::split_buffers ? 3 : 1);
        if (recording == Recording::secondary)
            secondaries_ = allocate(VK_COMMAND_BUFFER_LEVEL_SECONDARY, plan_.scenario.subpasses.size());
    }

    [[nodiscard]] VkDevice device() const { return device_.handle; }

    Contents run(Round round, const Contents& initial) {
        require_success(vk_.vkResetCommandPool(device_.handle, bench_.commands, 0), "vkResetCommandPool");
        record(round, initial);
        try {
            bench_.submit_and_wait(
                primaries_, plan_.scenario.recording == Recording::split_submissions ? 1 : primaries_.size(), timeout_);
        } catch (const VulkanError&) {
            owner_.abandon();
            bench_.owner.abandon();
            throw;
        }
        return stores_.read();
    }

private:
    std::vector<VkRenderPass> make_passes() {
        std::vector<VkRenderPass> passes;
        for (const Pass& pass : plan_.passes) {
            VkRenderPass handle = passes.emplace_back(owner_.render_pass(pass.info));
            std::vector<VkImageView> views;
            views.reserve(pass.stores.size());
            for (const uint32_t store : pass.stores)
                views.push_back(stores_[store].view);
            framebuffers_.push_back(MAKE(owner_, vk_, Framebuffer,
                                         {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, handle,
                                          static_cast<uint32_t>(views.size()), views.data(), plan_.scenario.size.width,
                                          plan_.scenario.size.height, plan_.is_layered() ? plan_.layers : 1}));
        }
        return passes;
    }

    std::vector<VkCommandBuffer> allocate(VkCommandBufferLevel level, size_t count) {
        std::vector<VkCommandBuffer> buffers(count);
        const VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                                  bench_.commands, level, static_cast<uint32_t>(count)};
        require_success(vk_.vkAllocateCommandBuffers(device_.handle, &info, buffers.data()),
                        "vkAllocateCommandBuffers");
        owner_.defer([&bench = bench_, buffers, info] {
            bench.device.vk.vkFreeCommandBuffers(bench.device.handle, bench.commands, info.commandBufferCount,
                                                 buffers.data());
        });
        return buffers;
    }

    void begin(VkCommandBuffer commands, const VkCommandBufferInheritanceInfo* inherited = nullptr) const {
        const VkCommandBufferUsageFlags flags =
            VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT |
            (inherited != nullptr ? VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT : 0);
        const VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr, flags, inherited};
        require_success(vk_.vkBeginCommandBuffer(commands, &info), "vkBeginCommandBuffer");
    }

    void end(VkCommandBuffer commands) const {
        require_success(vk_.vkEndCommandBuffer(commands), "vkEndCommandBuffer");
    }

    [[nodiscard]] std::vector<VkClearValue> clear_values(uint32_t pass, Round round) const {
        const std::vector<uint32_t>& stores = plan_.passes[pass].stores;
        std::vector<VkClearValue> clears(stores.size());
        for (uint32_t index = 0; index < plan_.steps.size(); ++index) {
            const Step& step = plan_.steps[index];
            if (step.pass == pass && step.kind().role == PassRole::clears) {
                clears[std::ranges::find(stores, step.operation.resource) - stores.begin()] =
                    plan_.stores[step.operation.resource].format->clear_value(
                        values::cell_value(parameters_of(plan_, index, round), 0));
            }
        }
        return clears;
    }

    // Each spelling begins, advances and ends its pass with the commands of its own generation.
    void record_boundary(VkCommandBuffer commands, Instruction instruction, VkSubpassContents contents,
                         Round round) const {
        const bool legacy = plan_.passes[instruction.index].info.legacy;
        const VkSubpassBeginInfo entering = {VK_STRUCTURE_TYPE_SUBPASS_BEGIN_INFO, nullptr, contents};
        const VkSubpassEndInfo leaving = {VK_STRUCTURE_TYPE_SUBPASS_END_INFO};
        if (instruction.code == Instruction::Code::begin_pass) {
            const std::vector<VkClearValue> clears = clear_values(instruction.index, round);
            const VkRenderPassBeginInfo info = {VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                                nullptr,
                                                passes_[instruction.index],
                                                framebuffers_[instruction.index],
                                                plan_.area,
                                                static_cast<uint32_t>(clears.size()),
                                                clears.data()};
            legacy ? vk_.vkCmdBeginRenderPass(commands, &info, contents)
                   : vk_.vkCmdBeginRenderPass2(commands, &info, &entering);
        } else if (instruction.code == Instruction::Code::next_subpass) {
            legacy ? vk_.vkCmdNextSubpass(commands, contents) : vk_.vkCmdNextSubpass2(commands, &entering, &leaving);
        } else {
            legacy ? vk_.vkCmdEndRenderPass(commands) : vk_.vkCmdEndRenderPass2(commands, &leaving);
        }
    }

    void record(Round round, const Contents& initial) const {
        auto primary = primaries_.begin();
        VkCommandBuffer secondary = VK_NULL_HANDLE;
        uint32_t subpass = 0;
        begin(*primary);
        stores_.record_fill(*primary, initial);
        for (const Instruction instruction : plan_.program) {
            if (instruction.code == Instruction::Code::step) {
                steps_.record(secondary != VK_NULL_HANDLE ? secondary : *primary, instruction.index, round);
            } else if (instruction.code == Instruction::Code::cut) {
                if (primaries_.size() > 1) {
                    end(*primary);
                    begin(*++primary);
                }
            } else {
                if (secondary != VK_NULL_HANDLE) {
                    end(secondary);
                    vk_.vkCmdExecuteCommands(*primary, 1, &secondary);
                }
                const bool nested =
                    !secondaries_.empty() && instruction.index == 0 && instruction.code != Instruction::Code::end_pass;
                record_boundary(*primary, instruction,
                                nested ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS : VK_SUBPASS_CONTENTS_INLINE,
                                round);
                secondary = nested ? secondaries_[subpass] : VK_NULL_HANDLE;
                if (nested) {
                    const VkCommandBufferInheritanceInfo inherited = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO,
                                                                      nullptr, passes_[0], subpass++, framebuffers_[0]};
                    begin(secondary, &inherited);
                }
            }
        }
        stores_.record_readback(*primary);
        end(*primary);
    }

    Device& device_;
    const VolkDeviceTable& vk_;
    Workbench& bench_;
    Plan plan_;
    std::chrono::duration<double> timeout_;
    Owner owner_;
    Stores stores_;
    std::vector<VkFramebuffer> framebuffers_;
    std::vector<VkRenderPass> passes_;
    Steps steps_;
    std::vector<VkCommandBuffer> primaries_, secondaries_;
};

Renderer::Renderer(Instance& instance, const Plan& plan, const RenderOptions& options)
    : objects_(std::make_unique<Objects>(instance, plan, options)) {}

Renderer::~Renderer() = default;

VkDevice Renderer::device() const {
    return objects_->device();
}

Contents Renderer::run(Round round, const Contents& initial) {
    return objects_->run(round, initial);
}

} // namespace vksubpass::gpu
