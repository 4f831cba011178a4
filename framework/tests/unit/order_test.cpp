// Happens-before by example, with the answers that the specification gives.
#include "order_fixtures.hpp"

namespace vksubpass::spec {
namespace {

Access mirrored(Scope scope) {
    return {.resource = 9, .scope = scope, .addressing = 1};
}

std::string across(Access first, Access second, Masks masks, VkDependencyFlags flags = 0) {
    return verdict(OnePass{.draws = {{first}, {second}}}.with({{0, 1, masks, flags}}));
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
    const OnePass one_pass = {.draws = {{on_buffer(fs_write)}, {}, {on_buffer(vs_read)}}};
    EXPECT_EQ(verdict(one_pass.with({{0, 2, {fs_write, vs_read}}})), "ordered");
    for (const auto& [src, dst] : {std::pair(0U, 1U), {1, 2}, {external, 2}, {0, external}})
        EXPECT_EQ(verdict(one_pass.with({{src, dst, {fs_write, vs_read}}})), "race") << src << " -> " << dst;
}

TEST(Order, AChainedBarrierReplacesTheMasks) {
    const OnePass one_pass = {.draws = {{on_buffer(fs_write)}, {on_buffer(vs_read)}}};
    Dependency chained = {.dst = 1, .chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2}, .barrier = {fs_write, vs_read}};
    EXPECT_EQ(verdict(one_pass.with({chained})), "ordered");
    std::swap(chained.masks, chained.barrier);
    EXPECT_EQ(verdict(one_pass.with({chained})), "race");
}

TEST(Order, AChainNeedsASharedStageAndTakesItsAccessesFromItsEnds) {
    OnePass one_pass = {.draws = {{on_buffer(fs_write)}, {}, {on_buffer(vs_read)}}};
    const auto chain = [&](Masks into, Masks onward) { return verdict(one_pass.with({{0, 1, into}, {1, 2, onward}})); };
    EXPECT_EQ(chain({fs_write, vertex}, {fragment, vs_read}), "ordered");
    EXPECT_EQ(chain({fs_write, fragment}, {vertex, vs_read}), "race");
    EXPECT_EQ(chain({fragment, fragment}, {fs_write, vs_read}), "race");
    EXPECT_EQ(chain({fs_write, vs_read}, {vertex, vertex}), "race");
    // With no operation in the middle, the two scopes have nothing in common but their masks.
    one_pass.executed = 0;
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
        const OnePass one_pass = {.pass = {.subpasses = {{.view_mask = 0b111}, {.view_mask = 0b111}}},
                                  .draws = {{on_buffer(fs_write, 0b10, 1)}, {on_buffer(read, 0b10, view)}}};
        return verdict(one_pass.with({{0, 1, {fs_write, read}, flags, offset}}));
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
        const OnePass one_pass = {.before = {on_buffer(copy_write)}, .draws = {{on_buffer(vs_read)}}};
        return verdict(one_pass.with({{external, 0, {{source, memory::memory_write}, vs_read}}}));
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

TEST(Order, TwoAtomicsAreNoCertainRace) {
    const Access atomic = {.resource = 9, .scope = fs_write, .atomic = true};
    EXPECT_EQ(across(atomic, atomic, {}), "unclear");
    EXPECT_EQ(across(atomic, on_buffer(fs_write), {}), "race");
}

} // namespace
} // namespace vksubpass::spec
