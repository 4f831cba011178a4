// Draws calls that are valid but for a few slips: each choice is made well, except now and then.
#include "base/random.hpp"
#include "fuzz/calls.hpp"
#include "layers/null_driver/identity.hpp"
#include "spec/flag_rules.hpp"

#include <bit>

namespace vksubpass::usage {
namespace {

using namespace spec;

// Neighbours share their features, since a device costs as much as a hundred calls.
constexpr uint64_t calls_per_device = 256;
// Flags of later headers are left out, so that a seed gives the same calls in every build.
constexpr Scope drawn_flags = {.stages = 0x3ff7fffffff, .accesses = 0x3fff0fffffff};
constexpr Stages common_stages = 0x1ffff; // those of Vulkan 1.0

Features draw_features(Random random) {
    using enum Feature;
    Features features;
    for (const Feature feature : {multiview, synchronization2})
        if (!random.one_in(4))
            features.add(feature);
    for (const Feature feature : {geometryShader,
                                  tessellationShader,
                                  maintenance8,
                                  conditionalRendering,
                                  transformFeedback,
                                  taskShader,
                                  meshShader,
                                  attachmentFeedbackLoopLayout,
                                  accelerationStructure,
                                  rayTracingPipeline,
                                  rayQuery,
                                  rayTracingMaintenance1,
                                  micromap,
                                  subpassShading,
                                  invocationMask,
                                  clustercullingShader,
                                  NV_ray_tracing,
                                  EXT_blend_operation_advanced,
                                  NV_device_generated_commands,
                                  EXT_descriptor_buffer,
                                  KHR_video_decode_queue,
                                  KHR_video_encode_queue,
                                  NV_optical_flow,
                                  EXT_conditional_rendering,
                                  EXT_transform_feedback,
                                  EXT_mesh_shader,
                                  KHR_fragment_shading_rate,
                                  EXT_fragment_density_map,
                                  KHR_ray_tracing_pipeline})
        if (random.one_in(3))
            features.add(feature);
    if (!random.one_in(4))
        features.add(random.pick({fragmentDensityMap, attachmentFragmentShadingRate, shadingRateImage}));
    return features;
}

class Drawing {
public:
    Drawing(const Features& features, Random random)
        : random_(random), device_(features), disabled_(device_.disabled_stages()) {}

    Usage usage() {
        const uint32_t lot = random_.below(20);
        const Kind kind = lot < 12 ? Kind::create : lot < 17 ? Kind::barrier : lot < 18 ? Kind::begin : Kind::reuse;
        Usage drawn;
        do {
            // A pass has slips only where its creation is the call.
            slip_odds_ = kind == Kind::create ? random_.pick({12U, 40U, 200U}) : 0;
            drawn = {.pass = pass(kind == Kind::barrier), .features = device_.features};
            slip_odds_ = 12;
            if (kind == Kind::barrier)
                drawn.call = barrier(drawn.pass);
            else if (kind == Kind::begin)
                drawn.call = Begin{.legacy = random_.one_in(2), .queue = random_.pick(null_driver::queue_families)};
            else if (kind == Kind::reuse)
                drawn.call = reuse(drawn.pass);
        } while (!is_fit(drawn));
        return drawn;
    }

private:
    enum class Kind { create, barrier, begin, reuse };

    bool slip() { return slip_odds_ != 0 && random_.one_in(slip_odds_); }

    uint64_t one_of(uint64_t bits) {
        if (bits == 0)
            return 0;
        for (uint32_t skipped = random_.below(std::popcount(bits)); skipped != 0; --skipped)
            bits &= bits - 1;
        return uint64_t{1} << std::countr_zero(bits);
    }

    // `least` of the fitting bits, and up to two more. By a slip, one of them is any bit.
    uint64_t some_of(uint64_t fitting, uint64_t any, uint32_t least) {
        uint64_t bits = 0;
        for (uint32_t count = least + random_.pick({0U, 0U, 1U, 2U}); count != 0; --count)
            bits |= one_of(slip() ? any : fitting);
        return bits;
    }

    Scope scope(Stages fitting, bool wide) {
        const Scope known = wide ? device_.wide : device_.legacy;
        const uint64_t width = wide ? UINT64_MAX : INT32_MAX;
        fitting &= known.stages & drawn_flags.stages & ~disabled_;
        if (random_.one_in(2))
            fitting &= common_stages;
        Scope drawn;
        if (!(device_.features.has(Feature::synchronization2) ? random_.one_in(12) : slip()))
            drawn.stages = some_of(fitting, drawn_flags.stages & width, 1);
        Accesses supported = 0;
        for (const FlagInfo& access : access_table())
            if ((supporting_stages(access.bit) & certain_stages(as_graphics(drawn.stages)) & drawn_flags.stages) != 0)
                supported |= access.bit;
        drawn.accesses = some_of(supported & known.accesses & drawn_flags.accesses, drawn_flags.accesses & width, 0);
        return drawn;
    }

    Masks masks(uint32_t src, uint32_t dst, bool wide) {
        static const Stages graphics = certain_stages(stage::all_graphics) | stage::vertex_input |
                                       stage::pre_rasterization_shaders | stage::all_graphics | stage::all_commands |
                                       stage::top_of_pipe | stage::bottom_of_pipe;
        const Scope before = scope(src == external ? ~Stages{0} : graphics, wide);
        const bool confined = src == dst && has_framebuffer_stage(before.stages) != Answer::no && !slip();
        return {.src = before,
                .dst = scope(confined          ? stage::framebuffer_space
                             : dst == external ? ~Stages{0}
                                               : graphics,
                             wide)};
    }

    VkDependencyFlags flags(const RenderPass& pass, const Dependency& dependency) {
        const bool self = dependency.src == dependency.dst;
        const uint32_t views = dependency.src < pass.subpasses.size() && dependency.dst != external
                                   ? pass.subpasses[dependency.src].view_mask
                                   : 0;
        VkDependencyFlags drawn = 0;
        if (random_.one_in(3) || (self && has_framebuffer_stage(dependency.effective().src.stages) != Answer::no))
            drawn |= by_region;
        if (views != 0 && (random_.one_in(2) || (self && std::popcount(views) > 1)))
            drawn |= view_local;
        if (random_.one_in(8))
            drawn |= one_of(device_.dependency_flags &
                            (VK_DEPENDENCY_DEVICE_GROUP_BIT | VK_DEPENDENCY_FEEDBACK_LOOP_BIT_EXT));
        return slip() ? drawn ^ random_.pick<VkDependencyFlags>(
                                    {by_region, by_region, view_local, view_local, 0x8, 0x20, 1 << 30})
                      : drawn;
    }

    void chain(Dependency& dependency) {
        if (random_.one_in(2))
            dependency.chain.push_back(VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
        if (device_.features.has(Feature::maintenance8) && random_.one_in(6))
            dependency.chain.push_back(VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR);
        if (slip() && random_.one_in(4))
            dependency.chain.push_back(
                random_.pick({VK_STRUCTURE_TYPE_MEMORY_BARRIER, VK_STRUCTURE_TYPE_MEMORY_BARRIER_2}));
        random_.shuffle(dependency.chain);
    }

    Dependency dependency(const RenderPass& pass, bool self) {
        const auto count = static_cast<uint32_t>(pass.subpasses.size());
        Dependency drawn;
        drawn.src = random_.below(count);
        drawn.dst = self ? drawn.src : drawn.src + random_.below(count - drawn.src);
        if (!self && random_.one_in(3))
            (random_.one_in(2) ? drawn.src : drawn.dst) = external;
        if (slip()) {
            const uint32_t index = random_.pick({0U, count - 1, count, external});
            (random_.one_in(2) ? drawn.src : drawn.dst) = index;
        }
        if (!pass.legacy)
            chain(drawn);
        if (drawn.is_chained())
            drawn.barrier = masks(drawn.src, drawn.dst, true);
        if (!drawn.is_chained() || random_.one_in(3))
            drawn.masks = masks(drawn.src, drawn.dst, false);
        drawn.flags = flags(pass, drawn);
        if (((drawn.flags & view_local) != 0 && drawn.src != drawn.dst) || slip())
            drawn.view_offset = random_.pick({0, 1, -1, 31, INT32_MIN});
        return drawn;
    }

    void views(RenderPass& pass) {
        if (device_.features.has(Feature::multiview) ? random_.one_in(2) : slip()) {
            for (Subpass& subpass : pass.subpasses)
                subpass.view_mask =
                    static_cast<uint32_t>(some_of((1U << Usage::max_views) - 1, UINT32_MAX, slip() ? 0 : 1));
            if (random_.one_in(4))
                pass.correlation_masks = {0b011, slip() ? 0b110U : 0b100U};
        } else if (slip()) {
            pass.correlation_masks = {0b1};
        }
    }

    RenderPass pass(bool for_barrier) {
        RenderPass drawn{.legacy = random_.one_in(3)};
        drawn.subpasses.resize(1 + random_.below(for_barrier ? 2 : 4));
        views(drawn);
        if (random_.one_in(for_barrier ? 2 : 8))
            for (size_t index = 0; index < drawn.subpasses.size(); ++index)
                set_role(drawn, index,
                         for_barrier && index == 0 ? Role::color_and_input
                                                   : static_cast<Role>(random_.below(role_count)));
        for (uint32_t count = random_.pick({1U, 1U, 1U, 2U, 2U, 3U, 5U}); count != 0; --count)
            drawn.dependencies.push_back(dependency(drawn, for_barrier && !random_.one_in(6)));
        if (drawn.legacy && slip())
            drawn.multiview_counts = MultiviewCounts{.subpasses = random_.below(4), .dependencies = random_.below(3)};
        return drawn;
    }

    // The scope itself, a part of it, or another.
    Scope near(Scope outer, Scope other) {
        switch (random_.below(10)) {
        case 0:
            return other;
        case 1:
            return {.stages = outer.stages, .accesses = other.accesses};
        case 2:
            return {.stages = one_of(expand_stages(as_graphics(outer.stages)) & drawn_flags.stages)};
        case 3:
            return {.stages = outer.stages, .accesses = one_of(expand_accesses(outer.accesses) & drawn_flags.accesses)};
        default:
            return outer;
        }
    }

    SubpassBarrier barrier(const RenderPass& pass) {
        const Dependency model = random_.pick(pass.dependencies);
        SubpassBarrier drawn{.legacy =
                                 random_.one_in(2) || !(device_.features.has(Feature::synchronization2) || slip())};
        drawn.subpass = model.src != external ? model.src : 0;
        drawn.flags = random_.one_in(6) ? model.flags ^ static_cast<VkDependencyFlags>(one_of(0b111)) : model.flags;
        for (uint32_t count = random_.pick({1U, 1U, 1U, 1U, 2U, 2U, 0U}); count != 0; --count) {
            const Masks outer = random_.one_in(4) ? random_.pick(pass.dependencies).effective() : model.effective();
            const Masks other = masks(0, 0, !drawn.legacy);
            drawn.barriers.push_back({.src = near(outer.src, other.src), .dst = near(outer.dst, other.dst)});
        }
        if (!pass.attachments.empty() && random_.one_in(2))
            drawn.kind = slip() ? SubpassBarrier::Kind::buffer : SubpassBarrier::Kind::image;
        return drawn;
    }

    Reuse reuse(const RenderPass& pass) {
        Reuse drawn = {.object = static_cast<Reuse::Object>(random_.below(3)), .made_for = pass};
        std::vector<Dependency>& dependencies = drawn.made_for.dependencies;
        Dependency& changed = dependencies[random_.below(dependencies.size())];
        const Masks other = masks(changed.src, changed.dst, changed.is_chained());
        Masks& effective = changed.is_chained() ? changed.barrier : changed.masks;
        switch (random_.below(8)) {
        case 0:
            effective.src = other.src;
            break;
        case 1:
            effective.dst = other.dst;
            break;
        case 2:
            changed.flags ^= one_of(0b111);
            break;
        case 3:
            changed = dependency(pass, false);
            break;
        case 4:
            random_.shuffle(dependencies);
            break;
        case 5:
            views(drawn.made_for);
            break;
        default:
            drawn.made_for.legacy = random_.one_in(2);
        }
        return drawn;
    }

    Random random_;
    Vocabulary device_;
    Stages disabled_;
    uint32_t slip_odds_ = 0; // one choice in so many is made badly; 0 for none
};

} // namespace

Usage generate(uint64_t seed, uint64_t index) {
    return Drawing(draw_features(Random(~seed, index / calls_per_device)), Random(seed, index)).usage();
}

} // namespace vksubpass::usage
