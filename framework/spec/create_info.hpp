// The Vulkan structures that spell a render pass value.
#pragma once

#include "spec/render_pass.hpp"

#include <memory>

namespace vksubpass::spec {

// Owns everything that the create info points to.
class RenderPassInfo {
public:
    explicit RenderPassInfo(const RenderPass& pass);
    ~RenderPassInfo();

    // Calls the one of the two functions that the pass asks for.
    VkResult create(VkDevice device, PFN_vkCreateRenderPass create1, PFN_vkCreateRenderPass2 create2,
                    VkRenderPass* handle) const;

private:
    struct Storage;
    std::unique_ptr<Storage> storage_;
};

VkMemoryBarrier2 memory_barrier2(const Masks& masks);

} // namespace vksubpass::spec
