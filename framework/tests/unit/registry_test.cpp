// Names and values from the registry, and the Vulkan structures that spell a render pass.
#include "spec/create_info.hpp"
#include "spec/rules.hpp"

#include <gtest/gtest.h>

namespace vksubpass::spec {
namespace {

TEST(Registry, NamesLeadToValuesAndBack) {
    for (const std::string_view name :
         {"VkFormat", "VkImageLayout", "VkAttachmentLoadOp", "VkAttachmentStoreOp", "VkPipelineStageFlagBits2",
          "VkAccessFlagBits2", "VkDependencyFlagBits", "VkImageUsageFlagBits", "VkBufferUsageFlagBits",
          "VkImageAspectFlagBits", "VkCompareOp", "VkDescriptorType", "VkResolveModeFlagBits",
          "VkAttachmentDescriptionFlagBits", "VkSubpassDescriptionFlagBits", "VkSampleCountFlagBits"}) {
        const EnumType& type = enum_type(name);
        for (const Enumerant& enumerant : type.enumerants) {
            EXPECT_EQ(type.value_named(enumerant.name), enumerant.value) << enumerant.name;
            EXPECT_EQ(type.value_named(enumerant.short_name), enumerant.value) << enumerant.name;
            EXPECT_EQ(type.value_named(type.full_names(enumerant.value)), enumerant.value) << enumerant.name;
        }
    }
    EXPECT_THROW(enum_type("VkDevice"), std::logic_error);
}

TEST(Registry, FlagsAreSpelledOneByOne) {
    const EnumType& usage = enum_type("VkImageUsageFlagBits");
    EXPECT_EQ(usage.short_names(VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_STORAGE_BIT), "SAMPLED|STORAGE");
    EXPECT_EQ(usage.full_names(VK_IMAGE_USAGE_SAMPLED_BIT | 1LL << 40), "VK_IMAGE_USAGE_SAMPLED_BIT | 0x10000000000");
    EXPECT_EQ(usage.full_names(0), "0");
    EXPECT_EQ(stage_names(stage::mesh_shader), "MESH_SHADER");
    EXPECT_EQ(enum_type("VkPipelineStageFlagBits2").value_named("TRANSFER"), stage::transfer);
    EXPECT_EQ(enum_type("VkAttachmentLoadOp").short_names(VK_ATTACHMENT_LOAD_OP_DONT_CARE), "DONT_CARE");
    EXPECT_EQ(stage_names(stage::transfer), "ALL_TRANSFER") << "a value goes by its own name, and not by an alias";
    EXPECT_EQ(name_of(VK_ERROR_DEVICE_LOST), "VK_ERROR_DEVICE_LOST");
}

const RenderPass separate_stencil = {
    .attachments = {{.format = VK_FORMAT_D24_UNORM_S8_UINT,
                     .stencil_load_op = VK_ATTACHMENT_LOAD_OP_NONE,
                     .stencil_final_layout = VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL,
                     .flags = VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT}},
    .subpasses = {{.colors = {{}},
                   .depth_stencil = {.attachment = 0, .stencil_layout = VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL},
                   .flags = VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT}}};

TEST(CreateInfo, StencilHasItsOwnOperationsAndLayouts) {
    const auto create = [](VkDevice, const VkRenderPassCreateInfo2* info, const VkAllocationCallbacks*, VkRenderPass*) {
        const VkAttachmentDescription2& attachment = info->pAttachments[0];
        EXPECT_EQ(attachment.flags, VK_ATTACHMENT_DESCRIPTION_MAY_ALIAS_BIT);
        EXPECT_EQ(attachment.loadOp, VK_ATTACHMENT_LOAD_OP_LOAD);
        EXPECT_EQ(attachment.stencilLoadOp, VK_ATTACHMENT_LOAD_OP_NONE);
        const auto* layouts = static_cast<const VkAttachmentDescriptionStencilLayout*>(attachment.pNext);
        EXPECT_EQ(layouts->stencilInitialLayout, VK_IMAGE_LAYOUT_GENERAL);
        EXPECT_EQ(layouts->stencilFinalLayout, VK_IMAGE_LAYOUT_STENCIL_READ_ONLY_OPTIMAL);
        const VkSubpassDescription2& subpass = info->pSubpasses[0];
        EXPECT_EQ(subpass.flags, separate_stencil.subpasses[0].flags);
        EXPECT_EQ(static_cast<const VkAttachmentReferenceStencilLayout*>(subpass.pDepthStencilAttachment->pNext)
                      ->stencilLayout,
                  VK_IMAGE_LAYOUT_STENCIL_ATTACHMENT_OPTIMAL);
        return VK_INCOMPLETE;
    };
    EXPECT_EQ(RenderPassInfo(separate_stencil).create(VK_NULL_HANDLE, nullptr, create, nullptr), VK_INCOMPLETE);
}

TEST(RenderPass, ItsFeaturesAndItsDescriptionCoverEveryField) {
    EXPECT_EQ(features_for(separate_stencil),
              (Features{Feature::separateDepthStencilLayouts, Feature::EXT_load_store_op_none,
                        Feature::rasterizationOrderDepthAttachmentAccess}));
    const std::string text = describe(separate_stencil);
    for (const char* part : {"MAY_ALIAS", "LOAD_OP_NONE", "STENCIL_READ_ONLY_OPTIMAL", "STENCIL_ATTACHMENT_OPTIMAL",
                             "colour attachment VK_ATTACHMENT_UNUSED", "RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS"})
        EXPECT_NE(text.find(part), std::string::npos) << part;
}

} // namespace
} // namespace vksubpass::spec
