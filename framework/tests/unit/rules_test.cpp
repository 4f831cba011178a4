// The valid-usage model on inputs whose answer is read from the specification, and the judge on made-up messages.
#include "judges/usage_check.hpp"
#include "spec/flag_rules.hpp"

#include <gtest/gtest.h>

namespace vksubpass {
namespace {

using namespace spec;

constexpr Scope vertex{stage::vertex_shader}, fragment{stage::fragment_shader};
const Features sync2{Feature::synchronization2};

template <class Names>
std::string listed(Names names) {
    std::ranges::sort(names);
    std::string text;
    for (const auto& name : names)
        text.append(text.empty() ? "" : " ").append(name);
    return text;
}

std::string numbers(std::vector<std::string> vuids) {
    for (std::string& vuid : vuids)
        vuid.erase(0, vuid.rfind('-') + 1);
    return listed(vuids);
}

RenderPass pass_with(Dependency dependency, bool legacy = false) {
    return {.legacy = legacy, .subpasses = {{}, {}}, .dependencies = {std::move(dependency)}};
}

Dependency chained(uint32_t src, uint32_t dst, Masks masks) {
    return {.src = src, .dst = dst, .chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2}, .barrier = masks};
}

TEST(Rules, EachApiHasItsOwnNames) {
    const Dependency backward{1, 0, {vertex, vertex}};
    EXPECT_EQ(listed(check(pass_with(backward), {}).broken), "VUID-VkSubpassDependency2-srcSubpass-03084");
    EXPECT_EQ(listed(check(pass_with(backward, true), {}).broken), "VUID-VkSubpassDependency-srcSubpass-00864");
}

TEST(Rules, ASelfDependencyNeedsByRegionOnlyBetweenFramebufferStages) {
    EXPECT_EQ(numbers(check(pass_with({0, 0, {vertex | fragment, fragment}}), {}).broken), "02245");
    EXPECT_TRUE(check(pass_with({0, 0, {{}, fragment}}), sync2).valid());
    EXPECT_TRUE(check(pass_with(chained(0, 0, {vertex, fragment})), sync2).valid());
    const Validity compound = check(pass_with({0, 0, {{stage::all_graphics}, fragment}}), {});
    EXPECT_EQ(listed(compound.broken), "");
    EXPECT_EQ(numbers(compound.unclear), "02245");
}

TEST(Rules, AllCommandsIsAllGraphicsInASubpassAndUnclearOutside) {
    constexpr Masks masks{{stage::all_commands, memory::transfer_write}, fragment};
    EXPECT_EQ(numbers(check(pass_with({0, 1, masks}), {}).broken), "03088");
    const Validity outside = check(pass_with({external, 0, masks}), {});
    EXPECT_EQ(listed(outside.broken), "");
    EXPECT_EQ(numbers(outside.unclear), "03088");
}

TEST(Rules, AChainedFaultGoesByEitherName) {
    EXPECT_EQ(listed(check(pass_with(chained(0, 1, {{stage::geometry_shader}, fragment})), sync2).broken),
              "VUID-VkMemoryBarrier2-srcStageMask-03929 VUID-VkSubpassDependency2-srcStageMask-04090");
}

TEST(Rules, ABarrierIsComparedWithItsDependencyByScope) {
    const auto judged = [](Masks dependency, Masks barrier) {
        return check(pass_with({0, 0, dependency, by_region}),
                     SubpassBarrier{.flags = by_region, .barriers = {barrier}}, sync2);
    };
    constexpr Scope vertex_write{vertex.stages, memory::shader_write},
        fragment_write{fragment.stages, memory::shader_write};
    EXPECT_TRUE(judged({fragment, fragment}, {vertex, fragment}).valid());
    EXPECT_TRUE(judged({{vertex.stages, memory::memory_write}, fragment}, {vertex_write, fragment}).valid());
    EXPECT_EQ(numbers(judged({vertex, fragment}, {fragment, fragment}).broken), "07889");
    EXPECT_EQ(numbers(judged({fragment_write, fragment}, {vertex_write, fragment}).broken), "07889");
}

TEST(Rules, ABarrierIsUnclearWhereItsScopeMayExceedItsDependency) {
    const auto judged = [](VkDependencyFlags outer, const SubpassBarrier& barrier) {
        return check(pass_with({0, 0, {vertex, {vertex.stages, memory::memory_read}}, outer}), barrier, sync2);
    };
    constexpr VkDependencyFlags group = VK_DEPENDENCY_DEVICE_GROUP_BIT;
    EXPECT_TRUE(judged(group, {.barriers = {{vertex, vertex}}}).valid());
    EXPECT_EQ(numbers(judged(0, {.flags = group, .barriers = {{vertex, vertex}}}).unclear), "07889");
    EXPECT_EQ(numbers(judged(0, {.barriers = {{vertex, {vertex.stages, memory::index_read}}}}).unclear), "07889");
}

TEST(Rules, TheWideTwinOfAFlagMayNeedNoExtension) {
    const auto judged = [](Stages stages) {
        return check(pass_with(chained(external, 0, {{stages}, fragment})), sync2);
    };
    EXPECT_EQ(numbers(judged(VK_PIPELINE_STAGE_2_COMMAND_PREPROCESS_BIT_NV).broken), "");
    EXPECT_EQ(numbers(judged(VK_PIPELINE_STAGE_2_COMMAND_PREPROCESS_BIT_NV).unclear), "parameter parameter");
    EXPECT_EQ(numbers(judged(VK_PIPELINE_STAGE_2_VIDEO_DECODE_BIT_KHR).broken), "parameter parameter");
}

TEST(Rules, TheNeededFeaturesMakeEachStageValidAndNoneIsSpare) {
    for (const FlagInfo& flag : stage_table()) {
        if ((flag.bit & Vocabulary(all_features()).wide.stages) == 0)
            continue;
        const RenderPass pass = pass_with(chained(external, 0, {{flag.bit}, fragment}));
        const Features needed = features_for(pass);
        EXPECT_TRUE(check(pass, needed).valid()) << flag.name;
        for (const Feature feature : needed.list()) {
            Features fewer = needed;
            fewer.remove(feature);
            EXPECT_FALSE(check(pass, fewer).valid()) << flag.name << " without " << name_of(feature);
        }
    }
}

TEST(Rules, ExtensionsAreLeftOutOnceTheyAreCore) {
    const Features wanted{Feature::synchronization2, Feature::KHR_depth_stencil_resolve};
    EXPECT_EQ(listed(extensions_for(wanted, VK_API_VERSION_1_1)),
              "VK_KHR_create_renderpass2 VK_KHR_depth_stencil_resolve VK_KHR_synchronization2");
    EXPECT_EQ(listed(extensions_for(wanted, VK_API_VERSION_1_2)), "VK_KHR_synchronization2");
    EXPECT_EQ(listed(extensions_for(wanted, VK_API_VERSION_1_3)), "");
}

Usage chained_from(Scope source, Features features) {
    const Dependency dependency = {
        .src = external, .chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2}, .barrier = {source, fragment}};
    return {.pass = pass_with(dependency), .features = features | sync2};
}

TEST(Releases, EachIsJudgedByItsOwnText) {
    const Usage micromap = chained_from({VK_PIPELINE_STAGE_2_MICROMAP_BUILD_BIT_EXT}, {Feature::EXT_opacity_micromap});
    EXPECT_EQ(numbers(check(micromap, 312).broken), "");
    EXPECT_EQ(numbers(check(micromap, 350).broken), "10753");
    EXPECT_EQ(numbers(check(micromap, 351).broken), "11541");

    // Without ray queries, a shader stage was once forbidden. Now it does no harm beside a stage that needs none.
    const auto read_in = [](Stages stages) {
        return chained_from({stages, memory::acceleration_structure_read}, {Feature::accelerationStructure});
    };
    EXPECT_EQ(numbers(check(read_in(stage::fragment_shader | stage::acceleration_structure_build), 349).broken),
              "06256");
    EXPECT_TRUE(check(read_in(stage::fragment_shader | stage::acceleration_structure_build), 350).valid());
    EXPECT_EQ(numbers(check(read_in(stage::draw_indirect), 349).broken), "03088 03927");
    EXPECT_EQ(numbers(check(read_in(stage::draw_indirect), 350).broken), "03088 06256");

    const Usage all_commands = {.pass = pass_with({0, 1, {{stage::all_commands}, fragment}})};
    EXPECT_EQ(numbers(check(all_commands, 314).unclear), "03054");
    EXPECT_TRUE(check(all_commands, 315).valid());
}

TEST(Releases, ACallIsSkippedOnlyIfAllThatItBreaksIsNewer) {
    const Features extension = {Feature::KHR_acceleration_structure};
    EXPECT_EQ(newer_than(chained_from({stage::acceleration_structure_build}, extension), 313), "");
    EXPECT_NE(newer_than(chained_from({stage::acceleration_structure_build}, extension), 312), "");
    EXPECT_EQ(newer_than(chained_from({stage::acceleration_structure_build | stage::geometry_shader}, extension), 312),
              "");
    EXPECT_EQ(newer_than(chained_from(vertex, {Feature::maintenance8}), 304), "maintenance8");
}

TEST(Releases, APassThatWasNotYetValidIsNotHeldAgainstALayer) {
    const RenderPass inside = pass_with({0, 1, {{stage::all_commands}, fragment}});
    EXPECT_NE(newer_than(inside, {}, 314), "");
    EXPECT_EQ(newer_than(inside, {}, 315), "");
    EXPECT_EQ(newer_than(pass_with({external, 1, {{stage::all_commands}, fragment}}), {}, 314), "");

    RenderPass chained = pass_with({0, 1, {fragment, fragment}});
    chained.dependencies[0].chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_ACCESS_FLAGS_3_KHR};
    EXPECT_NE(newer_than(chained, {Feature::maintenance8}, 309), "");
    EXPECT_EQ(newer_than(chained, {Feature::maintenance8}, 310), "");

    const std::string rule = "VUID-VkSubpassDescription2-flags-04909";
    EXPECT_EQ(id_in_release(rule, 318), "VUID-VkRenderPassCreateInfo2-flags-04909");
    EXPECT_EQ(id_in_release(rule, 319), rule);
}

// "Fail missed A"
std::string verdict(const Validity& validity, const std::vector<std::string>& ids) {
    std::vector<gpu::Message> messages;
    messages.reserve(ids.size());
    for (const std::string& id : ids)
        messages.push_back({id, "text"});
    const Result result = judge_usage(validity, messages).result;
    std::string text = result.status == Status::pass ? "Pass" : result.status == Status::warn ? "Warn" : "Fail";
    for (const Finding& finding : result.findings)
        text += (finding.kind == Finding::Kind::missed     ? " missed "
                 : finding.kind == Finding::Kind::wrong_id ? " wrong_id "
                                                           : " false_positive ") +
                finding.id;
    return text;
}

TEST(UsageJudge, AnUnexpectedMessageFails) {
    EXPECT_EQ(verdict({}, {}), "Pass");
    EXPECT_EQ(verdict({}, {"X", "X"}), "Fail false_positive X");
    EXPECT_EQ(verdict({{"A"}}, {"A", "X"}), "Fail false_positive X");
}

TEST(UsageJudge, AMissingMessageFails) {
    EXPECT_EQ(verdict({{"A", "B"}}, {"B"}), "Pass");
    EXPECT_EQ(verdict({{"A", "B"}}, {}), "Fail missed A");
    EXPECT_EQ(verdict({{"A"}}, {"X"}), "Fail wrong_id A");
    EXPECT_EQ(verdict({{"A"}}, {""}), "Fail wrong_id A");
}

TEST(UsageJudge, AnUnclearRuleNeverFails) {
    EXPECT_EQ(verdict({{}, {"U"}}, {}), "Pass");
    EXPECT_EQ(verdict({{}, {"U"}}, {"U"}), "Pass");
    EXPECT_EQ(verdict({{"A"}, {"U"}}, {"U"}), "Warn");
    EXPECT_EQ(verdict({{"A"}, {"U"}}, {}), "Fail missed A");
}

} // namespace
} // namespace vksubpass
