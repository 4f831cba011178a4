// The application's commands, as the adversary keeps them until it runs them.
#pragma once

#include "layers/adversary/objects.hpp"

#include <array>
#include <functional>
#include <variant>

namespace vksubpass::adversary {

using Call = std::function<void(const Table&, VkCommandBuffer)>;

struct BoundSet {
    std::shared_ptr<const DescriptorSet> set;
    std::vector<uint32_t> dynamic_offsets;
};
using BoundSets = std::map<uint32_t, BoundSet>;

// A command that accesses memory, with all the state that it needs. Transform feedback makes one of its draws.
struct Action {
    std::string_view name; // "vkCmdDraw"
    std::string label;     // the innermost debug label
    std::vector<std::shared_ptr<const Call>> state;
    std::shared_ptr<const Pipeline> pipeline;
    DrawState draw;
    std::vector<BoundSets> sets; // of each draw; what they hold counts only at submission
    std::vector<Call> calls;
    std::vector<Use> uses; // of one view, and without those that descriptors and the framebuffer decide
    std::vector<VkClearAttachment> cleared;
    std::vector<VkClearRect> cleared_rects;
    bool once = false; // running its vertices again would show

    [[nodiscard]] bool is_draw() const { return pipeline && pipeline->recipe; }
};

struct PipelineBarrier {
    std::vector<spec::Barrier> barriers;
};

struct SetEvent {
    VkEvent event = VK_NULL_HANDLE;
    spec::Stages stages = 0;
};

struct ResetEvent {
    VkEvent event = VK_NULL_HANDLE;
};

struct WaitEvents {
    std::vector<VkEvent> events;
    std::vector<spec::Barrier> barriers;
};

struct BeginPass {
    struct Attachment {
        VkImageView view = VK_NULL_HANDLE;
        VkFormat format = VK_FORMAT_UNDEFINED;
        spec::Binding binding;
    };

    std::shared_ptr<const Pass> pass;
    Framebuffer framebuffer;
    std::vector<Attachment> attachments;
    VkRect2D area{};
    std::vector<VkClearValue> clears;
};
struct NextSubpass {};
struct EndPass {};

struct QueryCommand {
    enum class Kind { reset, begin, end, timestamp, copy };

    Kind kind = Kind::reset;
    std::shared_ptr<QueryPool> pool;
    uint32_t first = 0;
    uint32_t count = 1;
    VkFlags flags = 0; // VkQueryControlFlags to begin, VkQueryResultFlags to copy

    // Where a copy goes.
    VkBuffer buffer = VK_NULL_HANDLE;
    VkDeviceSize offset = 0;
    VkDeviceSize stride = 0;
    std::vector<Use> uses;
};

using Command = std::variant<Action, PipelineBarrier, SetEvent, ResetEvent, WaitEvents, BeginPass, NextSubpass, EndPass,
                             QueryCommand>;

// A command buffer. Nothing is recorded into the driver's.
struct Recording {
    struct BindPoint {
        std::shared_ptr<const Pipeline> pipeline;
        BoundSets sets;
    };
    // The latest call for one piece of state.
    struct StateCall {
        std::array<uint64_t, 3> piece{};       // its command, and up to two numbers
        std::optional<VkDynamicState> dynamic; // it counts only for pipelines that have this dynamic state
        std::shared_ptr<const Call> call;      // null for scissors, which each step sets for its tile
        std::function<void(DrawState&)> apply; // optional
    };

    VkCommandPool pool = VK_NULL_HANDLE;
    std::vector<std::shared_ptr<const Command>> commands;
    std::vector<StateCall> state; // oldest first
    std::map<VkPipelineBindPoint, BindPoint> bound;
    std::optional<Use> index_buffer;
    std::map<uint32_t, std::optional<Use>> vertex_buffers;
    std::map<uint32_t, Use> capture_buffers;
    std::optional<VkConditionalRenderingBeginInfoEXT> condition;
    std::optional<Action> capture; // while transform feedback is active
    std::vector<std::string> labels;
};

// One batch of vkQueueSubmit, or the release of an image by the presentation engine.
struct Submission {
    struct Semaphore {
        VkSemaphore handle = VK_NULL_HANDLE;
        uint64_t value = 0; // 0 for a binary one
        spec::Stages stages = 0;
    };
    struct Entry {
        std::shared_ptr<const Command> command;
        std::vector<Use> shader_uses;
    };

    uint64_t number = 0; // counts from 1
    std::vector<Semaphore> waits;
    std::vector<Entry> entries;
    std::vector<Semaphore> signals;
    VkFence fence = VK_NULL_HANDLE;
    bool is_acquire = false;
};

} // namespace vksubpass::adversary
