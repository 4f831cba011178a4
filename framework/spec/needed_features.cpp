// The least features that make the flags of a render pass or a barrier valid.
#include "spec/flag_rules.hpp"

namespace vksubpass::spec {
namespace {

class Needs {
public:
    void add(const Masks& masks, bool wide) {
        for (const Scope scope : {masks.src, masks.dst}) {
            used_ = used_ | scope;
            if (wide || scope.stages == 0)
                features_.add(Feature::synchronization2);
            if (needs_ray_query(scope) != Answer::no && wide)
                features_.add(Feature::rayQuery);
        }
    }

    void add(const RenderPass& pass) {
        if (std::ranges::any_of(pass.subpasses, &Subpass::view_mask))
            features_.add(Feature::multiview);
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
            if ((needs_ray_query(masks.src) | needs_ray_query(masks.dst)) != Answer::no)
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
