// How the layers read what they are given: render passes, barriers and SPIR-V.
#include "layers/adversary/plan/formats.hpp"
#include "layers/adversary/plan/reflect.hpp"
#include "layers/plumbing/decode.hpp"
#include "spec/create_info.hpp"

#include <gtest/gtest.h>

namespace vksubpass {
namespace {

using adversary::DescriptorUse;

// Stands in for the driver. Its device is the place for the result.
template <typename Info>
VKAPI_ATTR VkResult VKAPI_CALL decode_into(VkDevice result, const Info* info, const VkAllocationCallbacks*,
                                           VkRenderPass*) {
    *reinterpret_cast<spec::RenderPass*>(result) = layer::decode(*info);
    return VK_SUCCESS;
}

spec::RenderPass there_and_back(const spec::RenderPass& pass) {
    spec::RenderPass decoded;
    spec::RenderPassInfo(pass).create(reinterpret_cast<VkDevice>(&decoded), decode_into<VkRenderPassCreateInfo>,
                                      decode_into<VkRenderPassCreateInfo2>, nullptr);
    return decoded;
}

spec::RenderPass legacy_pass() {
    const spec::Masks masks = {
        .src = {.stages = stage::late_fragment_tests, .accesses = memory::depth_stencil_attachment_write},
        .dst = {.stages = stage::fragment_shader, .accesses = memory::input_attachment_read}};
    return {.legacy = true,
            .attachments = {{.format = VK_FORMAT_D32_SFLOAT_S8_UINT,
                             .load_op = VK_ATTACHMENT_LOAD_OP_CLEAR,
                             .store_op = VK_ATTACHMENT_STORE_OP_DONT_CARE,
                             .stencil_load_op = VK_ATTACHMENT_LOAD_OP_NONE,
                             .stencil_store_op = VK_ATTACHMENT_STORE_OP_NONE,
                             .initial_layout = VK_IMAGE_LAYOUT_UNDEFINED},
                            {.samples = VK_SAMPLE_COUNT_4_BIT, .flags = VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT},
                            {.final_layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL}},
            .subpasses = {{.view_mask = 3, .depth_stencil = {.attachment = 0}, .preserves = {2}},
                          {.view_mask = 6,
                           .inputs = {{.attachment = 0, .aspects = VK_IMAGE_ASPECT_STENCIL_BIT}},
                           .colors = {{}, {.attachment = 1}},
                           .resolves = {{}, {.attachment = 2}},
                           .flags = VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_BIT_EXT}},
            .dependencies = {{.src = 0, .dst = 1, .masks = masks, .flags = view_local, .view_offset = -1}},
            .correlation_masks = {7}};
}

TEST(Decode, GivesBackALegacyPass) {
    const spec::RenderPass decoded = there_and_back(legacy_pass());
    EXPECT_TRUE(decoded == legacy_pass()) << describe(decoded);
}

TEST(Decode, GivesBackWhatOnlyTheSecondSpellingCanSay) {
    spec::RenderPass pass = legacy_pass();
    pass.legacy = false;
    pass.attachments[0].stencil_initial_layout = VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL;
    pass.attachments[0].stencil_final_layout = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;
    pass.attachments.push_back({.format = VK_FORMAT_D32_SFLOAT_S8_UINT});
    pass.attachments.push_back({.format = VK_FORMAT_R8_UINT});
    spec::Subpass& first = pass.subpasses[0];
    first.depth_stencil.stencil_layout = VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL;
    first.depth_stencil_resolve = {.attachment = 3};
    first.depth_resolve_mode = VK_RESOLVE_MODE_MAX_BIT;
    first.stencil_resolve_mode = VK_RESOLVE_MODE_NONE;
    first.shading_rate = {.attachment = 4};
    first.shading_rate_texel = {.width = 8, .height = 16};
    pass.dependencies[0].chain = {VK_STRUCTURE_TYPE_MEMORY_BARRIER_2};
    pass.dependencies[0].barrier.dst = {.stages = stage::index_input, .accesses = memory::index_read};
    const spec::RenderPass decoded = there_and_back(pass);
    EXPECT_TRUE(decoded == pass) << describe(decoded);
}

TEST(Decode, SpreadsLegacyStagesOverTheBarriersAndBack) {
    const layer::Barriers barriers = layer::decode(layer::LegacyBarriers{
        .source = VK_PIPELINE_STAGE_TRANSFER_BIT,
        .destination = VK_PIPELINE_STAGE_HOST_BIT,
        .buffers = {{.srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT, .offset = 4, .size = 8}},
        .images = {{.oldLayout = VK_IMAGE_LAYOUT_GENERAL, .subresourceRange = {.baseMipLevel = 2}}}});
    const spec::Masks stages = {.src = {.stages = stage::transfer}, .dst = {.stages = stage::host}};
    EXPECT_EQ(layer::masks_of(barriers.memory.at(0)), stages);
    EXPECT_EQ(layer::masks_of(barriers.images.at(0)), stages);
    const layer::LegacyBarriers back = layer::encode_legacy(barriers);
    EXPECT_TRUE(back.memory.empty());
    EXPECT_EQ(back.destination, VK_PIPELINE_STAGE_HOST_BIT);
    EXPECT_EQ(back.buffers.at(0).srcAccessMask, VK_ACCESS_TRANSFER_WRITE_BIT);
    EXPECT_EQ(back.buffers.at(0).size, 8U);
    EXPECT_EQ(back.images.at(0).oldLayout, VK_IMAGE_LAYOUT_GENERAL);
    EXPECT_EQ(back.images.at(0).subresourceRange.baseMipLevel, 2U);
}

TEST(Decode, KnowsTheSizeOfTexelsInABuffer) {
    const auto size = [](VkFormat format, VkImageAspectFlags aspect) {
        return adversary::texel_block(format, aspect).size_of({.width = 5, .height = 4, .depth = 1});
    };
    EXPECT_EQ(size(VK_FORMAT_R32G32B32A32_SFLOAT, VK_IMAGE_ASPECT_COLOR_BIT), 320U);
    EXPECT_EQ(size(VK_FORMAT_D24_UNORM_S8_UINT, VK_IMAGE_ASPECT_DEPTH_BIT), 80U);
    EXPECT_EQ(size(VK_FORMAT_D24_UNORM_S8_UINT, VK_IMAGE_ASPECT_STENCIL_BIT), 20U);
    EXPECT_EQ(size(VK_FORMAT_BC1_RGB_UNORM_BLOCK, VK_IMAGE_ASPECT_COLOR_BIT), 16U);
}

constexpr uint32_t reflected[] = {
#include "reflected.frag.inc"
};

TEST(Reflect, FindsWhatEachDescriptorIsUsedFor) {
    const adversary::Reflection reflection = adversary::reflect(reflected);
    ASSERT_EQ(reflection.entry_points.size(), 1U);
    adversary::EntryPoint entry = reflection.entry_points.front();
    EXPECT_EQ(entry.name, "main");
    EXPECT_TRUE(entry.early_tests);
    EXPECT_EQ(reflection.unfollowed, "");
    std::ranges::sort(entry.uses, {}, [](const DescriptorUse& use) { return std::pair(use.set, use.binding); });
    const std::vector<DescriptorUse> expected = {{.binding = 0, .reads = true},
                                                 {.binding = 2, .reads = true, .writes = true, .atomic = true},
                                                 {.binding = 3, .writes = true},
                                                 {.binding = 4, .reads = true, .writes = true},
                                                 {.set = 1, .binding = 0, .element = 2, .reads = true},
                                                 {.set = 1, .binding = 1, .element = std::nullopt, .reads = true},
                                                 {.set = 1, .binding = 2, .reads = true}};
    ASSERT_EQ(entry.uses.size(), expected.size());
    for (size_t index = 0; index < expected.size(); ++index)
        EXPECT_TRUE(entry.uses[index] == expected[index]) << index;
}

TEST(Reflect, ThrowsForAModuleThatIsCutShort) {
    // The first instruction has two words.
    EXPECT_THROW(adversary::reflect(std::span(reflected).first(6)), std::out_of_range);
}

} // namespace
} // namespace vksubpass
