// The load, store and resolve operations of a render pass.
#include "spec/pass_recorder.hpp"

#include <bit>

namespace vksubpass::spec {
namespace {

constexpr Scope color_read = {stage::color_attachment_output, memory::color_attachment_read};
constexpr Scope color_write = {stage::color_attachment_output, memory::color_attachment_write};

// [renderpass-load-operations]
Scope load_scope(VkImageAspectFlagBits aspect, bool writes) {
    if (aspect == VK_IMAGE_ASPECT_COLOR_BIT)
        return writes ? color_write : color_read;
    return {stage::early_fragment_tests,
            writes ? memory::depth_stencil_attachment_write : memory::depth_stencil_attachment_read};
}

// [renderpass-store-operations]
Scope store_scope(VkImageAspectFlagBits aspect) {
    return aspect == VK_IMAGE_ASPECT_COLOR_BIT
               ? color_write
               : Scope{stage::late_fragment_tests, memory::depth_stencil_attachment_write};
}

} // namespace

const PassRecorder::Aspect* PassRecorder::find_aspect(uint32_t attachment, VkImageAspectFlags bits) const {
    const auto found = std::ranges::find_if(open_.aspects, [&](const Aspect& aspect) {
        return aspect.attachment == attachment && (aspect.bit & bits) != 0;
    });
    return found == open_.aspects.end() ? nullptr : &*found;
}

// [renderpass-multiview] Each view is loaded at its own first use and stored at its last. The operations of a
// shading-rate attachment are ignored.
uint32_t PassRecorder::views_to_load_or_store(const Aspect& aspect, uint32_t subpass, Origin origin) const {
    if (use_in(aspect, subpass) == aspect.uses.size() ||
        pass_.subpasses[subpass].shading_rate.attachment == aspect.attachment)
        return 0;
    uint32_t views = views_of(subpass);
    for (const Use& use : aspect.uses) {
        if (origin == Origin::load ? use.subpass < subpass : use.subpass > subpass)
            views &= ~views_of(use.subpass);
    }
    return views;
}

// [renderpass-store-operations] NONE is DONT_CARE once the pass has written the attachment, and no access
// otherwise.
bool PassRecorder::store_writes(const Aspect& aspect) {
    if (attachment_of(aspect).store_op_of(aspect.bit) != VK_ATTACHMENT_STORE_OP_NONE)
        return true;
    return std::ranges::any_of(events(), [&](const Event& event) {
        return is_use_of(aspect, event) && event.writes && event.origin != Origin::transition;
    });
}

bool PassRecorder::is_use_of(const Aspect& aspect, const Event& event) const {
    return event.resource == aspect.resource && (event.layers & layers_of(aspect)) != 0 &&
           use_in(aspect, event.subpass) < aspect.uses.size();
}

// [limits-separateDepthStencilAttachmentAccess] It matters only where the other aspect has no such write itself.
template <class Writes>
uint32_t PassRecorder::rewritten_with(const Aspect& aspect, Writes writes) {
    const Aspect* other = find_aspect(aspect.attachment, ~VkImageAspectFlags{aspect.bit});
    return other != nullptr && writes(aspect) && !writes(*other) ? other->resource : nowhere;
}

// Adds a copy of the event for each view.
void PassRecorder::add_operation(const Aspect& aspect, const Event& model, uint32_t views) {
    const Binding& binding = open_.bindings[aspect.attachment];
    timeline_.work_.push_back({.position = model.position, .stages = model.scope.stages});
    for (; views != 0; views &= views - 1) {
        Event& event = timeline_.add_event(model, model.origin, model.position);
        event.resource = aspect.resource;
        event.view = std::countr_zero(views);
        event.layers = instance().multiview ? 1U << event.view << binding.base_layer : binding.layers;
        event.attachment_index = aspect.attachment;
        event.discards = model.discards;
        event.other_aspect = model.other_aspect;
    }
}

void PassRecorder::add_load(const Aspect& aspect, uint32_t subpass) {
    const VkAttachmentLoadOp operation = attachment_of(aspect).load_op_of(aspect.bit);
    const uint32_t views = views_to_load_or_store(aspect, subpass, Origin::load);
    if (views == 0 || operation == VK_ATTACHMENT_LOAD_OP_NONE)
        return;
    Event load = {{.scope = load_scope(aspect.bit, load_writes(aspect))}};
    load.origin = Origin::load;
    load.position = timeline_.advance();
    load.discards = operation == VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    load.other_aspect = rewritten_with(aspect, [&](const Aspect& one) { return load_writes(one); });
    add_operation(aspect, load, views);
}

void PassRecorder::add_store(const Aspect& aspect, uint32_t subpass) {
    const uint32_t views = views_to_load_or_store(aspect, subpass, Origin::store);
    if (views == 0 || !store_writes(aspect))
        return;
    Event store = {{.scope = store_scope(aspect.bit)}};
    store.origin = Origin::store;
    store.position = timeline_.advance();
    store.discards = attachment_of(aspect).store_op_of(aspect.bit) != VK_ATTACHMENT_STORE_OP_STORE;
    store.other_aspect = rewritten_with(aspect, [&](const Aspect& one) { return store_writes(one); });
    add_operation(aspect, store, views);
}

// [renderpass-resolve-operations] Depth and stencil too are resolved with colour attachment accesses. The events of
// one resolve are the read of its source, the read of its target, and the write.
void PassRecorder::add_resolve(const Reference& source, const Reference& target, uint32_t subpass) {
    const Subpass& description = pass_.subpasses[subpass];
    const auto is_resolved = [&](const Aspect& aspect) {
        const VkResolveModeFlagBits mode =
            aspect.bit == VK_IMAGE_ASPECT_DEPTH_BIT ? description.depth_resolve_mode : description.stencil_resolve_mode;
        return aspect.bit == VK_IMAGE_ASPECT_COLOR_BIT || mode != VK_RESOLVE_MODE_NONE;
    };
    for (const Aspect& into : open_.aspects) {
        const Aspect* from = into.attachment == target.attachment ? find_aspect(source.attachment, into.bit) : nullptr;
        if (from == nullptr || !is_resolved(into))
            continue;
        Event access = {{.scope = color_read, .attachment = true}};
        access.origin = Origin::resolve;
        access.position = timeline_.advance();
        add_operation(*from, access, views_of(subpass));
        access.doubtful = true;
        add_operation(into, access, views_of(subpass));
        access.doubtful = false;
        access.scope = color_write;
        access.other_aspect = rewritten_with(into, is_resolved);
        add_operation(into, access, views_of(subpass));
    }
}

void PassRecorder::mark_missing_operations(const Aspect& aspect) {
    const bool without_load = attachment_of(aspect).load_op_of(aspect.bit) == VK_ATTACHMENT_LOAD_OP_NONE;
    const bool without_store = !store_writes(aspect);
    if (!without_load && !without_store)
        return;
    for (Event& event : events()) {
        if (event.attachment && is_use_of(aspect, event)) {
            event.without_load = without_load;
            event.without_store = without_store;
        }
    }
}

} // namespace vksubpass::spec
