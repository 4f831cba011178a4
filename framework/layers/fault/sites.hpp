// Where each fault strikes. Pure.
#pragma once

#include "layers/fault_list.hpp"
#include "layers/plumbing/decode.hpp"

namespace vksubpass::fault {

// What is known of a render pass only once it has a framebuffer and pipelines.
struct PassInstance {
    struct View {
        bool shares_memory = false;
        VkImageUsageFlags usage = 0;
        uint32_t mip_level = 0;
        uint32_t base_layer = 0;
    };

    std::vector<View> views; // none if the framebuffer is imageless
    bool imageless = false;
    uint32_t width = 0;
    uint32_t height = 0;
    uint32_t layers = 1;
    bool writes_compared_depth = false;
};

struct BarrierContext {
    bool in_pass = false;
    bool secondary = false;
    bool event = false;    // the barriers are those of an event
    bool blending = false; // in the bound pipeline
    bool multisampled = false;
};

bool depends_on_instance(layer::Site site);

// For one of the pass's dependencies. A site that depends on the instance has them all.
bool is_site(layer::Site site, const spec::RenderPass& pass, size_t index);
bool is_site(layer::Site site, const spec::RenderPass& pass, const PassInstance& instance);
bool is_site(layer::Site site, const layer::Barriers& barriers, BarrierContext context);

// How a subpass uses an attachment, if it does.
std::optional<spec::Reference> use_in(const spec::Subpass& subpass, uint32_t attachment);
// Whether it leads from one subpass to another.
bool is_internal(const spec::Dependency& dependency);

} // namespace vksubpass::fault
