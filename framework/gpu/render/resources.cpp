#include "gpu/render/resources.hpp"

#include "gpu/render/support.hpp"

#include <cstring>
#include <utility>

namespace vksubpass::gpu {
namespace {

// A uniform block is read sixteen bytes at a time, and no texel is larger.
VkDeviceSize padded(VkDeviceSize size) {
    return std::max<VkDeviceSize>((size + 15) / 16 * 16, 16);
}

} // namespace

Resources::Resources(Device& device, Owner& owner, const Program& program)
    : device_(device), owner_(owner), program_(program), frame_(program.frame()), buffers_(frame_.resources.size()),
      places_(program.steps().size()) {
    make_images();
    std::vector<uint32_t> builds(frame_.resources.size());
    for (size_t step = 0; step < places_.size(); ++step) {
        if (const auto* build = program.steps()[step].as<BuildAccelerationStructure>())
            places_[step] = builds[build->structure]++;
    }
    for (uint32_t index = 0; index < frame_.resources.size(); ++index) {
        const Resource& resource = frame_.resources[index];
        if (resource.type == Resource::Type::acceleration_structure)
            structures_.try_emplace(index, device, owner, resource.name, builds[index]);
        else if (resource.type == Resource::Type::buffer)
            buffers_[index] =
                owner.buffer(resource.name, padded(frame_.cells() * sizeof(uint32_t)), program.buffer_usage(index),
                             resource.read_by_host ? Mapping::for_reading : Mapping::none);
    }
    make_transfer_buffers();
}

void Resources::make_images() {
    std::map<uint32_t, std::vector<VkImage>> allocations;
    std::map<uint32_t, bool> is_lasting; // only an allocation of transient images alone may be lazy
    for (uint32_t index = 0; index < frame_.images.size(); ++index) {
        VkImageCreateInfo info = image_info(program_, index);
        // An imageless framebuffer lists the formats of its views, and the image must list the same.
        const VkImageFormatListCreateInfo formats = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_LIST_CREATE_INFO,
                                                     .viewFormatCount = 1,
                                                     .pViewFormats = &info.format};
        info.pNext = device_.features.has(Feature::imagelessFramebuffer) ? &formats : nullptr;
        const std::string& name = std::ranges::find(frame_.resources, index, &Resource::image)->name;
        const uint32_t allocation = frame_.images[index].allocation;
        allocations[allocation].push_back(images_.emplace_back(MAKE(owner_, device_, Image, IMAGE, name, info)));
        is_lasting[allocation] |= (info.usage & VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT) == 0;
    }
    for (const auto& [allocation, images] : allocations)
        owner_.bind_memory(images, !is_lasting[allocation]);
}

void Resources::make_transfer_buffers() {
    VkDeviceSize staging_size = 0;
    for (size_t index = 0; index < places_.size(); ++index) {
        const Step& step = program_.steps()[index];
        const auto* back = step.as<ReadBack>();
        if (step.as<Upload>() == nullptr && (back == nullptr || frame_.resources[back->resource].read_by_host))
            continue;
        VkDeviceSize& size = back != nullptr ? readback_size_ : staging_size;
        places_[index] =
            std::exchange(size, size + padded(frame_.cells() * format_of(frame_, step.accesses[0].plane).bytes));
    }
    staging_ = owner_.buffer("staging", padded(staging_size), VK_BUFFER_USAGE_TRANSFER_SRC_BIT, Mapping::for_writing);
    readback_ =
        owner_.buffer("readback", padded(readback_size_), VK_BUFFER_USAGE_TRANSFER_DST_BIT, Mapping::for_reading);
}

VkImageView Resources::view(uint32_t resource, VkImageAspectFlags aspects) {
    VkImageView& known = views_[{resource, aspects}];
    if (known == VK_NULL_HANDLE)
        known = MAKE(owner_, device_, ImageView, IMAGE_VIEW, frame_.resources[resource].name + "_view",
                     VkImageViewCreateInfo{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                           .flags = frame_.resources[resource].flags,
                                           .image = image(resource),
                                           .viewType = VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                           .format = frame_.image_of(resource).format,
                                           .subresourceRange = range(resource, aspects)});
    return known;
}

VkImageSubresourceRange Resources::range(uint32_t resource, VkImageAspectFlags aspects) const {
    const Resource& own = frame_.resources[resource];
    return {.aspectMask = aspects,
            .baseMipLevel = own.mip_level,
            .levelCount = 1,
            .baseArrayLayer = own.base_layer,
            .layerCount = frame_.layers};
}

VkImageSubresourceLayers Resources::layers(uint32_t resource, VkImageAspectFlags aspect) const {
    const Resource& own = frame_.resources[resource];
    return {
        .aspectMask = aspect, .mipLevel = own.mip_level, .baseArrayLayer = own.base_layer, .layerCount = frame_.layers};
}

void Resources::prepare(Round round) const {
    for (uint32_t index = 0; index < places_.size(); ++index) {
        const Step& step = program_.steps()[index];
        if (step.as<Upload>() == nullptr)
            continue;
        const Format& format = format_of(frame_, step.accesses[0].plane);
        if (device_.transcript != nullptr)
            device_.transcript->comment("The data for " + step.command.label + " of " +
                                        frame_.resources[step.as<Upload>()->resource].name);
        format.pack(uploaded_cells(program_, index, round), staging_.mapped + places_[index]);
        note_write(device_, staging_.mapped + places_[index], size_t{frame_.cells()} * format.bytes, format.bytes);
    }
    std::memset(readback_.mapped, 0xee, readback_size_);
}

Contents Resources::read() const {
    Contents contents(program_.plane_count());
    for (uint32_t index = 0; index < places_.size(); ++index) {
        const auto* back = program_.steps()[index].as<ReadBack>();
        if (back == nullptr)
            continue;
        const uint32_t plane = plane_of(back->resource, back->aspect);
        const std::byte* texels = frame_.resources[back->resource].read_by_host ? buffers_[back->resource].mapped
                                                                                : readback_.mapped + places_[index];
        contents[plane].resize(frame_.cells());
        format_of(frame_, plane).unpack(texels, contents[plane]);
        if (device_.transcript != nullptr)
            device_.transcript->reads(texels, index);
    }
    return contents;
}

} // namespace vksubpass::gpu
