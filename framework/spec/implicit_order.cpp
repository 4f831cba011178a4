// What is ordered without any dependency: by a render pass, by rasterization order, and among layout transitions.
#include "spec/order.hpp"

namespace vksubpass::spec {
namespace {

constexpr Order ordered = {.execution = Extent::everywhere, .memory = Extent::everywhere};
constexpr Order ordered_in_region = {.execution = Extent::same_region, .memory = Extent::same_region};

Order ordered_if(bool condition) {
    return condition ? ordered : Order{};
}

// [renderpass-load-operations] The load happens-before every access through the attachment. That is all that a load
// which reads needs. What a load writes is not said to be visible to shaders, or in other subpasses.
Order after_load(const Timeline& timeline, const Event& load, const Event& second, Reading reading) {
    if (!second.attachment)
        return {};
    if (load.writes && load.subpass != second.subpass)
        return ordered_if(reading.grants(Ambiguity::clear_across_subpasses));
    if (load.writes)
        return ordered_if(second.scope.stages != stage::fragment_shader ||
                          reading.grants(Ambiguity::clear_before_input_read));
    // [renderpass-layout-transitions] Two read-only layouts need no dependency.
    return ordered_if(second.origin != Origin::transition || std::ranges::any_of(second.follows, [&](uint32_t edge) {
                          return timeline.edges()[edge].kind == Edge::Kind::read_only;
                      }));
}

// [renderpass-store-operations] The store happens-after every command that accesses the attachment, which is all that a
// read needs.
Order before_store(const Event& first, const Event& store, Reading reading) {
    const bool reached = first.subpass == store.subpass || reading.grants(Ambiguity::store_across_subpasses);
    if (first.origin == Origin::transition)
        return ordered_if(first.attachment && reading.grants(Ambiguity::store_across_subpasses));
    if (first.origin == Origin::resolve)
        return ordered_if(reached);
    if (first.through_framebuffer())
        return ordered_if(reached || !first.writes);
    // [common-render-pass-data-races] A fragment shader may sample its own pixel of a read-only attachment.
    return reached && !first.writes && first.scope.stages == stage::fragment_shader ? ordered_in_region : Order{};
}

// [primsrast-order] For two commands of one subpass, through the framebuffer.
Order in_rasterization_order(const Event& first, const Event& second, Reading reading) {
    const bool first_in_shader = first.scope.stages == stage::fragment_shader;
    if (second.scope.stages != stage::fragment_shader &&
        (!first_in_shader || reading.grants(Ambiguity::input_read_before_write)))
        return ordered;
    // [VkPipelineColorBlendStateCreateFlagBits] [VkPipelineDepthStencilStateCreateFlagBits]
    const bool input_read = second.scope.accesses == memory::input_attachment_read;
    return second.rasterization_order && (second.writes || input_read) ? ordered_in_region : Order{};
}

} // namespace

Order implicit_order(const Timeline& timeline, const Event& first, const Event& second, Reading reading) {
    // [synchronization-image-barrier-layout-transition-order]
    if (first.origin == Origin::transition && second.origin == Origin::transition) {
        if (first.pass == nowhere || second.pass == nowhere)
            return ordered;
        return ordered_if(first.pass == second.pass ? first.attachment_index == second.attachment_index
                                                    : reading.grants(Ambiguity::automatic_transition_order));
    }
    if (first.pass == nowhere || first.pass != second.pass || first.resource != second.resource ||
        first.origin == Origin::store)
        return {};
    if (second.origin == Origin::store)
        return before_store(first, second, reading);
    if (first.origin == Origin::load)
        return after_load(timeline, first, second, reading);
    if (!first.attachment || !second.attachment || first.subpass != second.subpass ||
        first.origin == Origin::transition || second.origin == Origin::transition)
        return {};
    // [renderpass-resolve-operations] A resolve follows the commands of its subpass.
    return second.origin == Origin::resolve ? ordered : in_rasterization_order(first, second, reading);
}

} // namespace vksubpass::spec
