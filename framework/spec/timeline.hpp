// The memory accesses and dependencies of one queue, in the order in which they were recorded.
// A render pass adds its own: load, store and resolve operations, layout transitions and implicit dependencies.
#pragma once

#include "spec/render_pass.hpp"

namespace vksubpass::spec {

constexpr uint32_t nowhere = ~0U;
constexpr uint32_t all_layers = ~0U;

struct Access {
    uint32_t resource = 0;        // the caller's number for a buffer or image
    Scope scope;                  // plain stages and one plain access; a read-modify-write is two accesses
    uint32_t layers = all_layers; // a bit for each layer touched
    uint32_t view = 0;            // the view that makes it; 0 without multiview
    bool attachment = false;      // it goes through the framebuffer: colour, depth, stencil or input attachment
    // Fragments at one coordinate reach the same element exactly if their accesses agree in this number.
    uint32_t addressing = 0;
    bool doubtful = false; // it need not happen, like the read of a depth test that always passes
    bool atomic = false;
};

enum class Origin { command, load, store, resolve, transition };

struct Event : Access {
    Origin origin = Origin::command;
    bool writes = false;
    // The accesses of one command share a position, as do those of one load, store, resolve or transition.
    uint32_t position = 0;
    uint32_t pass = nowhere; // counts render pass instances
    uint32_t subpass = nowhere;
    uint32_t attachment_index = nowhere; // of what a render pass adds
    // Of a transition: it follows the availability operations of some edges and precedes the visibility ones of others.
    std::vector<uint32_t> follows;
    std::vector<uint32_t> precedes;
    bool discards = false; // a transition from UNDEFINED, or a DONT_CARE load or store
};

// "a store (COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE) in subpass 1"
std::string describe(const Event& event);

// The positions from `begin` up to `end`.
struct Span {
    uint32_t begin = 0;
    uint32_t end = nowhere;

    [[nodiscard]] bool contains(uint32_t position) const { return begin <= position && position < end; }
};

struct Barrier {
    Masks masks;
    VkDependencyFlags flags = 0;
    uint32_t resource = nowhere; // of a buffer or image barrier
    bool changes_layout = false;
    bool discards = false;
};

// One dependency: a subpass dependency, an implicit one, or one barrier of a pipeline barrier command.
struct Edge {
    enum class Kind { barrier, dependency, implicit };

    Kind kind = Kind::barrier;
    Masks masks;
    VkDependencyFlags flags = 0;
    int32_t view_offset = 0;
    Span first;
    Span second;
    uint32_t first_views = ~0U;
    uint32_t second_views = ~0U;
    uint32_t resource = nowhere;
    uint32_t index = nowhere; // in its render pass: of a subpass dependency, or of the attachment of an implicit one
};

// The stages that a command executes, whether or not they access memory. Chains run through them.
struct Work {
    uint32_t position = 0;
    Stages stages = 0;
};

// A framebuffer's attachment.
struct Binding {
    uint32_t resource = 0;
    uint32_t layers = 1; // those that a pass without multiview renders to
};

class Timeline {
public:
    // An action command, with its accesses in every view. Returns its position.
    uint32_t command(std::span<const Access> accesses, Stages executed);
    // A pipeline barrier command, inside or outside a render pass.
    void barrier(std::span<const Barrier> barriers);
    // The pass must be valid, and must outlive end_pass.
    void begin_pass(const RenderPass& pass, std::vector<Binding> attachments);
    void next_subpass();
    void end_pass();

    // Sorted by position. Complete only outside a render pass.
    [[nodiscard]] const std::vector<Event>& events() const { return events_; }
    // Sorted so that an edge chains only to later ones.
    [[nodiscard]] const std::vector<Edge>& edges() const { return edges_; }
    [[nodiscard]] const std::vector<Work>& work() const { return work_; }

private:
    struct OpenPass {
        const RenderPass* pass = nullptr;
        std::vector<Binding> bindings;
        std::vector<std::vector<Reference>> uses; // by subpass
        std::vector<Span> subpasses;
        size_t first_event = 0;
        size_t first_edge = 0;
        uint32_t begin = 0;
    };

    uint32_t advance();
    Event& add_event(const Access& access, Origin origin, uint32_t position);
    [[nodiscard]] bool loads_and_stores(uint32_t subpass, uint32_t attachment) const;
    void open_subpass();
    void close_subpass();
    void add_operation(Origin origin, uint32_t attachment, Scope scope, uint32_t views, uint32_t position);
    void add_transition(uint32_t attachment, uint32_t subpass, bool discards);
    void add_dependencies();
    void anchor_transition(Event& transition);

    std::vector<Event> events_;
    std::vector<Edge> edges_;
    std::vector<Work> work_;
    OpenPass open_;
    uint32_t passes_ = 0;
    uint32_t position_ = 0;
};

} // namespace vksubpass::spec
