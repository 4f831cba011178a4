// The faults as rewrites of render passes, without a device.
#include "base/random.hpp"
#include "layers/fault/rewrite.hpp"
#include "spec/rules.hpp"

#include <gtest/gtest.h>
#include <set>

namespace vksubpass::fault {
namespace {

layer::FaultInfo named(const std::string& name) {
    const std::vector<layer::FaultInfo> faults = layer::fault_list();
    return faults.at(std::ranges::find(faults, name, &layer::FaultInfo::name) - faults.begin());
}

spec::Scope random_scope(Random& random, bool legacy) {
    spec::Scope scope;
    for (int count = random.between(1, 2); count > 0; --count) {
        const spec::FlagInfo access = random.pick(spec::access_table());
        const spec::FlagInfo stage = random.pick(spec::stage_table());
        scope.stages |= stage.bit;
        scope.accesses |= (access.supported_by & stage.bit) != 0 ? access.bit : memory::memory_write;
    }
    return legacy ? spec::to_legacy(scope) : scope;
}

// Grows a valid pass by keeping each random dependency that leaves it valid.
spec::RenderPass random_pass(Random& random) {
    const uint32_t views = random.one_in(2) ? 3 : 0;
    const spec::Subpass user = {.view_mask = views, .colors = {{0}}, .depth_stencil = {1}};
    spec::RenderPass pass = {
        .legacy = random.one_in(3),
        .attachments = {{.initial_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL},
                        {.format = VK_FORMAT_D16_UNORM, .final_layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL}},
        .subpasses = {user, {.view_mask = views & 1, .preserves = {0, 1}}, user},
        .dependencies = {{0, 1, {{stage::all_graphics}, {stage::all_graphics}}},
                         {1, 2, {{stage::all_graphics}, {stage::all_graphics}}}}};
    for (int attempt = 0; attempt < 60; ++attempt) {
        spec::Dependency dependency = {.src = random.pick({external, 0U, 1U, 2U}),
                                       .dst = random.pick({external, 0U, 1U, 2U}),
                                       .masks = {random_scope(random, true), random_scope(random, true)},
                                       .flags = random.pick({0U, by_region, view_local})};
        dependency.view_offset = dependency.flags == view_local ? random.between(-2, 2) : 0;
        if (!pass.legacy && random.one_in(2)) {
            dependency.chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2};
            dependency.barrier = {random_scope(random, false), random_scope(random, false)};
        }
        pass.dependencies.push_back(dependency);
        if (!spec::check(pass, spec::features_for(pass)).valid())
            pass.dependencies.pop_back();
    }
    return pass;
}

TEST(Faults, HaveDistinctPlainNames) {
    std::set<std::string> names;
    for (const layer::FaultInfo& fault : layer::fault_list()) {
        EXPECT_TRUE(names.insert(fault.name).second) << fault.name;
        EXPECT_EQ(fault.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"), std::string::npos);
    }
}

TEST(Faults, LeaveAValidPassValid) {
    size_t dependencies = 0;
    for (uint32_t index = 0; index < 100; ++index) {
        Random random(1, index);
        const spec::RenderPass pass = random_pass(random);
        const Features features = spec::features_for(pass);
        dependencies += pass.dependencies.size();
        for (const layer::FaultInfo& fault : layer::fault_list()) {
            const spec::RenderPass faulty = rewrite(fault, pass).pass;
            ASSERT_EQ(spec::check(faulty, features).broken, std::vector<std::string>())
                << fault.name << "\n"
                << describe(pass) << describe(faulty);
        }
    }
    EXPECT_GT(dependencies, 400U);
}

TEST(Faults, LoseAStageTogetherWithTheAccessesThatOnlyItMakes) {
    const spec::Scope shader = {stage::fragment_shader, memory::shader_write};
    const spec::Scope color = {stage::color_attachment_output, memory::color_attachment_write};
    const spec::RenderPass pass = {.subpasses = {{}, {}}, .dependencies = {{0, 1, {shader | color, color}}}};
    EXPECT_EQ(rewrite(named("lose_src_color_attachment_output"), pass).pass.dependencies.at(0).masks,
              (spec::Masks{shader, color}));
}

TEST(Faults, RemoveAnIgnoredDependencyUnlessARuleRequiresIt) {
    const spec::Scope color = {stage::color_attachment_output, memory::color_attachment_write};
    spec::RenderPass pass = {.attachments = {{}},
                             .subpasses = {{.colors = {{0}}}, {.preserves = {0}}},
                             .dependencies = {{0, 1, {color, color}}}};
    const spec::RenderPass without = rewrite(named("ignore_internal"), pass).pass;
    EXPECT_TRUE(without.dependencies.empty());
    EXPECT_TRUE(spec::check(without, {}).valid());
    pass.subpasses[1] = pass.subpasses[0];
    EXPECT_EQ(rewrite(named("ignore_internal"), pass).pass.dependencies.size(), 1U);
}

TEST(Faults, StrikeOnlyBesideTheirKind) {
    const spec::Scope color = {.stages = stage::color_attachment_output, .accesses = memory::color_attachment_write};
    const spec::RenderPass plain = {.attachments = {{}},
                                    .subpasses = {{.colors = {{0}}}},
                                    .dependencies = {{.src = external, .dst = 0, .masks = {color, color}}}};
    const PassInstance small = {.views = {{}}, .width = 32, .height = 32};
    const auto struck = [&](const spec::RenderPass& pass, const PassInstance& instance) {
        std::vector<std::string> names;
        for (const layer::FaultInfo& fault : layer::fault_list()) {
            if (layer::is_among(fault.site, layer::Site::load_clear, layer::Site::depth_comparison) &&
                rewrite(fault, pass).pass != pass &&
                (!depends_on_instance(fault.site) || is_site(fault.site, pass, instance)))
                names.push_back(fault.name);
        }
        return names;
    };
    using Names = std::vector<std::string>;
    EXPECT_EQ(struck(plain, small), Names());
    EXPECT_EQ(struck(plain, {.views = {{.mip_level = 1}}}), Names{"ignore_beside_mip_level"});
    spec::RenderPass changed = plain;
    changed.attachments[0].store_op = VK_ATTACHMENT_STORE_OP_NONE;
    EXPECT_EQ(struck(changed, small), Names{"ignore_beside_store_none"});
    changed.attachments = {{}, {.format = VK_FORMAT_R8G8B8A8_SRGB}};
    EXPECT_EQ(struck(changed, small), Names{"ignore_beside_unused_attachment"});
}

TEST(Faults, KeepTheSourceStagesOfAWaitForEvents) {
    const layer::Barriers wait = layer::decode(
        layer::LegacyBarriers{.source = VK_PIPELINE_STAGE_TRANSFER_BIT, .destination = VK_PIPELINE_STAGE_TRANSFER_BIT});
    const layer::LegacyBarriers faulty = layer::encode_legacy(*rewrite(named("ignore_event1"), wait, {.event = true}));
    EXPECT_EQ(faulty.source, VK_PIPELINE_STAGE_TRANSFER_BIT);
    EXPECT_EQ(faulty.destination, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT);
}

TEST(Faults, DropOnlyTheBarriersAtTheirSite) {
    const layer::FaultInfo fault = named("ignore_subpass_barrier2");
    EXPECT_FALSE(rewrite(fault, {.legacy = false}, {.in_pass = true}));
    EXPECT_TRUE(rewrite(fault, {.legacy = true}, {.in_pass = true}));
}

} // namespace
} // namespace vksubpass::fault
