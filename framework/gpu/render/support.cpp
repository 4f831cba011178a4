#include "gpu/render/support.hpp"

#include "gpu/render/workbench.hpp"

#include <fmt/format.h>

namespace vksubpass::gpu {
namespace {

struct Usage {
    Use use;
    VkFlags flags;
};

constexpr Usage buffer_usages[] = {
    {Use::storage_buffer, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT},
    {Use::uniform_buffer, VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT},
    {Use::indices, VK_BUFFER_USAGE_INDEX_BUFFER_BIT},
    {Use::attributes, VK_BUFFER_USAGE_VERTEX_BUFFER_BIT},
    {Use::indirect, VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT},
    {Use::predicate, VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT},
    {Use::capture, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT},
    {Use::counter, VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_COUNTER_BUFFER_BIT_EXT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT},
    {Use::build_input,
     VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT},
};

constexpr Usage image_usages[] = {
    {Use::storage_image, VK_IMAGE_USAGE_STORAGE_BIT},
    {Use::sampled_image, VK_IMAGE_USAGE_SAMPLED_BIT},
    {Use::input_attachment, VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT},
    {Use::feedback_loop, VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                             VK_IMAGE_USAGE_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT},
    {Use::rate_attachment, VK_IMAGE_USAGE_FRAGMENT_SHADING_RATE_ATTACHMENT_BIT_KHR},
    {Use::density_map, VK_IMAGE_USAGE_FRAGMENT_DENSITY_MAP_BIT_EXT},
};

VkFlags flags_for(const Store& store, std::span<const Usage> usages) {
    VkFlags flags = 0;
    for (const Usage& usage : usages)
        flags |= store.used_as(usage.use) ? usage.flags : 0;
    return flags;
}

bool supports(const Device& device, const VkImageCreateInfo& info) {
    VkImageFormatProperties properties;
    return vkGetPhysicalDeviceImageFormatProperties(device.physical, info.format, info.imageType, info.tiling,
                                                    info.usage, info.flags, &properties) == VK_SUCCESS &&
           (properties.sampleCounts & info.samples) != 0 && properties.maxArrayLayers >= info.arrayLayers;
}

void require_limit(std::string_view name, uint32_t wanted, uint32_t offered) {
    if (wanted > offered)
        throw Unsupported(fmt::format("needs {} {}, and the device has {}", name, wanted, offered));
}

// A device must offer one of two formats with stencil, and a case that names none takes either.
void choose_stencil_format(Plan& plan, const Device& device) {
    if (std::ranges::any_of(plan.scenario.resources,
                            [](const Resource& one) { return one.format != VK_FORMAT_UNDEFINED; }))
        return;
    for (Store& store : plan.stores) {
        if (store.medium == Medium::stencil && !supports(device, image_info(plan, store)))
            store.format = find_format(VK_FORMAT_D24_UNORM_S8_UINT, Medium::stencil);
    }
    for (Pass& pass : plan.passes) {
        for (size_t index = 0; index < pass.stores.size(); ++index)
            pass.info.attachments[index].format = plan.stores[pass.stores[index]].format->vulkan;
    }
}

void check_limits(const Plan& plan, const Device& device) {
    if (plan.is_multiview()) {
        require_limit("maxMultiviewViewCount", plan.layers,
                      properties_of<VkPhysicalDeviceMultiviewProperties>(
                          device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES)
                          .maxMultiviewViewCount);
    }
    if (device.features.has(Feature::multiviewMeshShader)) {
        require_limit("maxMeshMultiviewViewCount", plan.layers,
                      properties_of<VkPhysicalDeviceMeshShaderPropertiesEXT>(
                          device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT)
                          .maxMeshMultiviewViewCount);
    }
    if (std::ranges::any_of(plan.steps, [](const Step& step) { return step.kind().effect == Effect::read_count; })) {
        require_limit("transformFeedbackDraw", 1,
                      properties_of<VkPhysicalDeviceTransformFeedbackPropertiesEXT>(
                          device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TRANSFORM_FEEDBACK_PROPERTIES_EXT)
                          .transformFeedbackDraw);
    }
}

} // namespace

VkImageCreateInfo image_info(const Plan& plan, const Store& store) {
    VkImageUsageFlags usage =
        VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT | flags_for(store, image_usages);
    if (store.used_as(Use::attachment) || store.used_as(Use::input_attachment))
        usage |= store.medium == Medium::color ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT
                                               : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    // A view needs some use besides transfers.
    else if (flags_for(store, image_usages) == 0)
        usage |= VK_IMAGE_USAGE_SAMPLED_BIT;
    return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .imageType = VK_IMAGE_TYPE_2D,
            .format = store.format->vulkan,
            .extent = {plan.scenario.size.width, plan.scenario.size.height, 1},
            .mipLevels = 1,
            .arrayLayers = plan.layers,
            .samples = store.multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT,
            .usage = usage};
}

VkBufferUsageFlags buffer_usage(const Store& store) {
    return VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT | flags_for(store, buffer_usages);
}

Plan fit_to_device(Plan plan, const Adapter& adapter, const Device& device) {
    check_limits(plan, device);
    choose_stencil_format(plan, device);
    for (const Store& store : plan.stores) {
        if (!store.is_image())
            continue;
        if (const VkImageCreateInfo info = image_info(plan, store); !supports(device, info))
            throw Unsupported(fmt::format("needs {} with {} sample(s) and usage {:#x}", spec::name_of(info.format),
                                          +info.samples, info.usage));
        if (store.multisampled && plan.layers > 1 && adapter.has_extension("VK_KHR_portability_subset"))
            throw Unsupported("needs multisampleArrayImage, which a portability subset may lack");
    }
    for (spec::Subpass& subpass : plan.passes.front().info.subpasses) {
        // Every texel holds the same rate, so their size does not matter.
        if (subpass.shading_rate.used()) {
            subpass.shading_rate_texel =
                properties_of<VkPhysicalDeviceFragmentShadingRatePropertiesKHR>(
                    device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_PROPERTIES_KHR)
                    .minFragmentShadingRateAttachmentTexelSize;
        }
    }
    return plan;
}

} // namespace vksubpass::gpu
