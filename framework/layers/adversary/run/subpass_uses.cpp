#include "layers/adversary/run/subpass_uses.hpp"

namespace vksubpass::adversary {
namespace {

using Tests = VkPipelineDepthStencilStateCreateInfo;

constexpr spec::Accesses test_read = memory::depth_stencil_attachment_read;
constexpr spec::Accesses test_write = memory::depth_stencil_attachment_write;

bool compares(VkCompareOp op) {
    return op != VK_COMPARE_OP_ALWAYS && op != VK_COMPARE_OP_NEVER;
}

spec::Accesses depth_accesses(const Tests& tests) {
    const bool reads = tests.depthBoundsTestEnable || (tests.depthTestEnable && compares(tests.depthCompareOp));
    return (reads ? test_read : 0) | (tests.depthTestEnable && tests.depthWriteEnable ? test_write : 0);
}

spec::Accesses stencil_accesses(const Tests& tests) {
    spec::Accesses accesses = 0;
    for (const VkStencilOpState& face : {tests.front, tests.back}) {
        accesses |= compares(face.compareOp) ? test_read : 0;
        for (const VkStencilOp op : {face.failOp, face.passOp, face.depthFailOp}) {
            const bool overwrites = op == VK_STENCIL_OP_ZERO || op == VK_STENCIL_OP_REPLACE;
            if (op != VK_STENCIL_OP_KEEP && face.writeMask != 0)
                accesses |= test_write | (overwrites ? 0 : test_read);
        }
    }
    return tests.stencilTestEnable ? accesses : 0;
}

// The box around some rectangles.
Footprint bounds_of(std::span<const VkRect2D> rects) {
    Footprint box = {.x = {.begin = UINT64_MAX, .end = 0}, .y = {.begin = UINT64_MAX, .end = 0}};
    const auto widen = [](Range& range, int32_t offset, uint32_t size) {
        range = {.begin = std::min<uint64_t>(range.begin, offset),
                 .end = std::max(range.end, static_cast<uint64_t>(offset) + size)};
    };
    for (const VkRect2D& rect : rects) {
        widen(box.x, rect.offset.x, rect.extent.width);
        widen(box.y, rect.offset.y, rect.extent.height);
    }
    return box;
}

class SubpassUses {
public:
    SubpassUses(const BeginPass& begin, uint32_t subpass, const Action& action)
        : begin_(begin), pass_(begin.pass->info), subpass_(pass_.subpasses.at(subpass)), action_(action),
          scissors_(bounds_of(action.draw.scissors)) {}

    void add_given(Use use) {
        for (const spec::Reference& reference : subpass_.references()) {
            for (const AttachmentAspect& part : aspects_of(begin_, reference.attachment)) {
                if (part.resource == use.access.resource && (part.layers & use.access.layers) != 0)
                    return add_shader_use(use, reference, part);
            }
        }
        refuse_if(use.feedback_layout && use.footprint.happens, Unmodelled::feedback_layout);
        add_in_every_view(use);
    }

    void add_clears() {
        for (const VkClearRect& rect : action_.cleared_rects) {
            const Footprint box = bounds_of({&rect.rect, 1});
            const uint32_t layers = layer_bits(rect.baseArrayLayer, rect.layerCount);
            for (const VkClearAttachment& clear : action_.cleared) {
                if (clear.aspectMask != VK_IMAGE_ASPECT_COLOR_BIT) {
                    add_output(subpass_.depth_stencil, clear.aspectMask,
                               stage::early_fragment_tests | stage::late_fragment_tests, test_write, box, layers);
                } else if (clear.colorAttachment < subpass_.colors.size()) {
                    add_output(subpass_.colors[clear.colorAttachment], clear.aspectMask, stage::color_attachment_output,
                               memory::color_attachment_write, box, layers);
                }
            }
        }
    }

    void add_fragment_operations() {
        const Pipeline& pipeline = *action_.pipeline;
        for (size_t index = 0; index < std::min(pipeline.colors.size(), subpass_.colors.size()); ++index) {
            add_output(subpass_.colors[index], VK_IMAGE_ASPECT_COLOR_BIT, stage::color_attachment_output,
                       pipeline.colors[index], scissors_);
        }

        add_test(VK_IMAGE_ASPECT_DEPTH_BIT, pipeline.test_stages, depth_accesses(action_.draw.tests));
        add_test(VK_IMAGE_ASPECT_STENCIL_BIT, pipeline.test_stages, stencil_accesses(action_.draw.tests));
        add_map(subpass_.shading_rate, stage::fragment_shading_rate_attachment,
                memory::fragment_shading_rate_attachment_read);
        add_map(pass_.density_map, stage::fragment_density_process, memory::fragment_density_map_read);
    }

    std::vector<Use> uses;

private:
    // With an attachment, each view keeps to its own layer of it. Without multiview, `layers` count from its first.
    void add_in_every_view(Use use, const spec::Binding* attachment = nullptr, uint32_t layers = spec::all_layers) {
        for (uint32_t views = std::max(subpass_.view_mask, 1U); views != 0; views &= views - 1) {
            use.access.view = std::countr_zero(views);
            if (attachment != nullptr) {
                const uint32_t drawn = subpass_.view_mask != 0 ? 1U << use.access.view : layers;
                use.access.layers = (drawn << attachment->base_layer) & attachment->layers;
            }
            uses.push_back(use);
        }
    }

    [[nodiscard]] bool in_rasterization_order(VkImageAspectFlagBits aspect) const {
        if (aspect == VK_IMAGE_ASPECT_COLOR_BIT)
            return action_.pipeline && action_.pipeline->colors_in_rasterization_order;
        const VkPipelineDepthStencilStateCreateFlags flag =
            aspect == VK_IMAGE_ASPECT_DEPTH_BIT
                ? VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT
                : VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_BIT_EXT;
        return (action_.draw.tests.flags & flag) != 0;
    }

    // Whether the pass's copy of an aspect is the same as its memory from beginning to end.
    [[nodiscard]] bool stays_unchanged(uint32_t attachment, VkImageAspectFlagBits aspect) const {
        for (const spec::Subpass& subpass : pass_.subpasses) {
            for (const spec::Reference& use : subpass.references()) {
                if (use.attachment == attachment && !spec::is_read_only(use.layout_of(aspect), aspect))
                    return false;
            }
        }
        return pass_.attachments[attachment].load_op_of(aspect) == VK_ATTACHMENT_LOAD_OP_LOAD &&
               pass_.attachments[attachment].store_op_of(aspect) != VK_ATTACHMENT_STORE_OP_DONT_CARE;
    }

    // A shader that samples an attachment reads the pass's copy, if the pass can change it.
    void add_shader_use(Use use, const spec::Reference& reference, const AttachmentAspect& part) {
        if (use.access.scope.accesses == memory::input_attachment_read) {
            use.access.attachment = true;
            use.access.rasterization_order = in_rasterization_order(part.aspect);
            use.footprint = {.x = scissors_.x, .y = scissors_.y, .happens = use.footprint.happens};
            return add_in_every_view(use, &begin_.attachments[reference.attachment].binding);
        }
        use.access.attachment = !stays_unchanged(reference.attachment, part.aspect);
        if (!use.access.attachment)
            return add_in_every_view(use);
        // It would be invalid for the shader to pick this element of its array, or this mip level.
        if (!use.footprint.happens && !use.feedback_layout &&
            !spec::is_read_only(reference.layout_of(part.aspect), part.aspect))
            return;
        // The view's other layers are ordinary memory.
        const uint32_t others = use.access.layers & ~part.layers;
        use.access.layers &= part.layers;
        add_in_every_view(use);
        use.access = {.resource = part.resource, .scope = use.access.scope, .layers = others};
        use.footprint.happens = false;
        if (others != 0)
            add_in_every_view(use);
    }

    void add_output(const spec::Reference& reference, VkImageAspectFlags aspects, spec::Stages stages,
                    spec::Accesses accesses, const Footprint& box, uint32_t layers = spec::all_layers) {
        for (const AttachmentAspect& part : aspects_of(begin_, reference.attachment)) {
            for (spec::Accesses left = (part.aspect & aspects) != 0 ? accesses : 0; left != 0; left &= left - 1) {
                const spec::Access access = {.resource = part.resource,
                                             .scope = {.stages = stages, .accesses = left & ~(left - 1)},
                                             .attachment = true,
                                             .rasterization_order = in_rasterization_order(part.aspect)};
                add_in_every_view({.access = access, .footprint = box},
                                  &begin_.attachments[reference.attachment].binding, layers);
            }
        }
    }

    // In a read-only layout, a valid pipeline can name a stencil write only for faces that it culls.
    void add_test(VkImageAspectFlagBits aspect, spec::Stages stages, spec::Accesses accesses) {
        const bool read_only = spec::is_read_only(subpass_.depth_stencil.layout_of(aspect), aspect);
        add_output(subpass_.depth_stencil, aspect, stages, read_only ? accesses & test_read : accesses, scissors_);
    }

    void add_map(const spec::Reference& reference, spec::Stages stages, spec::Accesses accesses) {
        for (const AttachmentAspect& part : aspects_of(begin_, reference.attachment)) {
            add_in_every_view({.access = {.resource = part.resource,
                                          .scope = {.stages = stages, .accesses = accesses},
                                          .layers = begin_.attachments[reference.attachment].binding.layers}});
        }
    }

    const BeginPass& begin_;
    const spec::RenderPass& pass_;
    const spec::Subpass& subpass_;
    const Action& action_;
    Footprint scissors_;
};

} // namespace

std::vector<AttachmentAspect> aspects_of(const BeginPass& begin, uint32_t attachment) {
    if (attachment == VK_ATTACHMENT_UNUSED)
        return {};
    const spec::Binding& binding = begin.attachments.at(attachment).binding;
    uint32_t views = 0;
    for (const spec::Subpass& subpass : begin.pass->info.subpasses)
        views |= subpass.view_mask;
    const uint32_t layers = views != 0 ? (views << binding.base_layer) & binding.layers : binding.layers;
    if (binding.stencil_resource != spec::nowhere) {
        return {{.aspect = VK_IMAGE_ASPECT_DEPTH_BIT, .resource = binding.resource, .layers = layers},
                {.aspect = VK_IMAGE_ASPECT_STENCIL_BIT, .resource = binding.stencil_resource, .layers = layers}};
    }
    const auto only = static_cast<VkImageAspectFlagBits>(spec::aspects_of(begin.attachments[attachment].format));
    return {{.aspect = only, .resource = binding.resource, .layers = layers}};
}

std::vector<Use> uses_in_subpass(const BeginPass& begin, uint32_t subpass, const Action& action,
                                 std::span<const Use> uses) {
    SubpassUses all(begin, subpass, action);
    for (const Use& use : uses)
        all.add_given(use);
    all.add_clears();
    if (action.is_draw() && !action.draw.discards)
        all.add_fragment_operations();
    return std::move(all.uses);
}

} // namespace vksubpass::adversary
