#include "gpu/render/stores.hpp"

#include "gpu/render/support.hpp"
#include "scenario/model.hpp"

namespace vksubpass::gpu {
namespace {

constexpr VkImageLayout for_fill = VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL;
constexpr VkImageLayout for_readback = VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL;

} // namespace

Stores::Stores(Device& device, Owner& owner, const Plan& plan)
    : device_(device), plan_(plan), slot_size_(plan.cells() * sizeof(uint32_t)) {
    auto slots = static_cast<uint32_t>(plan.stores.size());
    for (const Step& step : plan.steps)
        step_slots_.push_back(step.kind().writes() && !step.kind().needs_pass() ? slots++ : nowhere);
    for (const Store& store : plan.stores) {
        Storage& storage = storages_.emplace_back();
        if (store.medium == Medium::structure) {
            storage.structure.emplace(device, owner, slots);
        } else if (store.medium == Medium::buffer) {
            // A uniform block is read sixteen bytes at a time.
            storage.buffer = owner.buffer((slot_size_ + 15) / 16 * 16, buffer_usage(store),
                                          store.used_as(Use::host) ? Mapping::for_reading : Mapping::none);
        } else {
            storage.image = owner.image(image_info(plan, store));
            const VkImageViewCreateFlags flags =
                store.used_as(Use::density_map) ? VK_IMAGE_VIEW_CREATE_FRAGMENT_DENSITY_MAP_DYNAMIC_BIT_EXT : 0;
            storage.view = MAKE(owner, device.vk, ImageView,
                                {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                 nullptr,
                                 flags,
                                 storage.image,
                                 VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                 store.format->vulkan,
                                 {},
                                 {store.aspect(), 0, 1, 0, plan.layers}});
        }
    }
    staging_ = owner.buffer(slots * slot_size_, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, Mapping::for_writing);
    readback_ = owner.buffer(plan.stores.size() * slot_size_, VK_BUFFER_USAGE_TRANSFER_DST_BIT, Mapping::for_reading);
}

void Stores::record_fill(VkCommandBuffer commands, const Contents& contents) const {
    constexpr spec::Masks before_fill = {{stage::top_of_pipe}, after_fill.src};
    std::vector<VkImageMemoryBarrier> prepared, filled;
    for (uint32_t store = 0; store < storages_.size(); ++store) {
        if (plan_.stores[store].is_image()) {
            prepared.push_back(image_barrier(store, VK_IMAGE_LAYOUT_UNDEFINED, for_fill, before_fill));
            filled.push_back(image_barrier(store, for_fill, plan_.stores[store].layout_before, after_fill));
        }
    }
    record_barrier(commands, before_fill, prepared);
    for (uint32_t store = 0; store < storages_.size(); ++store) {
        const std::optional<Structure>& structure = storages_[store].structure;
        if (plan_.stores[store].multisampled) {
            record_clear(commands, store, for_fill, contents[store].front());
        } else if (!structure) {
            record_upload(commands, store, for_fill, store, contents[store]);
        } else if (plan_.stores[store].owner == nowhere) {
            structure->build_bottom(commands, 0);
            structure->build_top(commands, store, contents[store].front());
            structure->barrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT);
        }
    }
    record_barrier(commands, after_fill, filled);
}

void Stores::record_upload(VkCommandBuffer commands, uint32_t store, VkImageLayout layout, uint32_t slot,
                           const Cells& cells) const {
    plan_.stores[store].format->pack(cells, staging_.mapped + slot * slot_size_);
    if (plan_.stores[store].is_image()) {
        const VkBufferImageCopy copy = region(store, slot);
        device_.vk.vkCmdCopyBufferToImage(commands, staging_.handle, storages_[store].image, layout, 1, &copy);
    } else {
        const VkBufferCopy copy = {slot * slot_size_, 0, slot_size_};
        device_.vk.vkCmdCopyBuffer(commands, staging_.handle, storages_[store].buffer.handle, 1, &copy);
    }
}

void Stores::record_clear(VkCommandBuffer commands, uint32_t store, VkImageLayout layout, uint32_t value) const {
    const Store& description = plan_.stores[store];
    const VkClearValue clear = description.format->clear_value(value);
    const VkImageSubresourceRange range = {description.aspect(), 0, 1, 0, plan_.layers};
    if (!description.is_image())
        device_.vk.vkCmdFillBuffer(commands, storages_[store].buffer.handle, 0, slot_size_, value);
    else if (description.medium == Medium::color)
        device_.vk.vkCmdClearColorImage(commands, storages_[store].image, layout, &clear.color, 1, &range);
    else
        device_.vk.vkCmdClearDepthStencilImage(commands, storages_[store].image, layout, &clear.depthStencil, 1,
                                               &range);
}

void Stores::record_copy(VkCommandBuffer commands, uint32_t from, VkImageLayout layout, uint32_t to) const {
    if (plan_.stores[from].is_image()) {
        const VkImageCopy copy = {layers_of(from), {}, layers_of(to), {}, region(from, 0).imageExtent};
        device_.vk.vkCmdCopyImage(commands, storages_[from].image, layout, storages_[to].image,
                                  plan_.stores[to].layout_before, 1, &copy);
    } else {
        const VkBufferCopy copy = {0, 0, slot_size_};
        device_.vk.vkCmdCopyBuffer(commands, storages_[from].buffer.handle, storages_[to].buffer.handle, 1, &copy);
    }
}

void Stores::record_readback(VkCommandBuffer commands) const {
    std::vector<VkImageMemoryBarrier> images;
    for (uint32_t store = 0; store < storages_.size(); ++store) {
        if (is_copied_back(store) && plan_.stores[store].is_image())
            images.push_back(image_barrier(store, plan_.stores[store].layout_after, for_readback, before_readback));
    }
    record_barrier(commands, before_readback, images);
    for (uint32_t store = 0; store < storages_.size(); ++store) {
        if (!is_copied_back(store))
            continue;
        if (plan_.stores[store].is_image()) {
            const VkBufferImageCopy copy = region(store, store);
            device_.vk.vkCmdCopyImageToBuffer(commands, storages_[store].image, for_readback, readback_.handle, 1,
                                              &copy);
        } else {
            const VkBufferCopy copy = {0, store * slot_size_, slot_size_};
            device_.vk.vkCmdCopyBuffer(commands, storages_[store].buffer.handle, readback_.handle, 1, &copy);
        }
    }
    // For this buffer alone, so that a case's own host read rests on its dependency.
    const VkBufferMemoryBarrier to_host = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER,
                                           nullptr,
                                           VK_ACCESS_TRANSFER_WRITE_BIT,
                                           VK_ACCESS_HOST_READ_BIT,
                                           VK_QUEUE_FAMILY_IGNORED,
                                           VK_QUEUE_FAMILY_IGNORED,
                                           readback_.handle,
                                           0,
                                           VK_WHOLE_SIZE};
    device_.vk.vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 0, nullptr,
                                    1, &to_host, 0, nullptr);
}

Contents Stores::read() const {
    Contents contents(storages_.size());
    for (uint32_t store = 0; store < storages_.size(); ++store) {
        if (!plan_.stores[store].is_checked())
            continue;
        contents[store].resize(plan_.cells());
        plan_.stores[store].format->unpack(is_copied_back(store) ? readback_.mapped + store * slot_size_
                                                                 : storages_[store].buffer.mapped,
                                           contents[store]);
    }
    return contents;
}

VkImageMemoryBarrier Stores::image_barrier(uint32_t store, VkImageLayout from, VkImageLayout to,
                                           const spec::Masks& masks) const {
    return {VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
            nullptr,
            static_cast<VkAccessFlags>(masks.src.accesses),
            static_cast<VkAccessFlags>(masks.dst.accesses),
            from,
            to,
            VK_QUEUE_FAMILY_IGNORED,
            VK_QUEUE_FAMILY_IGNORED,
            storages_[store].image,
            {spec::aspects_of(plan_.stores[store].format->vulkan), 0, 1, 0, plan_.layers}};
}

bool Stores::is_copied_back(uint32_t store) const {
    return plan_.stores[store].is_checked() && !plan_.stores[store].used_as(Use::host);
}

VkImageSubresourceLayers Stores::layers_of(uint32_t store) const {
    return {plan_.stores[store].aspect(), 0, 0, plan_.layers};
}

VkBufferImageCopy Stores::region(uint32_t store, uint32_t slot) const {
    return {slot * slot_size_, 0, 0, layers_of(store), {}, {plan_.scenario.size.width, plan_.scenario.size.height, 1}};
}

void Stores::record_barrier(VkCommandBuffer commands, const spec::Masks& masks,
                            std::span<const VkImageMemoryBarrier> images) const {
    const VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                 static_cast<VkAccessFlags>(masks.src.accesses),
                                 static_cast<VkAccessFlags>(masks.dst.accesses)};
    device_.vk.vkCmdPipelineBarrier(commands, static_cast<VkPipelineStageFlags>(masks.src.stages),
                                    static_cast<VkPipelineStageFlags>(masks.dst.stages), 0, 1, &all, 0, nullptr,
                                    static_cast<uint32_t>(images.size()), images.data());
}

} // namespace vksubpass::gpu
