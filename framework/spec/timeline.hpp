// The memory accesses and dependencies of one queue, in submission order.
// A render pass adds its own: load, store and resolve operations, layout transitions and implicit dependencies.
//
// A resource is the caller's number for a buffer, or for one aspect of one mip level of an image. A set of layers has a
// bit for each of the image's own array layers.
#pragma once

#include "spec/render_pass.hpp"

#include <map>

namespace vksubpass::spec {

constexpr uint32_t nowhere = ~0U;
constexpr uint32_t all_layers = ~0U;

struct Access {
    uint32_t resource = 0;
    Scope scope;                  // plain stages and one plain access; a read-modify-write is two accesses
    uint32_t layers = all_layers; // of an image, only layers that it has
    uint32_t view = 0;            // the view that makes it; 0 without multiview
    bool attachment = false;      // it goes through the framebuffer: colour, depth, stencil or input attachment
    // Fragments at one coordinate reach the same element exactly if their accesses agree in this number. It is 0 for
    // the fragment's own pixel.
    uint32_t addressing = 0;
    bool doubtful = false; // it need not happen, like the read of a depth test that always passes
    bool atomic = false;
    bool rasterization_order = false; // its pipeline has rasterization-order attachment access to this aspect
};

enum class Origin { command, load, store, resolve, transition };

struct Event : Access {
    Origin origin = Origin::command;
    bool writes = false;
    // The accesses of one command share a position, as do those of one aspect's load, store, resolve or transition.
    // The transitions of a barrier have the position of its command.
    uint32_t position = 0;
    uint32_t pass = nowhere;             // counts render pass instances
    uint32_t subpass = nowhere;          // of an automatic transition, the one that it leads into
    uint32_t attachment_index = nowhere; // of what a render pass adds
    bool discards = false;               // a transition from UNDEFINED, or a load or store that leaves no contents
    // Of a load, store or resolve that writes one aspect alone: the resource that it may read and write back.
    uint32_t other_aspect = nowhere;
    // Of an access through the framebuffer: the pass has no load operation before it, or no store operation after it.
    bool without_load = false;
    bool without_store = false;

    // Of a transition: it follows the availability operations of some edges and precedes the visibility ones of others.
    std::vector<uint32_t> follows;
    std::vector<uint32_t> precedes;
    uint32_t from_subpass = nowhere; // of an automatic transition, the last one in the old layout

    [[nodiscard]] bool through_framebuffer() const {
        return attachment || origin == Origin::load || origin == Origin::store;
    }
    [[nodiscard]] bool is_automatic_transition() const {
        return origin == Origin::transition && attachment_index != nowhere;
    }
    [[nodiscard]] bool is_of_unused_attachment() const {
        return is_automatic_transition() && subpass == nowhere && from_subpass == nowhere;
    }
};

// "a store (COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE) in subpass 1"
std::string describe(const Event& event);

// The positions from `begin` up to `end`.
struct Span {
    uint32_t begin = 0;
    uint32_t end = nowhere;

    [[nodiscard]] bool contains(uint32_t position) const { return begin <= position && position < end; }
};

// A memory, buffer or image barrier. One that covers several aspects or mip levels is given once for each.
struct Barrier {
    Masks masks;
    VkDependencyFlags flags = 0;
    uint32_t resource = nowhere; // of a buffer or image barrier
    bool changes_layout = false;
    bool discards = false; // the old layout is UNDEFINED
    uint32_t layers = all_layers;
};

// One dependency.
struct Edge {
    enum class Kind {
        barrier,    // one barrier of a pipeline barrier command
        event,      // one barrier of a wait, for one event
        semaphore,  // from a signal to a wait
        dependency, // a subpass dependency
        implicit,   // from or to VK_SUBPASS_EXTERNAL
        read_only,  // the implicit one between two read-only layouts; it orders nothing but their transition
    };

    Kind kind = Kind::barrier;
    Masks masks;
    VkDependencyFlags flags = 0;
    int32_t view_offset = 0;
    Span first; // where its two synchronization scopes lie
    Span second;
    uint32_t first_views = ~0U;
    uint32_t second_views = ~0U;
    uint32_t resource = nowhere; // to which its access scopes are limited, if any
    uint32_t layers = all_layers;
    uint32_t pass = nowhere;             // that it belongs to, or was recorded in
    uint32_t attachment_index = nowhere; // whose transition an implicit one exists for

    // Whether a scope takes in all that came before, or all that comes after, and so is not limited to a subpass.
    [[nodiscard]] bool starts_outside() const { return first.begin == 0; }
    [[nodiscard]] bool ends_outside() const { return second.end == nowhere; }
};

// The stages that a command executes, whether or not they access memory. Chains run through them.
struct Work {
    uint32_t position = 0;
    Stages stages = 0;
};

// A framebuffer's attachment.
struct Binding {
    uint32_t resource = 0;               // the colour or depth aspect, or the only one; `nowhere` leaves it out
    uint32_t layers = 1;                 // those that a pass without multiview renders to
    uint32_t stencil_resource = nowhere; // of a format with depth and stencil; `nowhere` leaves stencil out
    uint32_t base_layer = 0;             // view n of a multiview pass renders to layer base_layer + n
};

struct PassInstance {
    Span positions; // from begin_pass to the first position after the pass
    size_t first_event = 0;
    size_t end_event = 0;
    bool multiview = false;
};

// Each function that records something returns its position. Positions only grow.
class Timeline {
public:
    // The two resources share memory, in a way that relates no layer or pixel of one to the other's.
    void alias(uint32_t one, uint32_t other);

    // An action command, with its accesses in every view.
    uint32_t command(std::span<const Access> accesses, Stages executed);
    // A pipeline barrier command, inside or outside a render pass.
    uint32_t barrier(std::span<const Barrier> barriers);

    // For vkCmdSetEvent2, the stages are the source stages of all its barriers.
    uint32_t set_event(Stages stages);
    // Takes the positions of the set_event calls that it waits for. vkCmdWaitEvents is one call, whose barriers all
    // have its stage masks, and vkCmdWaitEvents2 is one call for each event.
    uint32_t wait_events(std::span<const uint32_t> sets, std::span<const Barrier> barriers);

    // After the commands of a batch. vkQueueSubmit signals at ALL_COMMANDS.
    uint32_t signal_semaphore(Stages stages);
    // Before the commands of a batch. Takes the position of the signal.
    uint32_t wait_semaphore(uint32_t signal, Stages stages);

    // The pass must be valid, and must outlive end_pass.
    uint32_t begin_pass(const RenderPass& pass, std::vector<Binding> attachments);
    uint32_t next_subpass();
    uint32_t end_pass();

    // Sorted by position. Complete only outside a render pass.
    [[nodiscard]] const std::vector<Event>& events() const { return events_; }
    // Sorted by where their second scopes begin, so that an edge chains only to later ones.
    [[nodiscard]] const std::vector<Edge>& edges() const { return edges_; }
    // Sorted by position.
    [[nodiscard]] const std::vector<Work>& work() const { return work_; }
    [[nodiscard]] const std::vector<PassInstance>& passes() const { return passes_; }
    [[nodiscard]] std::span<const Event> events_of_pass(uint32_t pass) const;
    [[nodiscard]] std::span<const uint32_t> aliases_of(uint32_t resource) const;
    [[nodiscard]] bool are_aliases(uint32_t one, uint32_t other) const;

private:
    friend class PassRecorder;

    struct Use {
        uint32_t subpass = 0;
        VkImageLayout layout = VK_IMAGE_LAYOUT_GENERAL;
    };
    // One aspect of an attachment of the open pass.
    struct Aspect {
        uint32_t attachment = 0;
        VkImageAspectFlagBits bit = VK_IMAGE_ASPECT_COLOR_BIT;
        uint32_t resource = 0;
        std::vector<Use> uses;
    };
    struct OpenPass {
        const RenderPass* pass = nullptr;
        std::vector<Binding> bindings;
        std::vector<Aspect> aspects;
        std::vector<Span> subpasses;
        size_t first_edge = 0;
    };

    uint32_t advance();
    Event& add_event(const Access& access, Origin origin, uint32_t position);
    Edge& add_barrier(Edge::Kind kind, const Barrier& barrier, Span first);
    void add_transition(const Barrier& barrier, size_t first_edge);

    std::vector<Event> events_;
    std::vector<Edge> edges_;
    std::vector<Work> work_;
    std::vector<PassInstance> passes_;
    std::map<uint32_t, std::vector<uint32_t>> aliases_;
    std::map<uint32_t, Stages> signals_; // of events and semaphores, by position
    OpenPass open_;
    uint32_t position_ = 0;
};

} // namespace vksubpass::spec
