// Happens-before by example, with the answers that the specification gives, and then its laws on random passes.
#include "base/random.hpp"
#include "order_fixtures.hpp"

#include <array>
#include <gtest/gtest.h>
#include <set>

namespace vksubpass::spec {
namespace {

Access mirrored(Scope scope) {
    return {.resource = 9, .scope = scope, .addressing = 1};
}

// A render pass with one command before it, one in each subpass and one after it. Attachment n is resource n.
struct Frame {
    RenderPass pass;
    std::vector<Access> before;
    std::vector<std::vector<Access>> draws;
    std::vector<Access> after;
    Stages executed = stage::vertex_shader | stage::framebuffer_space;

    [[nodiscard]] Timeline with(std::vector<Dependency> dependencies) const {
        RenderPass whole = pass;
        whole.subpasses.resize(draws.size());
        whole.dependencies = std::move(dependencies);
        Timeline timeline;
        timeline.command(before, 0);
        timeline.begin_pass(whole, {{0}, {1}});
        for (size_t subpass = 0; subpass < draws.size(); ++subpass) {
            if (subpass > 0)
                timeline.next_subpass();
            timeline.command(draws[subpass], executed);
        }
        timeline.end_pass();
        timeline.command(after, 0);
        return timeline;
    }
};

std::string across(Access first, Access second, Masks masks, VkDependencyFlags flags = 0) {
    return verdict(Frame{.draws = {{first}, {second}}}.with({{0, 1, masks, flags}}));
}

TEST(Scope, CompoundFlagsStandForTheirMembers) {
    EXPECT_EQ(expand_stages(stage::vertex_input), stage::index_input | stage::vertex_attribute_input);
    const Stages graphics = stage::index_input | stage::mesh_shader, others = stage::compute_shader | stage::copy;
    EXPECT_EQ(expand_stages(stage::all_graphics) & (graphics | others), graphics);
    EXPECT_EQ(expand_stages(stage::all_commands) & (graphics | others | stage::host), graphics | others);
    EXPECT_EQ(expand_accesses(memory::shader_read) & (memory::shader_sampled_read | memory::input_attachment_read),
              memory::shader_sampled_read);
    EXPECT_TRUE(has_write(memory::memory_write) && !has_write(memory::memory_read));
}

TEST(Scope, SourcesReachBackAndDestinationsForward) {
    using namespace stage;
    const std::array primitive = {draw_indirect,
                                  index_input,
                                  vertex_attribute_input,
                                  vertex_shader,
                                  tessellation_control_shader,
                                  tessellation_evaluation_shader,
                                  geometry_shader,
                                  transform_feedback,
                                  fragment_shading_rate_attachment,
                                  early_fragment_tests,
                                  fragment_shader,
                                  late_fragment_tests,
                                  color_attachment_output};
    for (size_t i = 0; i < primitive.size(); ++i) {
        for (size_t j = 0; j < primitive.size(); ++j) {
            EXPECT_EQ((first_scope(primitive[i]) & primitive[j]) != 0, j <= i) << i << ", " << j;
            EXPECT_EQ((second_scope(primitive[i]) & primitive[j]) != 0, j >= i) << i << ", " << j;
        }
    }
    EXPECT_EQ(second_scope(task_shader) & (mesh_shader | geometry_shader), mesh_shader);
    EXPECT_EQ(first_scope(color_attachment_output) & conditional_rendering, 0U);
    EXPECT_EQ(second_scope(fragment_density_process) & (fragment_shading_rate_attachment | early_fragment_tests),
              early_fragment_tests);
    EXPECT_EQ(first_scope(top_of_pipe) | second_scope(bottom_of_pipe), 0U);
    EXPECT_EQ(first_scope(bottom_of_pipe) & second_scope(top_of_pipe), expand_stages(all_commands));
}

TEST(Scope, LegacyMasksAreTheNarrowestThatCover) {
    EXPECT_EQ(to_legacy(copy_write), (Scope{stage::transfer, memory::transfer_write}));
    EXPECT_EQ(to_legacy(fs_read), (Scope{stage::fragment_shader, memory::shader_read}));
    EXPECT_TRUE(is_legacy(color_write) && !is_legacy({stage::index_input, memory::index_read}));
}

TEST(Order, AReadAfterAWriteNeedsAllFourMasks) {
    const Access write = on_buffer(fs_write), read = on_buffer(vs_read);
    EXPECT_EQ(across(write, read, {fs_write, vs_read}), "ordered");
    EXPECT_EQ(across(write, read, {fragment, vs_read}), "race");
    EXPECT_EQ(across(write, read, {fs_write, vertex}), "race");
    // Logical order widens the synchronization scopes, never the access scopes.
    EXPECT_EQ(across(write, read, {{stage::color_attachment_output, memory::memory_write}, vs_read}), "race");
    EXPECT_EQ(across(write, read, {fs_write, {stage::draw_indirect, memory::memory_read}}), "race");
}

TEST(Order, AWriteNeedsExecutionAfterAReadAndMemoryAfterAWrite) {
    const Access write = on_buffer(fs_write), read = on_buffer(fs_read);
    EXPECT_EQ(across(read, read, {}), "ordered");
    EXPECT_EQ(across(read, write, {{stage::color_attachment_output}, vertex}), "ordered");
    EXPECT_EQ(across(read, write, {{stage::bottom_of_pipe}, {stage::top_of_pipe}}), "ordered");
    EXPECT_EQ(across(read, write, {vertex, fragment}), "race");
    EXPECT_EQ(across(read, write, {fragment, {stage::color_attachment_output}}), "race");
    EXPECT_EQ(across(write, write, {fs_write, fs_write}), "ordered");
    EXPECT_EQ(across(write, write, {fragment, fs_write}), "race");
    EXPECT_EQ(across(write, write, {fs_write, fragment}), "unclear");
}

TEST(Order, ADependencyJoinsOnlyTheSubpassesThatItNames) {
    const Frame frame = {.draws = {{on_buffer(fs_write)}, {}, {on_buffer(vs_read)}}};
    EXPECT_EQ(verdict(frame.with({{0, 2, {fs_write, vs_read}}})), "ordered");
    for (const auto& [src, dst] : {std::pair(0U, 1U), {1, 2}, {external, 2}, {0, external}})
        EXPECT_EQ(verdict(frame.with({{src, dst, {fs_write, vs_read}}})), "race") << src << " -> " << dst;
}

TEST(Order, AChainedBarrierReplacesTheMasks) {
    const Frame frame = {.draws = {{on_buffer(fs_write)}, {on_buffer(vs_read)}}};
    Dependency chained = {.dst = 1, .chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2}, .barrier = {fs_write, vs_read}};
    EXPECT_EQ(verdict(frame.with({chained})), "ordered");
    std::swap(chained.masks, chained.barrier);
    EXPECT_EQ(verdict(frame.with({chained})), "race");
}

TEST(Order, AChainNeedsASharedStageAndTakesItsAccessesFromItsEnds) {
    Frame frame = {.draws = {{on_buffer(fs_write)}, {}, {on_buffer(vs_read)}}};
    const auto chain = [&](Masks into, Masks onward) { return verdict(frame.with({{0, 1, into}, {1, 2, onward}})); };
    EXPECT_EQ(chain({fs_write, vertex}, {fragment, vs_read}), "ordered");
    EXPECT_EQ(chain({fs_write, fragment}, {vertex, vs_read}), "race");
    EXPECT_EQ(chain({fragment, fragment}, {fs_write, vs_read}), "race");
    EXPECT_EQ(chain({fs_write, vs_read}, {vertex, vertex}), "race");
    // With no operation in the middle, the two scopes have nothing in common but their masks.
    frame.executed = 0;
    EXPECT_EQ(chain({fs_write, vertex}, {fragment, vs_read}), "unclear");
}

TEST(Order, ByRegionPartitionsOnlyFramebufferSpace) {
    EXPECT_EQ(across(on_buffer(fs_write), on_buffer(fs_read), {fs_write, fs_read}, by_region), "ordered");
    EXPECT_EQ(across(on_buffer(fs_write), mirrored(fs_read), {fs_write, fs_read}, by_region), "race");
    EXPECT_EQ(across(on_buffer(fs_write), mirrored(fs_read), {fs_write, fs_read}), "ordered");
    EXPECT_EQ(across(on_buffer(fs_write), mirrored(vs_read), {fs_write, vs_read}, by_region), "ordered");
    EXPECT_EQ(across(on_buffer(vs_read), mirrored(fs_write), {vertex, fragment}, by_region), "ordered");
}

TEST(Order, AViewDependsOnTheViewAtItsOffset) {
    // View 1 writes layer 1, and one view of the next subpass reads it.
    const auto read_by = [](uint32_t view, Scope read, VkDependencyFlags flags, int32_t offset) {
        const Frame frame = {.pass = {.subpasses = {{0b111}, {0b111}}},
                             .draws = {{on_buffer(fs_write, 0b10, 1)}, {on_buffer(read, 0b10, view)}}};
        return verdict(frame.with({{0, 1, {fs_write, read}, flags, offset}}));
    };
    for (const int32_t view : {0, 1, 2}) {
        EXPECT_EQ(read_by(view, vs_read, 0, 0), "ordered");
        for (const int32_t offset : {INT32_MIN, -32, -1, 0, 1, 32, INT32_MAX})
            EXPECT_EQ(read_by(view, vs_read, view_local, offset), offset == 1 - view ? "ordered" : "race") << offset;
    }
    EXPECT_EQ(read_by(1, fs_read, view_local, 0), "ordered");
    EXPECT_EQ(read_by(0, fs_read, view_local, 1), "unclear");
}

TEST(Order, AllCommandsMayMeanAllGraphicsOutsideThePass) {
    const auto after_copy = [](Stages source) {
        const Frame frame = {.before = {on_buffer(copy_write)}, .draws = {{on_buffer(vs_read)}}};
        return verdict(frame.with({{external, 0, {{source, memory::memory_write}, vs_read}}}));
    };
    EXPECT_EQ(after_copy(stage::transfer), "ordered");
    EXPECT_EQ(after_copy(stage::all_commands), "unclear");
    EXPECT_EQ(after_copy(stage::all_graphics), "race");
}

TEST(Order, ASelfDependencyNeedsItsBarrier) {
    const Masks masks = {color_write, input_read};
    const RenderPass pass = {.attachments = {{}},
                             .subpasses = {{.inputs = {{0}}, .colors = {{0}}}},
                             .dependencies = {{0, 0, masks, by_region}}};
    const auto draw_then = [&](Scope second, std::vector<Barrier> barriers) {
        Timeline timeline;
        timeline.begin_pass(pass, {{0}});
        timeline.command(std::array{on_attachment(color_write)}, 0);
        timeline.barrier(barriers);
        timeline.command(std::array{on_attachment(second)}, 0);
        timeline.end_pass();
        return verdict(timeline);
    };
    EXPECT_EQ(draw_then(input_read, {}), "race");
    EXPECT_EQ(draw_then(input_read, {{masks, by_region}}), "ordered");
    EXPECT_EQ(draw_then(input_read, {{masks, by_region, 1}}), "race") << "a barrier on another image";
    EXPECT_EQ(draw_then(color_read, {}), "ordered") << "rasterization order";
}

TEST(Timeline, LoadsAndStoresHaveTheStagesAndAccessesOfTheirFormat) {
    const auto around = [](Attachment attachment, Subpass subpass, Scope load, Scope store) {
        const Frame frame = {
            {.attachments = {attachment}, .subpasses = {subpass}}, {{0, copy_write}}, {{}}, {{0, copy_read}}};
        return verdict(frame.with({{external, 0, {copy_write, load}}, {0, external, {store, copy_read}}}));
    };
    const Subpass color = {.colors = {{0}}}, depth = {.depth_stencil = {0}};
    EXPECT_EQ(around({}, color, color_read | color_write, color_write), "ordered");
    EXPECT_EQ(around({}, color, color_write, color_write), "race");
    EXPECT_EQ(around({.load_op = VK_ATTACHMENT_LOAD_OP_CLEAR}, color, color_write, color_write), "ordered");
    EXPECT_NE(around({VK_FORMAT_D16_UNORM}, depth, early_read, late_write), "race");
    EXPECT_EQ(around({VK_FORMAT_D16_UNORM}, depth, {stage::late_fragment_tests, memory::memory_read}, late_write),
              "race");
    EXPECT_EQ(around({VK_FORMAT_D16_UNORM}, depth, early_read, {stage::early_fragment_tests, memory::memory_write}),
              "race");
}

TEST(Timeline, AClearingLoadNeedNotBeVisibleToAnInputAttachment) {
    Frame frame = {.pass = {.attachments = {{}}, .subpasses = {{0, {{0}}, {{0}}}}},
                   .draws = {{on_attachment(input_read)}}};
    EXPECT_EQ(verdict(frame.with({})), "ordered");
    frame.pass.attachments[0].load_op = VK_ATTACHMENT_LOAD_OP_CLEAR;
    EXPECT_EQ(verdict_with_points(frame.with({})), "clear_before_input_read");
}

TEST(Timeline, EachViewIsLoadedAtItsOwnFirstUse) {
    const RenderPass pass = {.attachments = {{}}, .subpasses = {{0b01, {}, {{0}}}, {0b11, {}, {{0}}}}};
    const Frame frame = {pass, {{0, copy_write, 0b10}}, {{}, {}}};
    const Dependency between = {0, 1, {color_read, color_write}};
    EXPECT_EQ(verdict(frame.with({{external, 1, {copy_write, color_read | color_write}}, between})), "ordered");
    EXPECT_EQ(verdict(frame.with({{external, 1, {copy_write, color_write}}, between})), "race");
}

TEST(Timeline, StoreOpNoneWritesOnlyAfterADrawHas) {
    Frame frame = {
        .pass = {.attachments = {{.store_op = VK_ATTACHMENT_STORE_OP_NONE}}, .subpasses = {{.colors = {{0}}}}},
        .draws = {{}},
        .after = {{0, copy_read}}};
    EXPECT_EQ(verdict(frame.with({})), "ordered");
    frame.draws = {{on_attachment(color_write)}};
    EXPECT_EQ(verdict(frame.with({})), "race");
}

TEST(Timeline, ADepthResolveCountsAsColorOutput) {
    const Frame frame = {
        .pass = {.attachments = {{VK_FORMAT_D16_UNORM, VK_SAMPLE_COUNT_4_BIT}, {VK_FORMAT_D16_UNORM}},
                 .subpasses = {{.depth_stencil = {0}, .depth_stencil_resolve = {1}}, {.inputs = {{1}}}}},
        .draws = {{}, {{.resource = 1, .scope = input_read, .attachment = true}}}};
    const Scope tests = early_read | late_write;
    EXPECT_EQ(verdict(frame.with({{0, 1, {tests | color_write, input_read | late_write}}})), "ordered");
    EXPECT_EQ(verdict(frame.with({{0, 1, {tests, input_read | late_write}}})), "race");
}

TEST(Timeline, AStoreFollowsWritesThatHaveBeenMadeAvailable) {
    const Frame frame = {.pass = {.attachments = {{}}, .subpasses = {{.colors = {{0}}}, {.inputs = {{0}}}}},
                         .draws = {{on_attachment(color_write)}, {}}};
    EXPECT_EQ(verdict(frame.with({{0, 1, {color_write, fragment}}})), "ordered");
    EXPECT_EQ(verdict_with_points(frame.with({{0, 1, {vertex, fragment}}})), "store_across_subpasses");
}

TEST(Timeline, ATransitionIsAWriteBetweenAvailabilityAndVisibility) {
    const Frame frame = {.pass = {.attachments = {{.initial_layout = read_only, .final_layout = read_only}},
                                  .subpasses = {{.colors = {{0}}}}},
                         .before = {{0, fs_read}},
                         .draws = {{}},
                         .after = {{0, fs_read}}};
    const Dependency in = {external, 0, {fragment, color_read | color_write}};
    const Dependency out = {0, external, {color_write, fs_read}};
    EXPECT_EQ(verdict(frame.with({in, out})), "ordered");
    EXPECT_EQ(verdict(frame.with({{external, 0, {vertex, in.masks.dst}}, out})), "race");
    EXPECT_EQ(verdict(frame.with({{external, 0, {fragment, {stage::color_attachment_output}}}, out})), "race");
    EXPECT_EQ(verdict(frame.with({in, {0, external, {{stage::color_attachment_output}, fs_read}}})), "race");
    // The implicit dependencies have empty scopes on the outside.
    EXPECT_TRUE(verdict(frame.with({in})) == "race" && verdict(frame.with({out})) == "race");
}

TEST(Timeline, TwoDependenciesNeedNotChainThroughATransition) {
    const Frame frame = {
        {.attachments = {{.initial_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL}}, .subpasses = {{.colors = {{0}}}}},
        {{.scope = copy_write}},
        {{on_attachment(color_write)}}};
    const Scope uses = color_write | color_read;
    EXPECT_EQ(verdict(frame.with({{external, 0, {copy_write, uses}}})), "ordered");
    EXPECT_EQ(verdict_with_points(frame.with({{external, 0, {copy_write, {}}}, {external, 0, {{}, uses}}})),
              "attachment_copy idle_transition");
}

TEST(Timeline, AnExternalDependencyMayCoverTheStoreOfALaterSubpass) {
    const Subpass target = {.colors = {{0}}};
    const Frame frame = {{.attachments = {{}}, .subpasses = {target, target}},
                         {},
                         {{on_attachment(color_write)}, {on_attachment(color_write)}},
                         {{.scope = copy_read}}};
    const Dependency between = {0, 1, {color_write, color_write}};
    EXPECT_EQ(verdict(frame.with({between})), "race");
    EXPECT_EQ(verdict_with_points(frame.with({between, {0, external, {color_write, copy_read}}})),
              "external_load_store");
}

TEST(Timeline, AnImplicitDependencyMayServeOnlyItsOwnAttachment) {
    constexpr VkImageLayout target = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const Frame frame = {{.attachments = {{.final_layout = target}, {.final_layout = target}},
                          .subpasses = {{.colors = {{0}}}, {.colors = {{0, target}, {1, target}}}}},
                         {},
                         {{on_attachment(color_write)}, {on_attachment(color_write)}}};
    EXPECT_EQ(verdict(frame.with({{0, 1, {color_write, color_write}}})), "ordered");
    const Timeline timeline = frame.with({{0, 1, {color_write, {}}}});
    const auto transition = std::ranges::find(timeline.events(), Origin::transition, &Event::origin);
    const auto draw = std::ranges::find(transition, timeline.events().end(), Origin::command, &Event::origin);
    EXPECT_EQ(Successors(timeline, *transition, Reading::strict).order(*draw).memory, Extent::none);
    EXPECT_EQ(Successors(timeline, *transition, Reading::generous).order(*draw).memory, Extent::everywhere);
}

TEST(Order, TwoAtomicsAreNoCertainRace) {
    const Access atomic = {.resource = 9, .scope = fs_write, .atomic = true};
    EXPECT_EQ(across(atomic, atomic, {}), "unclear");
    EXPECT_EQ(across(atomic, on_buffer(fs_write), {}), "race");
}

TEST(Timeline, AnImplicitDependencyNeedsATransitionAndYieldsToAnExplicitOne) {
    Frame frame = {.pass = {.attachments = {{}}, .subpasses = {{}, {.colors = {{0}}}, {}}}, .draws = {{}, {}, {}}};
    EXPECT_TRUE(frame.with({}).edges().empty());
    frame.pass.attachments = {{.initial_layout = read_only, .final_layout = read_only}};
    EXPECT_EQ(verdict(frame.with({})), "ordered");
    EXPECT_EQ(verdict(frame.with({{external, 0}, {2, external}})), "ordered");
    EXPECT_EQ(verdict(frame.with({{external, 1}})), "race");
    EXPECT_EQ(verdict(frame.with({{1, external}})), "race");
}

// A pass of three subpasses that share a buffer and an attachment, with dependencies of any quality.
struct Sample {
    explicit Sample(uint64_t index) : random(1, index), multiview(random.one_in(3)) {
        frame.pass.attachments = {{.initial_layout = layout(), .final_layout = layout()}};
        frame.before = {{random.pick({0U, 9U}), random.pick({copy_write, copy_read})}};
        frame.after = {{random.pick({0U, 9U}), random.pick({copy_write, copy_read})}};
        for (int count = 0; count < 3; ++count) {
            Subpass& subpass = frame.pass.subpasses.emplace_back(Subpass{multiview ? 0b11U : 0U});
            Access access = on_buffer(random.pick({fs_write, fs_read, vs_read}));
            access.addressing = random.below(2);
            if (random.one_in(2)) {
                const bool reads = random.one_in(2);
                access = on_attachment(reads ? input_read : color_write);
                (reads ? subpass.inputs : subpass.colors).push_back({0, reads ? layout() : general});
            }
            access.view = multiview ? random.below(2) : 0;
            access.layers = access.attachment ? 1U << access.view : all_layers;
            frame.draws.push_back({access});
        }
        for (int count = random.between(1, 10); count > 0; --count)
            dependencies.push_back(dependency());
    }

    VkImageLayout layout() { return random.pick({general, read_only}); }

    Scope scope(uint32_t subpass) {
        Scope scope = subpass == external && random.one_in(2) ? copy_write | copy_read : Scope{};
        for (int count = random.between(1, 4); count > 0; --count)
            scope = scope | random.pick({fs_write, fs_read, vs_read, input_read, color_write, color_read, vertex});
        return scope;
    }

    Dependency dependency() {
        const auto [src, dst] =
            random.pick({std::pair(0U, 1U), {0, 2}, {1, 2}, {external, random.below(3)}, {random.below(3), external}});
        Dependency result = {src, dst, {scope(src), scope(dst)}, random.one_in(2) ? by_region : 0};
        if (multiview && src != external && dst != external && random.one_in(2)) {
            result.flags |= view_local;
            result.view_offset = random.between(-1, 1);
        }
        return result;
    }

    Random random;
    bool multiview;
    Frame frame;
    std::vector<Dependency> dependencies;
};

auto pairs_of(const std::vector<Race>& races) {
    std::set<std::pair<uint32_t, uint32_t>> pairs;
    for (const Race& race : races)
        pairs.emplace(race.first, race.second);
    return pairs;
}

// The change must never add a race. Returns how often it took one away.
template <class Change>
int improvements(Change change) {
    int improved = 0;
    for (uint64_t index = 0; index < 1000; ++index) {
        Sample sample(index);
        const Timeline original = sample.frame.with(sample.dependencies);
        change(sample);
        for (const Reading reading : {Reading::strict, Reading::generous}) {
            const auto before = pairs_of(races(original, reading));
            const auto after = pairs_of(races(sample.frame.with(sample.dependencies), reading));
            EXPECT_TRUE(std::ranges::includes(before, after)) << "sample " << index;
            improved += after.size() < before.size();
        }
    }
    return improved;
}

TEST(OrderLaws, TheOrderOfDependenciesIsIrrelevant) {
    EXPECT_EQ(improvements([](Sample& sample) { sample.random.shuffle(sample.dependencies); }), 0);
}

TEST(OrderLaws, AnotherDependencyAddsNoRaceUnlessItDisplacesAnImplicitOne) {
    const auto add = [](Sample& sample) {
        if (const Dependency added = sample.dependency(); added.src != external && added.dst != external)
            sample.dependencies.push_back(added);
    };
    EXPECT_GT(improvements(add), 0);
}

TEST(OrderLaws, WiderMasksAndFewerFlagsAddNoRace) {
    const auto widen = [](Sample& sample) {
        Dependency& dependency = sample.dependencies.front();
        Scope& scope = sample.random.one_in(2) ? dependency.masks.src : dependency.masks.dst;
        if (dependency.view_offset == 0)
            scope = scope | sample.scope(0);
    };
    EXPECT_GT(improvements(widen), 0);
    EXPECT_GT(improvements([](Sample& sample) { sample.dependencies.front().flags = 0; }), 0);
}

TEST(OrderLaws, WhatIsOrderedStrictlyIsOrderedGenerously) {
    int doubts = 0;
    for (uint64_t index = 0; index < 1000; ++index) {
        const Sample sample(index);
        const Timeline timeline = sample.frame.with(sample.dependencies);
        for (const Race& pair : conflicts(timeline, Reading::strict)) {
            const Event &first = timeline.events()[pair.first], &second = timeline.events()[pair.second];
            const Order strict = Successors(timeline, first, Reading::strict).order(second);
            const Order generous = Successors(timeline, first, Reading::generous).order(second);
            EXPECT_TRUE(strict.memory <= generous.memory && strict.memory <= strict.execution) << "sample " << index;
            doubts += strict.memory < generous.memory;
        }
        EXPECT_TRUE(races(timeline, Reading::generous).empty() || !races(timeline, Reading::strict).empty()) << index;
    }
    EXPECT_GT(doubts, 0);
}

TEST(OrderLaws, AnUnclearRaceGoesAwayWithItsPoints) {
    int unclear = 0;
    for (uint64_t index = 0; index < 300; ++index) {
        const Sample sample(index);
        const Timeline timeline = sample.frame.with(sample.dependencies);
        for (const UnclearRace& race : unclear_races(timeline)) {
            Reading reading = Reading::strict;
            for (const Ambiguity point : race.points)
                reading = reading.with(point);
            EXPECT_FALSE(pairs_of(races(timeline, reading)).contains({race.first, race.second})) << "sample " << index;
            ++unclear;
        }
    }
    EXPECT_GT(unclear, 0);
}

TEST(OrderLaws, ARemedyOrdersItsCertainRace) {
    int tried = 0;
    for (uint64_t index = 0; index < 500; ++index) {
        const Sample sample(index);
        const Timeline timeline = sample.frame.with(sample.dependencies);
        for (const Race& race : races(timeline, Reading::generous)) {
            const Remedy remedy = remedy_for(timeline, race);
            const auto is_outside = [&](uint32_t index) {
                return timeline.events()[index].pass == nowhere || timeline.events()[index].is_of_unused_attachment();
            };
            if (is_outside(race.first) && is_outside(race.second))
                continue;
            ASSERT_EQ(remedy.kind, Remedy::Kind::dependency) << "sample " << index << ": " << describe(remedy);
            std::vector<Dependency> more = sample.dependencies;
            more.push_back(remedy.dependency);
            // Only a chain leads from a transition to a later subpass, and one dependency is but a link of it.
            const Event &first = timeline.events()[race.first], &second = timeline.events()[race.second];
            const bool chain = first.origin == Origin::transition && first.subpass != second.subpass;
            EXPECT_FALSE(pairs_of(races(sample.frame.with(more), chain ? Reading::generous : Reading::strict))
                             .contains({race.first, race.second}))
                << "sample " << index << ": " << describe(timeline.events()[race.first]) << " and "
                << describe(timeline.events()[race.second]) << ", " << describe(remedy);
            ++tried;
        }
    }
    EXPECT_GT(tried, 0);
}

} // namespace
} // namespace vksubpass::spec
