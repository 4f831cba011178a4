#include "gpu/render/support.hpp"

#include "gpu/render/device_cache.hpp"

#include <cstring>
#include <fmt/format.h>

namespace vksubpass::gpu {
namespace {

#define LIMIT(Structure, TYPE, member, needed)                                                                         \
    Limit {                                                                                                            \
        #Structure, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##TYPE, #member, offsetof(Structure, member), needed             \
    }
#define CORE_LIMIT(member, needed) LIMIT(VkPhysicalDeviceLimits, PROPERTIES_2, member, needed)

uint32_t offered(const Device& device, const Limit& limit) {
    struct AnyProperties {
        VkStructureType sType;
        void* pNext;
        std::byte members[512];
    } chained{};
    const void* structure = &device.properties.limits;
    if (limit.type != VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2) {
        chained = properties_of<AnyProperties>(device, limit.type);
        structure = &chained;
    }
    uint32_t value = 0;
    std::memcpy(&value, static_cast<const std::byte*>(structure) + limit.offset, sizeof(value));
    return value;
}

bool supports(const Device& device, const VkImageCreateInfo& info) {
    VkImageFormatProperties properties;
    return vkGetPhysicalDeviceImageFormatProperties(device.physical, info.format, info.imageType, info.tiling,
                                                    info.usage, info.flags, &properties) == VK_SUCCESS &&
           (properties.sampleCounts & info.samples) != 0 && properties.maxArrayLayers >= info.arrayLayers &&
           properties.maxMipLevels >= info.mipLevels && properties.maxExtent.width >= info.extent.width &&
           properties.maxExtent.height >= info.extent.height;
}

void check_images(const Program& program, const Adapter& adapter, const Device& device) {
    for (uint32_t image = 0; image < program.frame().images.size(); ++image) {
        const VkImageCreateInfo info = image_info(program, image);
        if (!supports(device, info))
            throw Unsupported(fmt::format("needs {} with {} sample(s) and usage {}", spec::name_of(info.format),
                                          +info.samples,
                                          spec::enum_type("VkImageUsageFlagBits").short_names(info.usage)));
        if (info.samples != VK_SAMPLE_COUNT_1_BIT && info.arrayLayers > 1 &&
            adapter.has_extension("VK_KHR_portability_subset"))
            throw Unsupported("needs multisampleArrayImage, which a portability subset may lack");
    }
}

// [VUID-VkImageCreateInfo-fragmentDensityMapOffset-06514] and its twin for the height
void check_density_map_size(const Size& size, const Device& device) {
    const VkExtent2D texel = properties_of<VkPhysicalDeviceFragmentDensityMapPropertiesEXT>(
                                 device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_DENSITY_MAP_PROPERTIES_EXT)
                                 .minFragmentDensityTexelSize;
    if ((size.width - 1) * texel.width >= device.properties.limits.maxFramebufferWidth ||
        (size.height - 1) * texel.height >= device.properties.limits.maxFramebufferHeight)
        throw Unsupported(fmt::format("needs a density map of {}x{} texels", size.width, size.height));
}

bool needs_fallback(const Program& program, const Device& device) {
    for (uint32_t image = 0; image < program.frame().images.size(); ++image) {
        if (program.frame().images[image].fallback_format != VK_FORMAT_UNDEFINED &&
            !supports(device, image_info(program, image)))
            return true;
    }
    return false;
}

// All fall back together, so that those which are resolved or copied into each other still agree.
void take_fallback_formats(Frame& frame) {
    for (Image& image : frame.images)
        image.format = image.fallback_format != VK_FORMAT_UNDEFINED ? image.fallback_format : image.format;
    for (const Command& command : frame.commands) {
        const auto* begin = command.as<BeginRenderPass>();
        for (size_t index = 0; begin != nullptr && index < begin->attachments.size(); ++index)
            frame.render_passes[begin->render_pass].attachments[index].format =
                frame.image_of(begin->attachments[index]).format;
    }
}

// Every texel holds the same rate, so their size does not matter.
void choose_shading_rate_texels(Frame& frame, const Device& device) {
    const auto properties = properties_of<VkPhysicalDeviceFragmentShadingRatePropertiesKHR>(
        device, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FRAGMENT_SHADING_RATE_PROPERTIES_KHR);
    for (spec::RenderPass& pass : frame.render_passes) {
        for (spec::Subpass& subpass : pass.subpasses) {
            if (subpass.shading_rate.used())
                subpass.shading_rate_texel = properties.minFragmentShadingRateAttachmentTexelSize;
        }
    }
}

} // namespace

std::vector<Limit> limits_for(const Program& program, const Features& features) {
    const Frame& frame = program.frame();
    uint32_t colors = 0, inputs = 0;
    bool draws_from_counter = false;
    for (const Step& step : program.steps()) {
        if (step.pass != nullptr) {
            colors = std::max(colors, static_cast<uint32_t>(step.description().colors.size()));
            inputs = std::max(inputs, static_cast<uint32_t>(step.description().inputs.size()));
        }
        draws_from_counter =
            draws_from_counter || (step.as<Draw>() != nullptr && step.as<Draw>()->byte_count_buffer != nowhere);
    }
    std::vector<Limit> limits;
    const auto add = [&](const Limit& limit, uint32_t guaranteed) {
        if (limit.needed > guaranteed)
            limits.push_back(limit);
    };
    add(CORE_LIMIT(maxFramebufferWidth, frame.size.width), 4096);
    add(CORE_LIMIT(maxFramebufferHeight, frame.size.height), 4096);
    add(CORE_LIMIT(maxColorAttachments, colors), 4);
    add(CORE_LIMIT(maxFragmentOutputAttachments, colors), 4);
    add(CORE_LIMIT(maxPerStageDescriptorInputAttachments, inputs), 4);
    add(CORE_LIMIT(maxDescriptorSetInputAttachments, inputs), 4);
    if (features.has(Feature::multiview))
        add(LIMIT(VkPhysicalDeviceMultiviewProperties, MULTIVIEW_PROPERTIES, maxMultiviewViewCount, frame.layers), 6);
    if (features.has(Feature::multiviewMeshShader))
        add(LIMIT(VkPhysicalDeviceMeshShaderPropertiesEXT, MESH_SHADER_PROPERTIES_EXT, maxMeshMultiviewViewCount,
                  frame.layers),
            1);
    if (draws_from_counter)
        add(LIMIT(VkPhysicalDeviceTransformFeedbackPropertiesEXT, TRANSFORM_FEEDBACK_PROPERTIES_EXT,
                  transformFeedbackDraw, 1),
            0);
    return limits;
}

VkImageCreateInfo image_info(const Program& program, uint32_t image) {
    const Frame& frame = program.frame();
    uint32_t level = 0, base_layer = 0;
    for (const Resource& view : frame.resources) {
        if (view.image == image) {
            level = std::max(level, view.mip_level);
            base_layer = std::max(base_layer, view.base_layer);
        }
    }
    return {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
            .imageType = VK_IMAGE_TYPE_2D,
            .format = frame.images[image].format,
            .extent = {.width = frame.size.width << level, .height = frame.size.height << level, .depth = 1},
            .mipLevels = level + 1,
            .arrayLayers = base_layer + frame.layers,
            .samples = frame.images[image].samples,
            .usage = program.image_usage(image)};
}

std::optional<Program> fit_to_device(const Program& program, const Adapter& adapter, const Device& device) {
    for (const Limit& limit : limits_for(program, device.features)) {
        if (const uint32_t value = offered(device, limit); value < limit.needed)
            throw Unsupported(fmt::format("needs {} {}, and the device has {}", limit.member, limit.needed, value));
    }
    if (device.features.has(Feature::fragmentDensityMap))
        check_density_map_size(program.frame().size, device);
    std::optional<Program> fitted;
    const bool falls_back = needs_fallback(program, device),
               has_rates = device.features.has(Feature::attachmentFragmentShadingRate);
    if (falls_back || has_rates) {
        Frame frame = program.frame();
        if (falls_back)
            take_fallback_formats(frame);
        if (has_rates)
            choose_shading_rate_texels(frame, device);
        fitted.emplace(std::move(frame));
    }
    check_images(fitted ? *fitted : program, adapter, device);
    return fitted;
}

} // namespace vksubpass::gpu
