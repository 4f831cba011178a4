// What a render pass, a barrier, an event and a semaphore add to a timeline.
#include "order_fixtures.hpp"

namespace vksubpass::spec {
namespace {

TEST(Timeline, LoadsAndStoresHaveTheStagesAndAccessesOfTheirFormat) {
    const auto around = [](Attachment attachment, Subpass subpass, Scope load, Scope store) {
        const OnePass one_pass = {.pass = {.attachments = {attachment}, .subpasses = {subpass}},
                                  .before = {{.resource = 0, .scope = copy_write}},
                                  .draws = {{}},
                                  .after = {{.resource = 0, .scope = copy_read}}};
        return verdict(one_pass.with({{external, 0, {copy_write, load}}, {0, external, {store, copy_read}}}));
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
    OnePass one_pass = {
        .pass = {.attachments = {{}}, .subpasses = {{.view_mask = 0, .inputs = {{0}}, .colors = {{0}}}}},
        .draws = {{on_attachment(input_read)}}};
    EXPECT_EQ(verdict(one_pass.with({})), "ordered");
    one_pass.pass.attachments[0].load_op = VK_ATTACHMENT_LOAD_OP_CLEAR;
    EXPECT_EQ(verdict_with_points(one_pass.with({})), "clear_before_input_read");
}

TEST(Timeline, EachViewIsLoadedAtItsOwnFirstUse) {
    const RenderPass pass = {.attachments = {{}},
                             .subpasses = {{.view_mask = 0b01, .inputs = {}, .colors = {{0}}},
                                           {.view_mask = 0b11, .inputs = {}, .colors = {{0}}}}};
    const OnePass one_pass = {
        .pass = pass, .before = {{.resource = 0, .scope = copy_write, .layers = 0b10}}, .draws = {{}, {}}};
    const Dependency between = {0, 1, {color_read, color_write}};
    EXPECT_EQ(verdict(one_pass.with({{external, 1, {copy_write, color_read | color_write}}, between})), "ordered");
    EXPECT_EQ(verdict(one_pass.with({{external, 1, {copy_write, color_write}}, between})), "race");
}

TEST(Timeline, StoreOpNoneWritesOnlyAfterADrawHas) {
    OnePass one_pass = {
        .pass = {.attachments = {{.store_op = VK_ATTACHMENT_STORE_OP_NONE}}, .subpasses = {{.colors = {{0}}}}},
        .draws = {{}},
        .after = {{.resource = 0, .scope = copy_read}}};
    EXPECT_EQ(verdict(one_pass.with({})), "ordered");
    one_pass.draws = {{on_attachment(color_write)}};
    EXPECT_EQ(verdict(one_pass.with({})), "race");
}

TEST(Timeline, ADepthResolveCountsAsColorOutput) {
    const OnePass one_pass = {
        .pass = {.attachments = {{.format = VK_FORMAT_D16_UNORM, .samples = VK_SAMPLE_COUNT_4_BIT},
                                 {.format = VK_FORMAT_D16_UNORM}},
                 .subpasses = {{.depth_stencil = {0}, .depth_stencil_resolve = {1}}, {.inputs = {{1}}}}},
        .draws = {{}, {{.resource = 1, .scope = input_read, .attachment = true}}}};
    const Scope tests = early_read | late_write;
    EXPECT_EQ(verdict(one_pass.with({{0, 1, {tests | color_write, input_read | late_write}}})), "ordered");
    EXPECT_EQ(verdict(one_pass.with({{0, 1, {tests, input_read | late_write}}})), "race");
}

TEST(Timeline, AStoreFollowsWritesThatHaveBeenMadeAvailable) {
    const OnePass one_pass = {.pass = {.attachments = {{}}, .subpasses = {{.colors = {{0}}}, {.inputs = {{0}}}}},
                              .draws = {{on_attachment(color_write)}, {}}};
    EXPECT_EQ(verdict(one_pass.with({{0, 1, {color_write, fragment}}})), "ordered");
    EXPECT_EQ(verdict_with_points(one_pass.with({{0, 1, {vertex, fragment}}})), "store_across_subpasses");
}

TEST(Timeline, ATransitionIsAWriteBetweenAvailabilityAndVisibility) {
    const OnePass one_pass = {.pass = {.attachments = {{.initial_layout = read_only, .final_layout = read_only}},
                                       .subpasses = {{.colors = {{0}}}}},
                              .before = {{.resource = 0, .scope = fs_read}},
                              .draws = {{}},
                              .after = {{.resource = 0, .scope = fs_read}}};
    const Dependency in = {external, 0, {fragment, color_read | color_write}};
    const Dependency out = {0, external, {color_write, fs_read}};
    EXPECT_EQ(verdict(one_pass.with({in, out})), "ordered");
    EXPECT_EQ(verdict(one_pass.with({{external, 0, {vertex, in.masks.dst}}, out})), "race");
    EXPECT_EQ(verdict(one_pass.with({{external, 0, {fragment, {stage::color_attachment_output}}}, out})), "race");
    EXPECT_EQ(verdict(one_pass.with({in, {0, external, {{stage::color_attachment_output}, fs_read}}})), "race");
    // The implicit dependencies have empty scopes on the outside.
    EXPECT_TRUE(verdict(one_pass.with({in})) == "race" && verdict(one_pass.with({out})) == "race");
}

TEST(Timeline, TwoDependenciesNeedNotChainThroughATransition) {
    const OnePass one_pass = {.pass = {.attachments = {{.initial_layout = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL}},
                                       .subpasses = {{.colors = {{0}}}}},
                              .before = {{.scope = copy_write}},
                              .draws = {{on_attachment(color_write)}}};
    const Scope uses = color_write | color_read;
    EXPECT_EQ(verdict(one_pass.with({{external, 0, {copy_write, uses}}})), "ordered");
    EXPECT_EQ(verdict_with_points(one_pass.with({{external, 0, {copy_write, {}}}, {external, 0, {{}, uses}}})),
              "attachment_copy idle_transition");
}

TEST(Timeline, AnExternalDependencyMayCoverTheStoreOfALaterSubpass) {
    const Subpass target = {.colors = {{0}}};
    const OnePass one_pass = {.pass = {.attachments = {{}}, .subpasses = {target, target}},
                              .before = {},
                              .draws = {{on_attachment(color_write)}, {on_attachment(color_write)}},
                              .after = {{.scope = copy_read}}};
    const Dependency between = {0, 1, {color_write, color_write}};
    EXPECT_EQ(verdict(one_pass.with({between})), "race");
    EXPECT_EQ(verdict_with_points(one_pass.with({between, {0, external, {color_write, copy_read}}})),
              "external_load_store");
}

TEST(Timeline, AnImplicitDependencyMayServeOnlyItsOwnAttachment) {
    constexpr VkImageLayout target = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
    const OnePass one_pass = {.pass = {.attachments = {{.final_layout = target}, {.final_layout = target}},
                                       .subpasses = {{.colors = {{0}}}, {.colors = {{0, target}, {1, target}}}}},
                              .before = {},
                              .draws = {{on_attachment(color_write)}, {on_attachment(color_write)}}};
    EXPECT_EQ(verdict(one_pass.with({{0, 1, {color_write, color_write}}})), "ordered");
    const Timeline timeline = one_pass.with({{0, 1, {color_write, {}}}});
    const auto transition = std::ranges::find(timeline.events(), Origin::transition, &Event::origin);
    const auto draw = std::ranges::find(transition, timeline.events().end(), Origin::command, &Event::origin);
    EXPECT_EQ(Successors(timeline, *transition, Reading::strict).order(*draw).memory, Extent::none);
    EXPECT_EQ(Successors(timeline, *transition, Reading::generous).order(*draw).memory, Extent::everywhere);
}

TEST(Timeline, AnImplicitDependencyNeedsATransitionAndYieldsToAnExplicitOne) {
    OnePass one_pass = {.pass = {.attachments = {{}}, .subpasses = {{}, {.colors = {{0}}}, {}}}, .draws = {{}, {}, {}}};
    EXPECT_TRUE(one_pass.with({}).edges().empty());
    one_pass.pass.attachments = {{.initial_layout = read_only, .final_layout = read_only}};
    EXPECT_EQ(verdict(one_pass.with({})), "ordered");
    EXPECT_EQ(verdict(one_pass.with({{external, 0}, {2, external}})), "ordered");
    EXPECT_EQ(verdict(one_pass.with({{external, 1}})), "race");
    EXPECT_EQ(verdict(one_pass.with({{1, external}})), "race");
}

TEST(Aspects, EachHasItsOwnOperations) {
    const auto stencil_after_copy = [](Attachment attachment, Scope destination) {
        attachment.format = both_aspects;
        attachment.store_op = attachment.stencil_store_op = no_store;
        Timeline timeline;
        run(timeline, {.resource = 1, .scope = copy_write});
        run(timeline,
            {.attachments = {attachment},
             .subpasses = {{.depth_stencil = {0}}},
             .dependencies = {{external, 0, {copy_write, destination}}}},
            {{}}, {{.resource = 0, .stencil_resource = 1}});
        return verdict_with_points(timeline);
    };
    EXPECT_EQ(stencil_after_copy({}, early_read), "ordered");
    EXPECT_EQ(stencil_after_copy({}, test_write), "race");
    EXPECT_EQ(stencil_after_copy({.stencil_load_op = clear}, test_write), "ordered");
    EXPECT_EQ(stencil_after_copy({.stencil_load_op = no_load}, {}), "ordered");
    EXPECT_EQ(stencil_after_copy({.load_op = clear, .stencil_load_op = no_load}, {}), "other_aspect");
    EXPECT_EQ(stencil_after_copy({.load_op = clear, .stencil_load_op = no_load}, test_write), "ordered");
}

TEST(Aspects, OneMayBeReadAsAnInputWhileTheOtherIsWritten) {
    constexpr VkImageLayout layout = VK_IMAGE_LAYOUT_DEPTH_ATTACHMENT_STENCIL_READ_ONLY_OPTIMAL;
    Timeline timeline;
    run(timeline,
        {.attachments = {{.format = both_aspects,
                          .load_op = clear,
                          .stencil_store_op = no_store,
                          .initial_layout = layout,
                          .final_layout = layout}},
         .subpasses = {{.inputs = {{0, layout, VK_IMAGE_ASPECT_STENCIL_BIT}}, .depth_stencil = {0, layout}}}},
        {{on_attachment(test_write), {.resource = 1, .scope = input_read, .layers = 1, .attachment = true}}},
        {{.resource = 0, .stencil_resource = 1}});
    EXPECT_EQ(verdict(timeline), "ordered") << explain(timeline);
}

TEST(Aspects, OnlyTheOneWhoseLayoutChangesIsTransitioned) {
    const auto transitions = [](Reference reference) {
        Timeline timeline;
        run(timeline,
            {.attachments = {{.format = both_aspects,
                              .initial_layout = writable,
                              .final_layout = reference.layout,
                              .stencil_final_layout = reference.stencil_layout}},
             .subpasses = {{.depth_stencil = reference}}},
            {{}}, {{.resource = 0, .stencil_resource = 1}});
        std::string found;
        for (const Event& event : timeline.events()) {
            if (event.origin == Origin::transition)
                found += std::to_string(event.resource) + (event.doubtful ? "?" : "");
        }
        return found;
    };
    EXPECT_EQ(transitions({0, readable}), "01");
    EXPECT_EQ(transitions({.attachment = 0, .layout = writable, .stencil_layout = readable}), "1");
    EXPECT_EQ(transitions({0, VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL}), "01?");
}

TEST(ReadOnly, TwoSubpassesNeedNoDependency) {
    for (const VkImageLayout second : {VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL, read_only}) {
        for (const VkAttachmentStoreOp store : {VK_ATTACHMENT_STORE_OP_STORE, no_store}) {
            constexpr VkImageLayout first = VK_IMAGE_LAYOUT_DEPTH_STENCIL_READ_ONLY_OPTIMAL;
            Timeline timeline;
            run(timeline,
                {.attachments =
                     {{.format = depth_format, .store_op = store, .initial_layout = first, .final_layout = second}},
                 .subpasses = {{.depth_stencil = {0, first}}, {.inputs = {{0, second}}}}},
                {{on_attachment(test_read)}, {on_attachment(input_read)}});
            EXPECT_EQ(verdict(timeline), "ordered") << explain(timeline);
        }
    }
}

TEST(ReadOnly, TheirImplicitDependencyOrdersNothingElse) {
    Timeline timeline;
    run(timeline,
        {.attachments = {{.initial_layout = read_only, .final_layout = readable}},
         .subpasses = {{.inputs = {{0, read_only}}}, {.inputs = {{0, readable}}}}},
        {{on_buffer(fs_read)}, {on_buffer(fs_write)}});
    EXPECT_EQ(std::ranges::count(timeline.edges(), Edge::Kind::read_only, &Edge::kind), 1);
    EXPECT_EQ(verdict(timeline), "race");
}

TEST(ReadOnly, DepthMayBeSampledAtItsOwnPixelOrWithoutAStore) {
    const auto sample = [](VkAttachmentStoreOp store, uint32_t addressing) {
        Timeline timeline;
        run(timeline,
            {.attachments = {{.format = depth_format, .store_op = store}}, .subpasses = {{.depth_stencil = {0}}}},
            {{on_attachment(test_read), {.scope = sampled, .addressing = addressing}}});
        return verdict(timeline);
    };
    EXPECT_EQ(sample(VK_ATTACHMENT_STORE_OP_STORE, 0), "ordered");
    EXPECT_EQ(sample(VK_ATTACHMENT_STORE_OP_STORE, 1), "race");
    EXPECT_EQ(sample(no_store, 1), "ordered");
}

TEST(OperationNone, TheDrawsThemselvesMeetTheWorkOutside) {
    expect_sharp([](Timeline& timeline, bool synchronized) {
        run(timeline, {.scope = copy_read});
        run(timeline,
            {.attachments = {{.load_op = no_load}},
             .subpasses = {{.colors = {{0}}}},
             .dependencies = only_if(synchronized, {{external, 0, {{stage::copy}, color_output}}})},
            {{on_attachment(color_write)}});
    });
    expect_sharp([](Timeline& timeline, bool synchronized) {
        run(timeline,
            {.attachments = {{.format = depth_format, .store_op = no_store}},
             .subpasses = {{.inputs = {{0}}}},
             .dependencies = only_if(synchronized, {{0, external, {fragment, {stage::copy}}}})},
            {{on_attachment(input_read)}});
        run(timeline, {.scope = copy_write});
    });
}

TEST(UnusedAttachment, ItsTransitionIsSurelyOrderedOnlyByBarriers) {
    const auto around = [](bool dependencies, bool barriers) {
        const Scope all = {stage::all_commands};
        Timeline timeline;
        run(timeline, {.scope = copy_write});
        if (barriers)
            barrier(timeline, {.masks = {copy_write, all}});
        run(timeline,
            {.attachments = {{.final_layout = read_only}},
             .subpasses = {{}},
             .dependencies =
                 only_if(dependencies, {{external, 0, {copy_write, fragment}}, {0, external, {fragment, copy_read}}})},
            {{}});
        if (barriers)
            barrier(timeline, {.masks = {{stage::all_commands, memory::memory_write}, copy_read}});
        run(timeline, {.scope = copy_read});
        return verdict_with_points(timeline);
    };
    EXPECT_EQ(around(false, false), "race");
    EXPECT_EQ(around(true, false), "unused_attachment");
    EXPECT_EQ(around(false, true), "ordered");
}

TEST(Resolve, ItsTargetMayBeReadAndItsModeMayBeNone) {
    const auto after_copy = [](Scope destination, VkResolveModeFlagBits mode) {
        Timeline timeline;
        run(timeline, {.resource = 1, .scope = copy_write});
        run(timeline,
            {.attachments = {{.format = depth_format, .samples = VK_SAMPLE_COUNT_4_BIT},
                             {.format = depth_format, .load_op = no_load, .store_op = no_store}},
             .subpasses = {{.depth_stencil = {0}, .depth_stencil_resolve = {1}, .depth_resolve_mode = mode}},
             .dependencies = {{external, 0, {copy_write, destination}}}},
            {{}});
        return verdict_with_points(timeline);
    };
    EXPECT_EQ(after_copy(color_read | color_write, VK_RESOLVE_MODE_MIN_BIT), "ordered");
    EXPECT_EQ(after_copy(color_write, VK_RESOLVE_MODE_MIN_BIT), "resolve_target_read");
    EXPECT_EQ(after_copy({}, VK_RESOLVE_MODE_MIN_BIT), "race");
    EXPECT_EQ(after_copy({}, VK_RESOLVE_MODE_NONE), "ordered");
}

TEST(RasterizationOrderAccess, ItTakesThePlaceOfASelfDependency) {
    expect_sharp([](Timeline& timeline, bool synchronized) {
        const RenderPass pass = {.attachments = {{}}, .subpasses = {{.inputs = {{0}}, .colors = {{0}}}}};
        std::array blend = {on_attachment(input_read), on_attachment(color_write)};
        blend[0].rasterization_order = blend[1].rasterization_order = synchronized;
        timeline.begin_pass(pass, {{0}});
        timeline.command(blend, stage::framebuffer_space);
        timeline.command(blend, stage::framebuffer_space);
        timeline.end_pass();
    });
}

TEST(Aliasing, TwoAttachmentsInOneMemoryNeedADependency) {
    const auto in_turn = [](uint32_t second_resource, std::vector<Dependency> dependencies) {
        const Attachment alias = {.load_op = clear,
                                  .initial_layout = undefined,
                                  .final_layout = read_only,
                                  .flags = VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT};
        Timeline timeline;
        timeline.alias(0, 1);
        run(timeline,
            {.attachments = {alias, alias},
             .subpasses = {{.colors = {{0}}}, {.colors = {{1}}}},
             .dependencies = std::move(dependencies)},
            {{on_attachment(color_write)},
             {{.resource = second_resource, .scope = color_write, .layers = 1, .attachment = true}}},
            {{0}, {second_resource}});
        return verdict(timeline);
    };
    const Masks masks = {color_write, color_write};
    for (const uint32_t second_resource : {0U, 1U, 2U}) {
        EXPECT_EQ(in_turn(second_resource, {}), second_resource == 2 ? "ordered" : "race");
        EXPECT_EQ(in_turn(second_resource, {{0, 1, masks}}), "ordered");
    }
    EXPECT_EQ(in_turn(0, {{0, 1, masks, by_region}}), "ordered");
    EXPECT_NE(in_turn(1, {{0, 1, masks, by_region}}), "ordered") << "their pixels need not coincide";
}

TEST(Aliasing, ABarrierOnOneResourceMayNotCoverItsAlias) {
    const auto with = [](uint32_t resource) {
        Timeline timeline;
        timeline.alias(0, 1);
        run(timeline, {.resource = 0, .scope = copy_write, .layers = 0b01});
        barrier(timeline, {.masks = {copy_write, copy_write}, .resource = resource});
        run(timeline, {.resource = 1, .scope = copy_write, .layers = 0b10});
        return verdict_with_points(timeline);
    };
    EXPECT_EQ(with(nowhere), "ordered");
    EXPECT_EQ(with(1), "barrier_on_alias");
    EXPECT_EQ(with(2), "race");
}

TEST(Layers, BarriersCoverThemOneByOne) {
    const auto with = [](std::initializer_list<uint32_t> parts) {
        Timeline timeline;
        run(timeline, {.scope = copy_write, .layers = 0b111});
        for (const uint32_t layers : parts)
            barrier(timeline,
                    {.masks = {copy_write, sampled}, .resource = 0, .changes_layout = true, .layers = layers});
        run(timeline, {.scope = sampled, .layers = 0b011});
        return verdict(timeline);
    };
    EXPECT_EQ(with({0b011}), "ordered");
    EXPECT_EQ(with({0b001, 0b010}), "ordered");
    EXPECT_EQ(with({0b101}), "race");
}

TEST(Layers, AViewRendersAboveTheBaseLayer) {
    for (uint32_t layer = 0; layer < 5; ++layer) {
        Timeline timeline;
        run(timeline, {.attachments = {{}}, .subpasses = {{.view_mask = 0b10, .colors = {{0}}}}}, {{}},
            {{.base_layer = 2}});
        run(timeline, {.scope = copy_read, .layers = 1U << layer});
        EXPECT_EQ(verdict(timeline), layer == 3 ? "race" : "ordered");
    }
}

TEST(Events, TheFirstScopeEndsAtTheSignalAndKeepsToItsStages) {
    const auto with = [](bool write_first, Stages signalled) {
        Timeline timeline;
        const uint32_t other = timeline.set_event(stage::fragment_shader);
        if (write_first)
            run(timeline, on_buffer(fs_write));
        const uint32_t set = timeline.set_event(signalled);
        if (!write_first)
            run(timeline, on_buffer(fs_write));
        timeline.wait_events(std::array{other, set},
                             std::array{Barrier{.masks = {fs_write | Scope{signalled}, vs_read}}});
        run(timeline, on_buffer(vs_read));
        return verdict(timeline);
    };
    EXPECT_EQ(with(true, stage::fragment_shader), "ordered");
    EXPECT_EQ(with(false, stage::fragment_shader), "race");
    EXPECT_EQ(with(true, stage::vertex_shader), "race");
}

TEST(Events, AWaitChainsToAnExternalDependency) {
    expect_sharp([](Timeline& timeline, bool synchronized) {
        run(timeline, on_buffer(copy_write));
        timeline.wait_events(std::array{timeline.set_event(stage::copy)},
                             std::array{Barrier{.masks = {copy_write, {stage::compute_shader}}}});
        const Scope source = {synchronized ? stage::compute_shader : stage::vertex_shader};
        run(timeline, {.subpasses = {{}}, .dependencies = {{external, 0, {source, vs_read}}}}, {{on_buffer(vs_read)}});
    });
}

TEST(Semaphores, OneInTheMiddleOfAChainMayNotMakeWritesVisible) {
    const auto with = [](Scope destination) {
        Timeline timeline;
        run(timeline, on_buffer(copy_write));
        timeline.wait_semaphore(timeline.signal_semaphore(stage::all_commands), stage::color_attachment_output);
        barrier(timeline, {.masks = {color_output, destination}});
        run(timeline, on_buffer(vs_read));
        return verdict_with_points(timeline);
    };
    EXPECT_EQ(with(vs_read), "ordered");
    EXPECT_EQ(with(vertex), "semaphore_in_chain");
    EXPECT_EQ(with(fragment), "race");
}

// Long enough that redundant links are dropped many times over.
TEST(LongTimelines, AChainThroughEveryPassHoldsUntilOneLinkIsMissing) {
    constexpr uint32_t count = 300;
    for (const uint32_t broken : {nowhere, 0U, count / 2, count - 1}) {
        Timeline timeline;
        run(timeline, on_buffer({stage::compute_shader, memory::shader_storage_write}));
        barrier(timeline, {.masks = {{stage::compute_shader, memory::shader_write}, {stage::copy}}});
        for (uint32_t index = 0; index < count; ++index) {
            const Scope source = {index == 0 ? stage::copy : stage::fragment_shader};
            const Dependency out = {0, external, {fragment, index + 1 < count ? fragment : Scope{stage::clear}}};
            run(timeline,
                {.subpasses = {{}}, .dependencies = only_if(index != broken, {{external, 0, {source, fragment}}, out})},
                {{}});
        }
        barrier(timeline, {.masks = {{stage::clear}, {stage::host, memory::host_read}}});
        run(timeline, on_buffer({stage::host, memory::host_read}));
        // A pass in the middle is bridged, since external dependencies reach past it.
        EXPECT_EQ(verdict(timeline), broken == 0 || broken == count - 1 ? "race" : "ordered") << broken;
    }
}

TEST(Remedy, ItIsTheTextbookDependencyForTheTextbookRace) {
    Timeline timeline;
    run(timeline, {.attachments = {{}}, .subpasses = {{.colors = {{0}}}, {.inputs = {{0}}}}},
        {{on_attachment(color_write)}, {on_attachment(input_read)}});
    EXPECT_EQ(describe(remedy_for(timeline, races(timeline, Reading::generous).at(0))),
              "the subpass dependency 0 -> 1   COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE -> "
              "FRAGMENT_SHADER/INPUT_ATTACHMENT_READ, BY_REGION");
}

TEST(Remedy, OutsideSubpassDependenciesItIsABarrierOrNothing) {
    const auto first_remedy = [](const Timeline& timeline) {
        return remedy_for(timeline, races(timeline, Reading::generous).at(0));
    };
    Timeline outside;
    run(outside, on_buffer(copy_read));
    run(outside, on_buffer(copy_write));
    EXPECT_EQ(describe(first_remedy(outside)), "a pipeline barrier COPY/NONE -> COPY/NONE");

    Timeline moved;
    run(moved, {.scope = copy_write});
    barrier(moved, transition({}));
    EXPECT_EQ(first_remedy(moved).kind, Remedy::Kind::wider_barrier);

    for (const Scope read : {fs_read, vs_read}) {
        const RenderPass pass = {.subpasses = {{}}};
        Timeline inside;
        inside.begin_pass(pass, {});
        run(inside, on_buffer(fs_write));
        run(inside, on_buffer(read));
        inside.end_pass();
        EXPECT_EQ(first_remedy(inside).kind, read == fs_read ? Remedy::Kind::self_dependency : Remedy::Kind::none);
    }
}

} // namespace
} // namespace vksubpass::spec
