// Adds to a timeline what its open render pass does by itself. Only Timeline uses it.
#pragma once

#include "spec/timeline.hpp"

namespace vksubpass::spec {

class PassRecorder {
public:
    explicit PassRecorder(Timeline& timeline) : timeline_(timeline), open_(timeline.open_), pass_(*open_.pass) {}

    void find_aspects();
    void open_subpass();
    void close_subpass();
    void close_pass();

private:
    using Aspect = Timeline::Aspect;
    using Use = Timeline::Use;

    PassInstance& instance() { return timeline_.passes_.back(); }
    std::span<Event> events() { return std::span(timeline_.events_).subspan(instance().first_event); }
    std::span<Edge> edges() { return std::span(timeline_.edges_).subspan(open_.first_edge); }
    [[nodiscard]] const Attachment& attachment_of(const Aspect& aspect) const {
        return pass_.attachments[aspect.attachment];
    }
    [[nodiscard]] uint32_t views_of(uint32_t subpass) const {
        return subpass == external ? ~0U : std::max(pass_.subpasses[subpass].view_mask, 1U);
    }
    [[nodiscard]] bool load_writes(const Aspect& aspect) const { return attachment_of(aspect).load_writes(aspect.bit); }

    static size_t use_in(const Aspect& aspect, uint32_t subpass);
    [[nodiscard]] uint32_t layers_of(const Aspect& aspect) const;
    Edge& add_edge(Edge::Kind kind, const Dependency& dependency);
    void extend_event_waits();

    // In pass_operations.cpp.
    [[nodiscard]] const Aspect* find_aspect(uint32_t attachment, VkImageAspectFlags bits) const;
    [[nodiscard]] uint32_t views_to_load_or_store(const Aspect& aspect, uint32_t subpass, Origin origin) const;
    bool store_writes(const Aspect& aspect);
    [[nodiscard]] bool is_use_of(const Aspect& aspect, const Event& event) const;
    template <class Writes>
    uint32_t rewritten_with(const Aspect& aspect, Writes writes);
    void add_operation(const Aspect& aspect, const Event& model, uint32_t views);
    void add_load(const Aspect& aspect, uint32_t subpass);
    void add_store(const Aspect& aspect, uint32_t subpass);
    void add_resolve(const Reference& source, const Reference& target, uint32_t subpass);
    void mark_missing_operations(const Aspect& aspect);

    // In pass_transitions.cpp. A `use` is an index into the aspect's uses.
    [[nodiscard]] const Aspect& aspect_of(const Event& event) const;
    [[nodiscard]] std::vector<uint32_t> users_of_aliases(const Aspect& aspect) const;
    [[nodiscard]] bool gives_way_to_alias(const Aspect& aspect) const;
    [[nodiscard]] VkImageLayout layout_before(const Aspect& aspect, size_t use) const;
    [[nodiscard]] static bool is_between_read_only(const Aspect& aspect, size_t use);
    void add_transition(const Aspect& aspect, size_t use);
    static std::vector<uint32_t> run_before(const Aspect& aspect, size_t use);
    static std::vector<uint32_t> run_from(const Aspect& aspect, size_t use);
    void add_implicit_dependencies(const Event& transition);
    void anchor(Event& transition);

    Timeline& timeline_;
    Timeline::OpenPass& open_;
    const RenderPass& pass_;
};

} // namespace vksubpass::spec
