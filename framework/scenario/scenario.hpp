// The suites' shorthand for a frame: one render pass, the work around it, and only what differs from the usual.
#pragma once

#include "scenario/operations.hpp"

namespace vksubpass {

// What the operations do not already imply about an image.
struct Attachment {
    std::string_view name;
    VkFormat format = VK_FORMAT_UNDEFINED; // UNDEFINED: the usual one for its operations
    bool multisampled = false;
    // In the pass under test. Without them it is loaded and stored, from the layout that it is in.
    std::optional<VkAttachmentLoadOp> load_op;
    std::optional<VkAttachmentStoreOp> store_op;
    std::optional<VkAttachmentLoadOp> stencil_load_op; // where they differ from the two above
    std::optional<VkAttachmentStoreOp> stencil_store_op;
    bool from_undefined = false; // its initial layout is UNDEFINED
    bool transient = false;      // likewise, and it is not stored
    bool unused = false;         // it is an attachment of the pass, though of no subpass
    uint32_t mip_level = 0;
    uint32_t base_layer = 0;
    uint32_t image_of = nowhere;  // an earlier resource, of whose image it is another part
    uint32_t memory_of = nowhere; // an earlier resource, whose memory it takes over

    bool operator==(const Attachment&) const = default;
};

namespace load_op {
constexpr VkAttachmentLoadOp load = VK_ATTACHMENT_LOAD_OP_LOAD, clear = VK_ATTACHMENT_LOAD_OP_CLEAR,
                             dont_care = VK_ATTACHMENT_LOAD_OP_DONT_CARE, none = VK_ATTACHMENT_LOAD_OP_NONE;
}
namespace store_op {
constexpr VkAttachmentStoreOp store = VK_ATTACHMENT_STORE_OP_STORE, dont_care = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                              none = VK_ATTACHMENT_STORE_OP_NONE;
}

// In a stage or access mask, stands for the narrowest flags that order the accesses on that side.
constexpr uint64_t needed = uint64_t{1} << 63;
constexpr spec::Scope narrowest = {needed, needed};

// What a dependency's pNext holds when the case is spelled with chained barriers.
enum class Chain { barrier, nothing, flags3_then_barrier, barrier_then_flags3 };

struct Dependency {
    uint32_t src = 0;
    uint32_t dst = 0;
    spec::Scope src_scope = narrowest;
    spec::Scope dst_scope = narrowest;
    VkDependencyFlags flags = 0;
    int32_t view_offset = 0;
    Chain chain = Chain::barrier;
    spec::Masks ignored_masks; // the structure's own, which a chained barrier makes void

    bool operator==(const Dependency&) const = default;
};

// vkCreateRenderPass, vkCreateRenderPass2, or the latter with a VkMemoryBarrier2 chained to each dependency.
enum class Spelling { rp1, rp2, barrier2 };

enum class Layouts {
    general,      // no transitions
    optimal,      // each use has the layout made for it, and the pass makes the transitions between uses
    transitioned, // the pass also starts and ends in transfer layouts, whether or not a dependency covers that
    read_only,    // as optimal, but a depth or stencil test that does not write has a read-only layout
    separate,     // as read_only, in the layouts of separateDepthStencilLayouts
};

// Which draws write a colour attachment for their result.
enum class Targets {
    readers,  // only those that read
    separate, // also those whose shader stores, each to one of its own
    shared,   // likewise, but all whose shader computes its addresses write the same one
};

// Each subpass in a secondary command buffer, or the pass apart from the work before and after it.
enum class Recording { primary, secondary, split_buffers, split_submissions };

struct Scenario {
    std::vector<Attachment> attachments; // by resource; those beyond the end have the defaults
    // Outside the pass, each draw runs in a render pass of its own.
    std::vector<Operation> before;
    std::vector<std::vector<Operation>> subpasses;
    std::vector<Operation> after;
    std::vector<uint32_t> view_masks; // none, or one for each subpass
    std::vector<Dependency> dependencies;

    Size size;
    uint32_t margin = 0;
    uint32_t layers = 1;                                   // view masks raise it to what they need
    VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_4_BIT; // of what is multisampled
    Layouts layouts = Layouts::general;
    Targets targets = Targets::readers;
    Recording recording = Recording::primary;
    bool imageless = false;
    bool density_map = false;         // the pass has one, which the host reads and which coarsens nothing
    bool unused_color = false;        // each subpass without a colour attachment has VK_ATTACHMENT_UNUSED for one
    bool rasterization_order = false; // for each aspect that a subpass both writes and reads as an input
    std::optional<Spelling> spelling; // open in a suite; lowering needs one

    bool operator==(const Scenario&) const = default;

    [[nodiscard]] const Attachment& attachment(uint32_t resource) const;
    [[nodiscard]] uint32_t layer_count() const;

    // Calls a function with each operation, and whether it is in the pass.
    template <class Visit>
    void each_operation(Visit visit) const {
        for (const Operation& operation : before)
            visit(operation, false);
        for (const std::vector<Operation>& subpass : subpasses) {
            for (const Operation& operation : subpass)
                visit(operation, true);
        }
        for (const Operation& operation : after)
            visit(operation, false);
    }
};

// What the operations on a resource, and its attachment, make of it.
struct ResourceNeeds {
    Medium medium = Medium::buffer; // of its last operation
    VkImageAspectFlags aspects = 0;
    VkFormat format = VK_FORMAT_UNDEFINED; // of an image; UNDEFINED where they agree on none
    Encoding encoding = Encoding::plain;
    bool multisampled = false;
    bool attached = false; // to the pass under test
    uint32_t uses = 0;     // a bit for each Use

    [[nodiscard]] bool used_as(Use use) const { return (uses >> static_cast<int>(use) & 1) != 0; }
};

ResourceNeeds needs_of(const Scenario& scenario, uint32_t resource);
// Whether the draws of a subpass have several samples.
bool is_multisampled(const Scenario& scenario, std::span<const Operation> subpass);

std::string_view name_of(Spelling spelling);
// Whether the scenario's stages, accesses, chains and attachments can be written that way.
bool can_spell(const Scenario& scenario, Spelling spelling);

// Why the shorthand means nothing, or nothing exact; empty if it can be lowered. Safe on any value.
// It is quick, for filtering matrices: the frame's own checks have the last word.
std::string_view flaw(const Scenario& scenario);

// Replaces `needed` in the masks by the narrowest flags with which the model finds no race. It must have no flaw.
Scenario complete(Scenario scenario);

// The scenario must have a spelling and no flaw, and must be complete.
Frame lower(const Scenario& scenario);

} // namespace vksubpass
