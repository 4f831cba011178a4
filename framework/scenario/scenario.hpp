// A render case as plain data: resources, operations and dependencies. Everything else is derived from it.
#pragma once

#include "scenario/operations.hpp"
#include "spec/render_pass.hpp"

namespace vksubpass {

// What the operations do not already imply about a resource.
struct Resource {
    VkFormat format = VK_FORMAT_UNDEFINED; // UNDEFINED: the usual one for its operations
    bool multisampled = false;

    bool operator==(const Resource&) const = default;
};

struct Operation {
    const Kind* kind = nullptr;
    uint32_t resource = 0;
    bool mirrored = false; // each invocation reaches the cell opposite its own, across the render area
    int32_t shift = 0;     // each view reaches the layer this far from its own; a linear operation, this layer

    bool operator==(const Operation&) const = default;
};

// The operation of that name in the table. Throws std::invalid_argument for an unknown one.
Operation op(std::string_view name, uint32_t resource = 0);
Operation mirrored(Operation operation);
Operation shifted(Operation operation, int32_t shift);

// In a stage or access mask, stands for the narrowest flags that order the accesses on that side.
constexpr uint64_t needed = uint64_t{1} << 63;

// What a dependency's pNext holds when the case is spelled with chained barriers.
enum class Chain { barrier, nothing, flags3_then_barrier, barrier_then_flags3 };

struct Dependency {
    uint32_t src = 0;
    uint32_t dst = 0;
    spec::Scope src_scope = {needed, needed};
    spec::Scope dst_scope = {needed, needed};
    VkDependencyFlags flags = 0;
    int32_t view_offset = 0;
    Chain chain = Chain::barrier;
    spec::Masks decoy; // the structure's own masks, which a chained barrier makes void

    bool operator==(const Dependency&) const = default;
};

// vkCreateRenderPass, vkCreateRenderPass2, or the latter with a VkMemoryBarrier2 chained to each dependency.
enum class Spelling { rp1, rp2, barrier2 };

enum class Layouts {
    general,
    optimal,      // each use has the layout made for it, and the pass makes the transitions between uses
    transitioned, // the pass also starts and ends in transfer layouts, whether or not a dependency covers that
};

// Which draws write a colour attachment.
enum class Targets { readers, separate, shared };

enum class Recording { primary, secondary, split_buffers, split_submissions };

struct Size {
    uint32_t width = 32;
    uint32_t height = 32;

    bool operator==(const Size&) const = default;
};

VkRect2D render_area(Size size, uint32_t margin);

struct Scenario {
    std::vector<Resource> resources; // those beyond the end have the defaults
    // Outside the pass, each draw runs in a render pass of its own.
    std::vector<Operation> before;
    std::vector<std::vector<Operation>> subpasses;
    std::vector<Operation> after;
    std::vector<uint32_t> view_masks; // none, or one for each subpass
    std::vector<Dependency> dependencies;

    Size size;
    uint32_t margin = 0; // the render area leaves out this many pixels on the left and twice as many on top
    uint32_t layers = 1; // view masks raise it to what they need
    Layouts layouts = Layouts::general;
    Targets targets = Targets::readers;
    Recording recording = Recording::primary;
    std::optional<Spelling> spelling; // open in a suite; a plan needs one

    bool operator==(const Scenario&) const = default;

    // Calls a function with each operation, and whether it is in the pass.
    template <class Self, class Visit>
    static void each_operation(Self& self, Visit visit) {
        for (auto& operation : self.before)
            visit(operation, false);
        for (auto& subpass : self.subpasses) {
            for (auto& operation : subpass)
                visit(operation, true);
        }
        for (auto& operation : self.after)
            visit(operation, false);
    }
};

std::string_view name_of(Spelling spelling);

// Whether the scenario's stages, accesses, chains and attachments can be written that way.
bool can_spell(const Scenario& scenario, Spelling spelling);

} // namespace vksubpass
