#include "spec/ambiguity.hpp"

#include <algorithm>

namespace vksubpass::spec {
namespace {

// clang-format off
#define POINT(name, anchor, question) {Ambiguity::name, #name, anchor, question}
// clang-format on

constexpr AmbiguityInfo rows[] = {
    POINT(external_all_commands, "VkPipelineStageFlagBits2",
          "Does ALL_COMMANDS, which means ALL_GRAPHICS in a subpass dependency, keep its full meaning on the "
          "VK_SUBPASS_EXTERNAL side, and do TOP_OF_PIPE and BOTTOM_OF_PIPE?"),
    POINT(fragment_test_stage, "fragops",
          "Where an access may be made in either of two stages, as a depth test may, is it enough to name one?"),
    POINT(optional_access, "synchronization-access-types",
          "May a dependency leave out an access that need not happen, such as the read of a depth test that always "
          "passes, or the counter read of a draw from a transform feedback counter?"),
    POINT(two_atomics, "memory-model-atomic-operation", "May two commands make atomic accesses with no dependency?"),
    POINT(write_visibility, "synchronization-dependencies-available-and-visible",
          "May a write follow an earlier write that is available, but has not been made visible to it?"),
    POINT(chain_through_idle_subpass, "synchronization-dependencies-chains",
          "Do two dependencies chain inside a subpass through a stage that none of its commands runs?"),
    POINT(semaphore_in_chain, "synchronization-semaphores-signaling",
          "Does a semaphore in the middle of a chain make writes available and visible for the ends of the chain?"),
    POINT(by_region_chain, "synchronization-framebuffer-regions",
          "Does a chain hold for the whole framebuffer if only some of its links are BY_REGION?"),
    POINT(by_region_mixed_stages, "synchronization-framebuffer-regions",
          "Does a BY_REGION dependency hold for the whole framebuffer if its scopes reach from or to a stage outside "
          "framebuffer space?"),
    POINT(view_offset, "renderpass-multiview-view-local",
          "Does a view offset other than 0 apply between framebuffer-space stages, whose regions pair equal views?"),
    POINT(attachment_copy, "renderpass-load-operations",
          "Is it enough to order the load and store operations of an attachment with the work outside the pass, as if "
          "the pass worked on a copy?"),
    POINT(clear_before_input_read, "renderpass-load-operations",
          "Is what a load operation writes visible, with no barrier, to a shader of the same subpass?"),
    POINT(clear_across_subpasses, "renderpass-load-operations",
          "Is what a load operation writes visible in a later subpass, whatever the masks of the dependency?"),
    POINT(store_across_subpasses, "renderpass-store-operations",
          "Does a store operation follow the writes of an earlier subpass that no dependency has made available to "
          "its stage?"),
    POINT(external_load_store, "VkSubpassDependency",
          "Does an external dependency cover the load and store of each attachment that its subpass uses, even where "
          "another subpass makes them?"),
    POINT(input_read_before_write, "primsrast-order",
          "Does rasterization order hold an attachment write back until an earlier draw has read the input "
          "attachment?"),
    POINT(resolve_before_store, "renderpass-resolve-operations",
          "Does whatever follows a store operation also follow the resolve of that attachment?"),
    POINT(resolve_target_read, "renderpass-resolve-operations",
          "May a dependency leave out the read that a resolve is allowed to make of its target?"),
    POINT(other_aspect, "limits-separateDepthStencilAttachmentAccess",
          "May a dependency leave out that a load, store or resolve which writes depth can rewrite stencil, and the "
          "reverse?"),
    POINT(idle_transition, "synchronization-image-barrier-layout-transition-order",
          "Does a layout transition, which may do nothing, order what precedes it before what follows it, and may one "
          "between equivalent layouts be ignored?"),
    POINT(automatic_transition_order, "synchronization-image-barrier-layout-transition-order",
          "Do the automatic layout transitions of two render passes run in submission order, as those of barriers do?"),
    POINT(implicit_dependency_scope, "renderpass-implicit-dependencies",
          "Does the implicit dependency of one attachment also order the layout transitions of the others?"),
    POINT(unused_attachment, "renderpass-layout-transitions",
          "Do external dependencies order the layout transition of an attachment that no subpass uses?"),
    POINT(barrier_on_alias, "resources-memory-aliasing",
          "Does a barrier on a buffer or image cover accesses through another that shares its memory?"),
};
static_assert(std::size(rows) == static_cast<size_t>(Ambiguity::count) &&
              std::ranges::is_sorted(rows, {}, &AmbiguityInfo::point));

} // namespace

std::span<const AmbiguityInfo> ambiguity_table() {
    return rows;
}

const AmbiguityInfo& info_of(Ambiguity point) {
    return rows[static_cast<size_t>(point)];
}

} // namespace vksubpass::spec
