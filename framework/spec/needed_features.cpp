// The least features that make a render pass or a barrier valid.
#include "spec/flag_rules.hpp"

namespace vksubpass::spec {
namespace {

// By the text of any release. In other stages the read is invalid with ray queries too.
bool reads_structure_in_shader(Scope scope) {
    const bool possible = (expand_stages(scope.stages) & supporting_stages(memory::acceleration_structure_read)) != 0;
    return needs_ray_query(scope, since::structure_read_stages - 1) != Answer::no ||
           (possible && needs_ray_query(scope, modelled_release) != Answer::no);
}

class Needs {
public:
    void add(const Masks& masks, bool wide) {
        for (const Scope scope : {masks.src, masks.dst}) {
            used_ = used_ | scope;
            if (wide || scope.stages == 0)
                features_.add(Feature::synchronization2);
            if (wide && reads_structure_in_shader(scope))
                features_.add(Feature::rayQuery);
        }
    }

    void add(const RenderPass& pass) {
        if (pass.all_views() != 0)
            features_.add(Feature::multiview);
        for (const Attachment& attachment : pass.attachments)
            add(attachment);
        for (const Subpass& subpass : pass.subpasses)
            add(subpass);
        if (pass.density_map.used())
            features_.add(Feature::fragmentDensityMap);
        for (const Dependency& dependency : pass.dependencies) {
            add(dependency.masks, false);
            if (dependency.is_chained())
                add(dependency.barrier, true);
            if (std::ranges::count(dependency.chain, VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR) != 0)
                features_.add(Feature::maintenance8);
            flags_ |= dependency.flags;
        }
    }

    void add(const SubpassBarrier& barrier) {
        for (const Masks& masks : barrier.effective()) {
            add(masks, !barrier.legacy);
            if (reads_structure_in_shader(masks.src) || reads_structure_in_shader(masks.dst))
                features_.add(Feature::rayQuery);
        }
        if (!barrier.legacy)
            features_.add(Feature::synchronization2);
        flags_ |= barrier.flags;
    }

    Features take() {
        for (const StageFeature& row : stage_features())
            if ((used_.stages & row.stages) != 0)
                features_.add(row.feature);
        // Each flag that is still unknown takes the first feature that brings it.
        auto missing = unknown(features_);
        for (const FeatureInfo& info : feature_table()) {
            if (missing == Unknown{})
                break;
            if (const auto fewer = unknown(features_ | Features{info.feature}); fewer != missing) {
                features_.add(info.feature);
                missing = fewer;
            }
        }
        // No device may have both features, so one that only an access asked for makes way for its extension.
        if (features_.has(Feature::fragmentDensityMap) && features_.has(Feature::attachmentFragmentShadingRate)) {
            const Feature dropped = (used_.stages & stage::fragment_density_process) != 0
                                        ? Feature::attachmentFragmentShadingRate
                                        : Feature::fragmentDensityMap;
            features_.remove(dropped);
            features_.add(*feature_named(info_of(dropped).extension));
        }
        return features_;
    }

private:
    using Unknown = std::pair<Scope, VkDependencyFlags>;

    void add(const Attachment& attachment) {
        features_ |= features_for(attachment.initial_layout) | features_for(attachment.final_layout);
        if (attachment.stencil_initial_layout || attachment.stencil_final_layout) {
            features_ |= features_for(attachment.initial_layout_of(VK_IMAGE_ASPECT_STENCIL_BIT)) |
                         features_for(attachment.final_layout_of(VK_IMAGE_ASPECT_STENCIL_BIT));
            features_.add(Feature::separateDepthStencilLayouts);
        }
        // More drivers have the EXT than the KHR.
        const bool stencil = (aspects_of(attachment.format) & VK_IMAGE_ASPECT_STENCIL_BIT) != 0;
        if (attachment.load_op == VK_ATTACHMENT_LOAD_OP_NONE || attachment.store_op == VK_ATTACHMENT_STORE_OP_NONE ||
            (stencil && (attachment.stencil_load_op == VK_ATTACHMENT_LOAD_OP_NONE ||
                         attachment.stencil_store_op == VK_ATTACHMENT_STORE_OP_NONE)))
            features_.add(Feature::EXT_load_store_op_none);
    }

    void add(const Subpass& subpass) {
        constexpr std::pair<VkSubpassDescriptionFlags, Feature> by_flag[] = {
            {VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_BIT_EXT,
             Feature::rasterizationOrderColorAttachmentAccess},
            {VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT,
             Feature::rasterizationOrderDepthAttachmentAccess},
            {VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_BIT_EXT,
             Feature::rasterizationOrderStencilAttachmentAccess},
            {custom_resolve | VK_SUBPASS_DESCRIPTION_FRAGMENT_REGION_BIT_QCOM, Feature::customResolve}};
        for (const auto& [flags, feature] : by_flag) {
            if ((subpass.flags & flags) != 0)
                features_.add(feature);
        }
        for (const Reference& reference : subpass.references()) {
            features_ |= features_for(reference.layout);
            if (reference.stencil_layout)
                features_ |= features_for(*reference.stencil_layout) | Features{Feature::separateDepthStencilLayouts};
        }
        if (subpass.depth_stencil_resolve.used())
            features_.add(Feature::KHR_depth_stencil_resolve);
        if (subpass.shading_rate.used())
            features_.add(Feature::attachmentFragmentShadingRate);
    }

    [[nodiscard]] Unknown unknown(const Features& features) const {
        const Vocabulary known(features);
        return {{used_.stages & ~known.wide.stages, used_.accesses & ~known.wide.accesses},
                flags_ & ~known.dependency_flags};
    }

    Features features_;
    Scope used_;
    VkDependencyFlags flags_ = 0;
};

} // namespace

Features features_for(VkImageLayout layout) {
    switch (layout) {
    case VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL:
    case VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL:
        return {Feature::separateDepthStencilLayouts};
    case VK_IMAGE_LAYOUT_ATTACHMENT_OPTIMAL:
    case VK_IMAGE_LAYOUT_READ_ONLY_OPTIMAL:
        return {Feature::synchronization2};
    case VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT:
        return {Feature::attachmentFeedbackLoopLayout};
    default:
        return {};
    }
}

Features features_for(const RenderPass& pass) {
    Needs needs;
    needs.add(pass);
    return needs.take();
}

Features features_for(const RenderPass& pass, const SubpassBarrier& barrier) {
    Needs needs;
    needs.add(pass);
    needs.add(barrier);
    return needs.take();
}

} // namespace vksubpass::spec
