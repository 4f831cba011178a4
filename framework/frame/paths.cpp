// [renderpass-aliasing] Subpasses that share an attachment which one of them writes need a path of dependencies,
// whatever its masks.
#include "frame/validity.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

using Subpasses = uint64_t;

Subpasses only(uint32_t subpass) {
    return Subpasses{1} << subpass;
}

std::vector<Subpasses> ancestors_in(const spec::RenderPass& pass) {
    std::vector<Subpasses> ancestors(pass.subpasses.size());
    for (uint32_t subpass = 0; subpass < ancestors.size(); ++subpass) {
        for (const spec::Dependency& dependency : pass.dependencies) {
            if (dependency.dst == subpass && dependency.src < subpass)
                ancestors[subpass] |= only(dependency.src) | ancestors[dependency.src];
        }
    }
    return ancestors;
}

// Images that share memory count as the first of them.
uint32_t first_alias(const Frame& frame, uint32_t resource) {
    for (uint32_t other = 0; other < resource; ++other) {
        if (frame.are_aliases(resource, other))
            return other;
    }
    return resource;
}

std::string missing_path_in(const Program& program, const Step& begin) {
    const Frame& frame = program.frame();
    const spec::RenderPass& pass = *begin.pass;
    std::vector<Subpasses> users(frame.resources.size()), writers(users.size());
    for (uint32_t subpass = 0; subpass < pass.subpasses.size(); ++subpass) {
        for (const spec::Reference& reference : pass.subpasses[subpass].references())
            users[first_alias(frame, begin.resource_at(reference))] |= only(subpass);
    }
    // A store operation is a write of the last subpass that uses the attachment.
    for (uint32_t index = 0; index < pass.attachments.size(); ++index) {
        const uint32_t resource = first_alias(frame, begin.begun->attachments[index]);
        const VkImageAspectFlags aspect = sampled_aspect(frame, begin.begun->attachments[index]);
        if (pass.attachments[index].store_op_of(as_bit(aspect)) != VK_ATTACHMENT_STORE_OP_NONE)
            writers[resource] |= std::bit_floor(users[resource]);
    }
    for (const Step& step : program.steps_of_pass(begin)) {
        for (const PlaneAccess& access : step.accesses) {
            if (access.scope.stages == stage::transform_feedback || (access.attachment && access.writes))
                writers[first_alias(frame, resource_of(access.plane))] |= only(step.subpass);
        }
    }
    const std::vector<Subpasses> ancestors = ancestors_in(pass);
    for (uint32_t resource = 0; resource < users.size(); ++resource) {
        const Subpasses all = users[resource] | writers[resource];
        for (Subpasses rest = all; rest != 0; rest &= rest - 1) {
            const auto later = static_cast<uint32_t>(std::countr_zero(rest));
            const Subpasses conflicting = (writers[resource] & only(later)) != 0 ? all : writers[resource];
            if (const Subpasses unordered = conflicting & (only(later) - 1) & ~ancestors[later])
                return fmt::format("subpasses {} and {} share '{}', and have no dependency between them",
                                   std::countr_zero(unordered), later, frame.resources[resource].name);
        }
    }
    return {};
}

} // namespace

std::string missing_path(const Program& program) {
    for (const Step& step : program.steps()) {
        if (step.as<BeginRenderPass>() == nullptr || step.pass->subpasses.size() == 1)
            continue;
        if (std::string found = missing_path_in(program, step); !found.empty())
            return found;
    }
    return {};
}

} // namespace vksubpass
