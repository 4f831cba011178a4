// Follows descriptor sets, and says what a command's shaders access through them.
#include "layers/adversary/state.hpp"

namespace vksubpass::adversary {
namespace {

constexpr auto structures_type = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR;

bool has_dynamic_offset(VkDescriptorType type) {
    return type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC || type == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC;
}

VkResult create_layout(Adversary& device, VkDevice handle, const VkDescriptorSetLayoutCreateInfo* info,
                       Allocator allocator, VkDescriptorSetLayout* layout) {
    check(device.next.vkCreateDescriptorSetLayout(handle, info, allocator, layout));
    std::vector bindings = copy_of(info->pBindings, info->bindingCount);
    std::ranges::sort(bindings, {}, &VkDescriptorSetLayoutBinding::binding);
    auto known = std::make_shared<SetLayout>();
    for (const VkDescriptorSetLayoutBinding& in : bindings) {
        known->bindings[in.binding] = {.count = in.descriptorCount, .first_dynamic_offset = known->dynamic_offsets};
        known->dynamic_offsets += has_dynamic_offset(in.descriptorType) ? in.descriptorCount : 0;
    }
    device.set_layouts[*layout] = known;
    return VK_SUCCESS;
}

VkResult allocate_sets(Adversary& device, VkDevice handle, const VkDescriptorSetAllocateInfo* info,
                       VkDescriptorSet* sets) {
    check(device.next.vkAllocateDescriptorSets(handle, info, sets));
    for (uint32_t index = 0; index < info->descriptorSetCount; ++index) {
        device.sets[sets[index]] = std::make_shared<DescriptorSet>(
            DescriptorSet{.pool = info->descriptorPool, .layout = device.set_layouts.at(info->pSetLayouts[index])});
    }
    return VK_SUCCESS;
}

VkResult free_sets(Adversary& device, VkDevice handle, VkDescriptorPool pool, uint32_t count,
                   const VkDescriptorSet* sets) {
    for (VkDescriptorSet set : std::span(sets, count))
        device.sets.erase(set);
    return device.next.vkFreeDescriptorSets(handle, pool, count, sets);
}

void forget_sets(Adversary& device, VkDescriptorPool pool) {
    std::erase_if(device.sets, [&](const auto& entry) { return entry.second->pool == pool; });
}

VkResult reset_pool(Adversary& device, VkDevice handle, VkDescriptorPool pool, VkDescriptorPoolResetFlags flags) {
    forget_sets(device, pool);
    return device.next.vkResetDescriptorPool(handle, pool, flags);
}

void destroy_pool(Adversary& device, VkDevice handle, VkDescriptorPool pool, Allocator allocator) {
    forget_sets(device, pool);
    device.next.vkDestroyDescriptorPool(handle, pool, allocator);
}

// The binding and element that an update reaches. Past the end of one binding it goes on in the next.
std::pair<uint32_t, uint32_t> locate(const DescriptorSet& set, uint32_t binding, uint32_t element) {
    auto found = set.layout->bindings.lower_bound(binding);
    for (; found != set.layout->bindings.end() && element >= found->second.count; ++found)
        element -= found->second.count;
    if (found == set.layout->bindings.end())
        throw std::out_of_range("a descriptor lies outside its set");
    return {found->first, element};
}

Descriptor& descriptor_at(DescriptorSet& set, uint32_t first_binding, uint32_t index) {
    const auto [binding, element] = locate(set, first_binding, index);
    return set.descriptors[binding][element];
}

// Also changes the layout to the one that the image is really in.
std::vector<Use> image_uses(const Adversary& device, VkDescriptorImageInfo& info) {
    info.imageLayout = info.imageLayout == feedback_loop ? feedback_loop : general;
    std::vector<Use> uses;
    if (info.imageView == VK_NULL_HANDLE)
        return uses;
    const ImageView& view = device.views.at(info.imageView);
    const std::vector<Part> parts = view.image->parts(view.range);
    for (const Part& part : parts) {
        uses.push_back({.access = {.resource = part.resource, .layers = part.layers},
                        .footprint = {.happens = parts.size() == 1},
                        .feedback_layout = info.imageLayout == feedback_loop});
    }
    return uses;
}

std::vector<Use> uses_of(const Adversary& device, const VkWriteDescriptorSet& write, uint32_t index,
                         std::vector<VkDescriptorImageInfo>& images) {
    switch (write.descriptorType) {
    case VK_DESCRIPTOR_TYPE_SAMPLER:
        return {};
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC:
        if (const VkDescriptorBufferInfo& info = write.pBufferInfo[index]; info.buffer != VK_NULL_HANDLE)
            return {buffer_use(device, info.buffer, info.offset, info.range, {})};
        return {};
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
    case VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER:
        if (write.pTexelBufferView[index] != VK_NULL_HANDLE)
            return {device.buffer_views.at(write.pTexelBufferView[index])};
        return {};
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_STORAGE_IMAGE:
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        return image_uses(device, images.emplace_back(write.pImageInfo[index]));
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR: {
        const auto* given =
            layer::find_in_chain<VkWriteDescriptorSetAccelerationStructureKHR>(write.pNext, structures_type);
        if (given->pAccelerationStructures[index] == VK_NULL_HANDLE)
            return {};
        const Structure& structure = device.structures.at(given->pAccelerationStructures[index]);
        return {buffer_use(device, structure.resource, structure.offset, structure.size, {})};
    }
    default:
        throw Refusal(Unmodelled::descriptor_type, "VkDescriptorType", write.descriptorType);
    }
}

void write_descriptors(Adversary& device, VkWriteDescriptorSet write) {
    DescriptorSet& set = *device.sets.at(write.dstSet);
    std::vector<VkDescriptorImageInfo> images;
    // An inline block is bytes of the set itself.
    const bool inline_block = write.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
    for (uint32_t index = 0; index < write.descriptorCount && !inline_block; ++index) {
        Descriptor descriptor = {.type = write.descriptorType, .uses = uses_of(device, write, index, images)};
        descriptor_at(set, write.dstBinding, write.dstArrayElement + index) = std::move(descriptor);
    }
    write.pImageInfo = images.empty() ? write.pImageInfo : images.data();
    device.next.vkUpdateDescriptorSets(device.handle, 1, &write, 0, nullptr);
}

void update_sets(Adversary& device, VkDevice handle, uint32_t count, const VkWriteDescriptorSet* writes,
                 uint32_t copy_count, const VkCopyDescriptorSet* copies) {
    for (const VkWriteDescriptorSet& write : std::span(writes, count))
        write_descriptors(device, write);
    for (const VkCopyDescriptorSet& copy : std::span(copies, copy_count)) {
        for (uint32_t index = 0; index < copy.descriptorCount; ++index) {
            descriptor_at(*device.sets.at(copy.dstSet), copy.dstBinding, copy.dstArrayElement + index) =
                descriptor_at(*device.sets.at(copy.srcSet), copy.srcBinding, copy.srcArrayElement + index);
        }
        device.next.vkUpdateDescriptorSets(handle, 0, nullptr, 1, &copy);
    }
}

VkResult create_template(Adversary& device, VkDevice, const VkDescriptorUpdateTemplateCreateInfo* info, Allocator,
                         VkDescriptorUpdateTemplate* handle) {
    *handle = add_own_object(device.templates, std::make_shared<std::vector<VkDescriptorUpdateTemplateEntry>>(copy_of(
                                                   info->pDescriptorUpdateEntries, info->descriptorUpdateEntryCount)));
    return VK_SUCCESS;
}

// As one write for each descriptor. Its pointers all lead to the data, and its type says which of them counts.
void update_with_template(Adversary& device, VkDevice, VkDescriptorSet set, VkDescriptorUpdateTemplate handle,
                          const void* data) {
    for (const VkDescriptorUpdateTemplateEntry& entry : *device.templates.at(handle)) {
        const bool inline_block = entry.descriptorType == VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK;
        for (uint32_t index = 0; index < (inline_block ? 1 : entry.descriptorCount); ++index) {
            const void* given = static_cast<const char*>(data) + entry.offset + index * entry.stride;
            const VkWriteDescriptorSetInlineUniformBlock block = {
                .sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_INLINE_UNIFORM_BLOCK,
                .dataSize = entry.descriptorCount,
                .pData = given};
            const VkWriteDescriptorSetAccelerationStructureKHR structure = {
                .sType = structures_type,
                .accelerationStructureCount = 1,
                .pAccelerationStructures = static_cast<const VkAccelerationStructureKHR*>(given)};
            const auto [binding, element] =
                locate(*device.sets.at(set), entry.dstBinding, entry.dstArrayElement + index);
            VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                          .pNext = inline_block ? &block : nullptr,
                                          .dstSet = set,
                                          .dstBinding = binding,
                                          .dstArrayElement = element,
                                          .descriptorCount = inline_block ? entry.descriptorCount : 1,
                                          .descriptorType = entry.descriptorType,
                                          .pImageInfo = static_cast<const VkDescriptorImageInfo*>(given),
                                          .pBufferInfo = static_cast<const VkDescriptorBufferInfo*>(given),
                                          .pTexelBufferView = static_cast<const VkBufferView*>(given)};
            if (entry.descriptorType == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
                write.pNext = &structure;
            write_descriptors(device, write);
        }
    }
}

spec::Accesses read_access(VkDescriptorType type) {
    switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
        return memory::uniform_read;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
    case VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER:
        return memory::shader_sampled_read;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        return memory::input_attachment_read;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
        return memory::acceleration_structure_read;
    default:
        return memory::shader_storage_read;
    }
}

void add_uses(const Adversary& device, const ShaderUse& shader, const BoundSet& bound, std::vector<Use>& uses) {
    const DescriptorUse& how = shader.descriptor;
    const auto binding = bound.set->descriptors.find(how.binding);
    if (binding == bound.set->descriptors.end())
        return;
    for (const auto& [element, descriptor] : binding->second) {
        if (how.element.value_or(element) != element)
            continue;
        for (Use use : descriptor.uses) {
            // A descriptor that no shader reaches may outlive its resource.
            if (!device.resources.contains(use.access.resource))
                continue;
            if (has_dynamic_offset(descriptor.type)) {
                const uint32_t first = bound.set->layout->bindings.at(how.binding).first_dynamic_offset;
                use.footprint.bytes.begin += bound.dynamic_offsets.at(first + element);
                use.footprint.bytes.end += bound.dynamic_offsets.at(first + element);
            }
            use.footprint.exact = false;
            use.footprint.happens &= how.element || binding->second.size() == 1;
            use.footprint.atomic = how.atomic;
            use.access.scope = {.stages = shader.stage, .accesses = read_access(descriptor.type)};
            if (how.reads)
                uses.push_back(use);
            use.access.scope.accesses = memory::shader_storage_write;
            if (how.writes)
                uses.push_back(use);
        }
        if (descriptor.type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
            add_bottom_levels(device, uses, shader.stage);
    }
}

} // namespace

std::vector<Use> shader_uses(const Adversary& device, const Action& action) {
    std::vector<Use> uses;
    for (const BoundSets& sets : action.sets) {
        for (const ShaderUse& shader : action.pipeline->uses) {
            const auto bound = sets.find(shader.descriptor.set);
            if (bound != sets.end() && !(action.draw.discards && shader.stage == stage::fragment_shader))
                add_uses(device, shader, bound->second, uses);
        }
    }
    return uses;
}

void add_bottom_levels(const Adversary& device, std::vector<Use>& uses, spec::Stages stage) {
    for (const auto& [handle, structure] : device.structures) {
        if (structure.top_level || !device.resources.contains(structure.resource))
            continue;
        uses.push_back(buffer_use(device, structure.resource, structure.offset, structure.size,
                                  {.stages = stage, .accesses = memory::acceleration_structure_read}));
        uses.back().footprint.happens = false;
    }
}

Hooks descriptor_hooks() {
    return {GUARDED_HOOK(vkCreateDescriptorSetLayout, create_layout),
            DESTROY_HOOK(DescriptorSetLayout, set_layouts),
            GUARDED_HOOK(vkAllocateDescriptorSets, allocate_sets),
            GUARDED_HOOK(vkFreeDescriptorSets, free_sets),
            GUARDED_HOOK(vkResetDescriptorPool, reset_pool),
            GUARDED_HOOK(vkDestroyDescriptorPool, destroy_pool),
            GUARDED_HOOK(vkUpdateDescriptorSets, update_sets),
            GUARDED_HOOK(vkCreateDescriptorUpdateTemplate, create_template),
            RELEASE_HOOK(DescriptorUpdateTemplate, templates),
            GUARDED_HOOK(vkUpdateDescriptorSetWithTemplate, update_with_template)};
}

} // namespace vksubpass::adversary
