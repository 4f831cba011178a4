// The shorthand: which masks it infers, which passes it builds, and what it refuses.
#include "frame/validity.hpp"
#include "judges/scenario_suite.hpp"

#include <gtest/gtest.h>

namespace vksubpass {
namespace {

spec::RenderPass pass_of(const Scenario& scenario, Spelling spelling = Spelling::barrier2) {
    return valid_program(lower_as(scenario, spelling)).frame().render_passes[0];
}

std::string masks_of(const Scenario& scenario, size_t dependency = 0, Spelling spelling = Spelling::barrier2) {
    return spec::describe(pass_of(scenario, spelling).dependencies[dependency].effective());
}

TEST(Inference, GivesAReadAfterAWriteBothAccesses) {
    const Scenario scenario = hazard("fragment_buffer_write", "vertex_buffer_read").across();
    EXPECT_EQ(masks_of(scenario), "FRAGMENT_SHADER/SHADER_STORAGE_WRITE -> VERTEX_SHADER/SHADER_STORAGE_READ");
    EXPECT_EQ(masks_of(scenario, 0, Spelling::rp1), "FRAGMENT_SHADER/SHADER_WRITE -> VERTEX_SHADER/SHADER_READ");
}

TEST(Inference, GivesAWriteAfterAReadNoAccess) {
    EXPECT_EQ(masks_of(hazard("vertex_buffer_read", "fragment_buffer_write").across()),
              "VERTEX_SHADER/NONE -> FRAGMENT_SHADER/NONE");
}

TEST(Inference, CoversTheLoadOperationOfAnIncomingDependency) {
    EXPECT_EQ(masks_of(hazard("color_copy_write", "color_write", Boundary::incoming).across()),
              "COPY/TRANSFER_WRITE -> COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_READ|COLOR_ATTACHMENT_WRITE");
}

TEST(Inference, FillsInOnlyTheEndsOfAChain) {
    const spec::Scope joint = {stage::vertex_shader};
    const Scenario chain = {
        .subpasses = {{op("fragment_buffer_write")}, {op("color_write", 1)}, {op("index_read")}},
        .dependencies = {{.src = 0, .dst = 1, .dst_scope = joint}, {.src = 1, .dst = 2, .src_scope = joint}}};
    EXPECT_EQ(masks_of(chain, 0), "FRAGMENT_SHADER/SHADER_STORAGE_WRITE -> VERTEX_SHADER/NONE");
    EXPECT_EQ(masks_of(chain, 1), "VERTEX_SHADER/NONE -> INDEX_INPUT/INDEX_READ");
}

TEST(Inference, FillsInTheOuterEndOfALink) {
    const spec::Scope joint = {stage::vertex_shader};
    const Frame frame = lower_as({.before = {op("buffer_copy_write"), link("pipeline_barrier2", narrowest, joint)},
                                  .subpasses = {{op("fragment_buffer_read")}},
                                  .dependencies = {{.src = external, .dst = 0, .src_scope = joint}}},
                                 Spelling::rp2);
    EXPECT_EQ(spec::describe(frame.commands[1].as<PipelineBarrier>()->masks),
              "COPY/TRANSFER_WRITE -> VERTEX_SHADER/NONE");
}

TEST(Inference, SaysThatASideOrdersNothingWithoutNone) {
    EXPECT_EQ(masks_of({.subpasses = {{op("color_write", 0)}, {op("color_write", 1)}}, .dependencies = {{0, 1}}}),
              "TOP_OF_PIPE/NONE -> BOTTOM_OF_PIPE/NONE");
}

TEST(PassBuilding, GivesEachUseItsOptimalLayout) {
    Scenario scenario = hazard("color_write", "color_input_read").across();
    scenario.layouts = Layouts::transitioned;
    const spec::RenderPass pass = pass_of(scenario);
    EXPECT_EQ(pass.attachments[0].initial_layout, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    EXPECT_EQ(pass.subpasses[0].colors[0].layout, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    EXPECT_EQ(pass.subpasses[1].inputs[0].layout, VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL);
    EXPECT_EQ(pass.attachments[0].final_layout, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
}

TEST(PassBuilding, GivesDepthAndStencilLayoutsOfTheirOwn) {
    Scenario scenario = {.subpasses = {{op("depth_input_read"), op("stencil_late_write")}},
                         .layouts = Layouts::optimal};
    EXPECT_EQ(pass_of(scenario, Spelling::rp1).subpasses[0].depth_stencil.layout,
              VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_STENCIL_ATTACHMENT_OPTIMAL);
    scenario.layouts = Layouts::separate;
    const spec::Reference separate = pass_of(scenario, Spelling::rp2).subpasses[0].depth_stencil;
    EXPECT_EQ(separate.layout, VK_IMAGE_LAYOUT_DEPTH_READ_ONLY_OPTIMAL);
    EXPECT_EQ(separate.stencil_layout, VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL);
}

TEST(PassBuilding, PreservesAnAttachmentAcrossASubpassThatDependsOnIt) {
    const spec::RenderPass pass =
        pass_of({.subpasses = {{op("color_write")}, {op("color_write", 1)}, {op("color_input_read")}},
                 .dependencies = {{0, 1}, {0, 2}}});
    EXPECT_EQ(pass.subpasses[1].preserves, std::vector<uint32_t>{0});
    EXPECT_TRUE(pass.subpasses[2].preserves.empty());
}

TEST(PassBuilding, NeitherLoadsNorStoresATransientAttachment) {
    Scenario scenario = hazard("color_write", "color_input_read").across();
    scenario.attachments = {{.transient = true}};
    const spec::Attachment attachment = pass_of(scenario).attachments[0];
    EXPECT_EQ(attachment.initial_layout, VK_IMAGE_LAYOUT_UNDEFINED);
    EXPECT_EQ(attachment.load_op, load_op::dont_care);
    EXPECT_EQ(attachment.store_op, store_op::dont_care);
}

TEST(PassBuilding, ResolvesTheResultOfAMultisampledDraw) {
    const spec::RenderPass pass =
        pass_of({.attachments = {{.multisampled = true}}, .subpasses = {{op("depth_early_test")}}}, Spelling::rp1);
    EXPECT_EQ(pass.attachments[pass.subpasses[0].colors[0].attachment].samples, VK_SAMPLE_COUNT_4_BIT);
    EXPECT_EQ(pass.attachments[pass.subpasses[0].resolves[0].attachment].samples, VK_SAMPLE_COUNT_1_BIT);
}

TEST(PassBuilding, JoinsOperationsIntoOneDraw) {
    const Frame frame =
        lower_as({.subpasses = {one_draw({op("color_write", 0), op("color_write", 1), op("depth_less_write", 2)})}},
                 Spelling::rp1);
    ASSERT_EQ(frame.commands.size(), 3U);
    const Draw& draw = *frame.commands[1].as<Draw>();
    EXPECT_EQ(draw.outputs, (IndexRange{.first = 0, .count = 2}));
    EXPECT_EQ(draw.depth_test, VK_COMPARE_OP_LESS);
    EXPECT_TRUE(draw.depth_write);
}

TEST(Flaws, AreEachNamed) {
    const auto alone = [](std::vector<Operation> operations) { return Scenario{.subpasses = {std::move(operations)}}; };
    const Operation write = op("color_write");
    const std::pair<Scenario, std::string_view> flawed[] = {
        {{}, "1 to 64 subpasses"},
        {alone(one_draw({op("fragment_buffer_write"), op("vertex_buffer_read", 1)})), "one other access"},
        {alone(one_draw({op("color_input_read"), op("fragment_buffer_write", 1)})), "one other access"},
        {alone({}), "1 to 256 operations"},
        {alone({op("color_write", 64)}), "at most 64 resources"},
        {{.subpasses = {{write}}, .size = {8193, 1}}, "8,192 pixels"},
        {{.subpasses = {{write}}, .margin = 16}, "no render area"},
        {{.subpasses = {{write}}, .view_masks = {0}}, "view mask"},
        {{.subpasses = {{write}}, .dependencies = {{0, 1}}}, "does not exist"},
        {{.subpasses = {{write}, {}}, .dependencies = {{1, 0}}}, "backwards"},
        {alone({op("buffer_fill")}), "not allowed there"},
        {{.before = {op("host_read")}, .subpasses = {{}}}, "submission itself"},
        {{.before = {op("shading_rate_read")}, .subpasses = {{}}}, "under test only"},
        {alone({op("color_resolve_write"), op("color_input_read")}), "no other use for the target"},
        {alone({op("shading_rate_read"), op("color_write", 1)}), "subpass of its own"},
        {alone({op("density_map_read"), op("color_write", 1)}), "render pass of its own"},
        {{.subpasses = {{op("capture_write")}}, .view_masks = {1}}, "several views"},
        {alone({{.type = write.type, .mirrored = true}}), "another pixel"},
        {alone({shifted(write, 1)}), "that layer"},
        {{.subpasses = {{op("index_read")}}, .margin = 1}, "whole target"},
        {{.subpasses = {{op("color_resolve_write")}}, .view_masks = {0b101}}, "every layer"},
        {{.subpasses = {{op("vertex_uniform_read")}}, .size = {100, 100}}, "4,096"},
        {alone({write, op("index_read")}), "different kinds"},
        {alone({op("vertex_buffer_atomic"), op("index_read")}), "valid for the reader"},
        {{.attachments = {{.format = VK_FORMAT_D16_UNORM}}, .subpasses = {{write}}}, "no format"},
        {{.attachments = {{.multisampled = true}}, .subpasses = {{op("fragment_sampled_read")}}}, "several samples"},
        {{.subpasses = {{op("color_feedback_read")}}, .layouts = Layouts::optimal}, "feedback loop"},
        {{.before = {op("stencil_copy_write")}, .subpasses = {{op("depth_sampled_read")}}}, "one aspect"},
        {{.attachments = {{.multisampled = true}}, .subpasses = {{write, op("color_write", 1)}}}, "one sample count"},
        {alone({op("depth_late_write", 0), op("depth_late_write", 1)}), "one depth/stencil"},
        {alone({write, op("barrier")}), "self-dependency"},
        {{.subpasses = {{write, op("image_barrier")}}, .dependencies = {{0, 0}}}, "both input and output"},
        {alone({write, op("fragment_sampled_read")}), "another way"},
        {alone(std::vector(8, op("color_blend"))), "seven blends"},
        {alone({write, op("color_load_clear")}), "first use"},
        {{.subpasses = {{write}, {op("color_resolve_write")}}}, "at any time"},
        {{.subpasses = {{write}, {op("shading_rate_read")}}}, "external dependencies only"},
        {{.subpasses = {{write}}, .view_masks = {0b10}, .layouts = Layouts::optimal}, "its views' layers"},
        {{.subpasses = {{write}}, .layers = 2, .density_map = true}, "one layer"},
    };
    for (const auto& [scenario, words] : flawed)
        EXPECT_NE(flaw(scenario).find(words), std::string_view::npos) << words << ", but: " << flaw(scenario);
    EXPECT_EQ(flaw({.subpasses = {{op("color_resolve_write")}}, .view_masks = {0b111}}), "");
}

} // namespace
} // namespace vksubpass
