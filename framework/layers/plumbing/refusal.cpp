#include "layers/plumbing/refusal.hpp"

#include "layers/plumbing/chain.hpp"
#include "spec/registry.hpp"

#include <algorithm>

namespace vksubpass::layer {

std::string_view describe(Unmodelled what) {
    switch (what) {
    case Unmodelled::command:
        return "the command";
    case Unmodelled::chained_structure:
        return "the chained structure";
    case Unmodelled::second_queue:
        return "work on a second queue";
    case Unmodelled::dynamic_rendering:
        return "a pipeline for dynamic rendering";
    case Unmodelled::pipeline_library:
        return "a pipeline library";
    case Unmodelled::dynamic_state:
        return "the dynamic state";
    case Unmodelled::shader_capability:
        return "the SPIR-V capability";
    case Unmodelled::subpass_flag:
        return "the subpass flag";
    case Unmodelled::descriptor_type:
        return "the descriptor type";
    case Unmodelled::query_type:
        return "the query type";
    case Unmodelled::sparse_resource:
        return "a sparse buffer or image";
    case Unmodelled::multi_planar_image:
        return "a multi-planar image";
    case Unmodelled::attachment_layers:
        return "an attachment whose layers cross a multiple of 32";
    case Unmodelled::feedback_layout:
        return "a read in the feedback-loop layout of an image that is no attachment of the subpass";
    case Unmodelled::during_transform_feedback:
        return "a barrier, clear, query or new scissor during transform feedback";
    case Unmodelled::inherited_condition:
        return "conditional rendering that a secondary command buffer inherits";
    case Unmodelled::structure_update:
        return "an update of an acceleration structure";
    case Unmodelled::unknown_address:
        return "a device address outside every buffer";
    case Unmodelled::swapchain:
        return "a swapchain whose images are shared with the display, or cannot be copied";
    case Unmodelled::count:
        break;
    }
    return {};
}

Refusal::Refusal(Unmodelled what, std::string_view name)
    : std::runtime_error(
          std::string("does not model ").append(describe(what)).append(name.empty() ? "" : " ").append(name)) {}

Refusal::Refusal(Unmodelled what, std::string_view type, int64_t value)
    : Refusal(what, spec::enum_type(type).full_names(value)) {}

void allow_only(const void* chain, std::initializer_list<VkStructureType> known) {
    for (const VkBaseInStructure* link : links_of(chain)) {
        if (std::ranges::find(known, link->sType) == known.end())
            throw Refusal(Unmodelled::chained_structure, "VkStructureType", link->sType);
    }
}

} // namespace vksubpass::layer
