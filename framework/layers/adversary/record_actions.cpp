// Records the commands that access memory, each with the accesses that it makes.
#include "layers/adversary/record.hpp"

namespace vksubpass::adversary {
namespace {

using Table = VolkDeviceTable;
using Accesses = std::vector<spec::Access>;

constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
constexpr spec::Scope copy_read = {stage::copy, memory::transfer_read};
constexpr spec::Scope copy_write = {stage::copy, memory::transfer_write};
constexpr spec::Scope clear_write = {stage::clear, memory::transfer_write};
constexpr spec::Scope indirect_read = {stage::draw_indirect, memory::indirect_command_read};

spec::Access access_to(const Adversary& device, VkBuffer buffer, spec::Scope scope) {
    return {device.buffers.at(buffer), scope};
}

// An address of 0 stands for an input that is left out.
void add_addressed(const Adversary& device, Accesses& accesses, VkDeviceAddress address, spec::Scope scope) {
    for (const auto& [number, resource] : device.resources) {
        if (resource.address != 0 && address >= resource.address && address - resource.address < resource.size)
            return accesses.push_back({number, scope});
    }
    require_modelled(address == 0, "device addresses outside any buffer");
}

// Which of them an instance buffer names is known only to the device.
void add_bottom_levels(const Adversary& device, Accesses& accesses, spec::Stages stage) {
    for (const auto& [handle, structure] : device.structures) {
        if (!structure.top_level)
            accesses.push_back({structure.resource, {stage, memory::acceleration_structure_read}});
    }
}

spec::Accesses read_access(VkDescriptorType type) {
    switch (type) {
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER:
    case VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER_DYNAMIC:
        return memory::uniform_read;
    case VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER:
    case VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE:
        return memory::shader_sampled_read;
    case VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT:
        return memory::input_attachment_read;
    case VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR:
        return memory::acceleration_structure_read;
    default:
        return memory::shader_storage_read;
    }
}

void add_shader_accesses(const Adversary& device, const Recording::BindPoint& bound, Action& action) {
    std::vector<uint32_t> plain;
    for (const ShaderUse& use : bound.pipeline->uses) {
        const auto& bindings = device.sets.at(bound.sets.at(use.set)).bindings;
        require_modelled(bindings.contains(use.binding), "descriptors that vkUpdateDescriptorSets did not write");
        const Descriptor& descriptor = bindings.at(use.binding);
        if (use.reads)
            action.accesses.push_back(
                {descriptor.resource, {use.stage, read_access(descriptor.type)}, descriptor.layers});
        if (use.writes)
            action.accesses.push_back(
                {descriptor.resource, {use.stage, memory::shader_storage_write}, descriptor.layers});
        if (descriptor.type == VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR)
            add_bottom_levels(device, action.accesses, use.stage);
        if (descriptor.feedback_layout)
            action.feedback.push_back(descriptor.resource);
        (use.atomic ? action.atomic : plain).push_back(descriptor.resource);
        action.once |= use.reads && use.writes && use.stage != stage::fragment_shader;
    }
    std::erase_if(action.atomic, [&](uint32_t resource) { return std::ranges::count(plain, resource) != 0; });
}

Action with_state(const Recording& recording, VkPipelineBindPoint point) {
    Action action = {.pipeline = recording.bound.at(point).pipeline};
    action.scissor = action.pipeline->scissor.value_or(recording.scissor);
    for (const Recording::StateCall& state : recording.state)
        action.state.push_back(state.call);
    return action;
}

// Each conditional command reads the predicate itself, which is the latest moment that Vulkan allows.
void add_conditional_call(const Adversary& device, const Recording& recording, Action& action, Call call) {
    if (!recording.condition)
        return action.calls.push_back(std::move(call));
    const VkConditionalRenderingBeginInfoEXT condition = *recording.condition;
    action.accesses.push_back(
        access_to(device, condition.buffer, {stage::conditional_rendering, memory::conditional_rendering_read}));
    action.calls.emplace_back([condition, call = std::move(call)](const Table& vk, VkCommandBuffer to) {
        vk.vkCmdBeginConditionalRenderingEXT(to, &condition);
        call(vk, to);
        vk.vkCmdEndConditionalRenderingEXT(to);
    });
}

void record_shaded(Adversary& device, VkCommandBuffer buffer, VkPipelineBindPoint point, const Accesses& accesses,
                   Call call) {
    Recording& recording = device.recordings.at(buffer);
    Action alone = with_state(recording, point);
    Action& action = recording.capture ? *recording.capture : alone;
    action.accesses.insert(action.accesses.end(), accesses.begin(), accesses.end());
    add_shader_accesses(device, recording.bound.at(point), action);
    for (const uint32_t binding : action.pipeline->vertex_bindings) {
        action.accesses.push_back(
            {recording.vertex_buffers.at(binding), {stage::vertex_attribute_input, memory::vertex_attribute_read}});
    }
    if (point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR)
        action.calls.push_back(std::move(call));
    else
        add_conditional_call(device, recording, action, std::move(call));
    if (!recording.capture)
        record(device, buffer, std::move(alone));
}

// The call of a command whose arguments are all values.
template <auto command, typename... Arguments>
Call call_with(Arguments... arguments) {
    return [=](const Table& vk, VkCommandBuffer to) { (vk.*command)(to, arguments...); };
}

template <auto command, typename... Arguments>
void record_draw(Adversary& device, VkCommandBuffer buffer, const Accesses& accesses, Arguments... arguments) {
    record_shaded(device, buffer, VK_PIPELINE_BIND_POINT_GRAPHICS, accesses, call_with<command>(arguments...));
}

void draw(Adversary& device, VkCommandBuffer buffer, uint32_t vertices, uint32_t instances, uint32_t first_vertex,
          uint32_t first_instance) {
    record_draw<&Table::vkCmdDraw>(device, buffer, {}, vertices, instances, first_vertex, first_instance);
}

void draw_indexed(Adversary& device, VkCommandBuffer buffer, uint32_t indices, uint32_t instances, uint32_t first_index,
                  int32_t offset, uint32_t first_instance) {
    const spec::Access read = {device.recordings.at(buffer).index_buffer, {stage::index_input, memory::index_read}};
    record_draw<&Table::vkCmdDrawIndexed>(device, buffer, {read}, indices, instances, first_index, offset,
                                          first_instance);
}

template <auto command>
void draw_indirect(Adversary& device, VkCommandBuffer buffer, VkBuffer arguments, VkDeviceSize offset, uint32_t count,
                   uint32_t stride) {
    record_draw<command>(device, buffer, {access_to(device, arguments, indirect_read)}, arguments, offset, count,
                         stride);
}

void draw_byte_count(Adversary& device, VkCommandBuffer buffer, uint32_t instances, uint32_t first_instance,
                     VkBuffer counter, VkDeviceSize counter_offset, uint32_t offset, uint32_t stride) {
    // The specification names each of the two accesses for this read, in different chapters.
    const spec::Access read =
        access_to(device, counter, indirect_read | spec::Scope{0, memory::transform_feedback_counter_read});
    record_draw<&Table::vkCmdDrawIndirectByteCountEXT>(device, buffer, {read}, instances, first_instance, counter,
                                                       counter_offset, offset, stride);
}

void draw_mesh(Adversary& device, VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
    record_draw<&Table::vkCmdDrawMeshTasksEXT>(device, buffer, {}, x, y, z);
}

void dispatch(Adversary& device, VkCommandBuffer buffer, uint32_t x, uint32_t y, uint32_t z) {
    record_shaded(device, buffer, VK_PIPELINE_BIND_POINT_COMPUTE, {}, call_with<&Table::vkCmdDispatch>(x, y, z));
}

using Region = VkStridedDeviceAddressRegionKHR;

void trace_rays(Adversary& device, VkCommandBuffer buffer, const Region* generation, const Region* miss,
                const Region* hit, const Region* callable, uint32_t x, uint32_t y, uint32_t z) {
    const std::array tables = {*generation, *miss, *hit, *callable};
    Accesses accesses;
    for (const Region& table : tables) {
        add_addressed(device, accesses, table.size != 0 ? table.deviceAddress : 0,
                      {stage::ray_tracing_shader, VK_ACCESS_2_SHADER_BINDING_TABLE_READ_BIT_KHR | memory::shader_read});
    }
    record_shaded(device, buffer, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, accesses,
                  [=](const Table& vk, VkCommandBuffer to) {
                      vk.vkCmdTraceRaysKHR(to, &tables[0], &tables[1], &tables[2], &tables[3], x, y, z);
                  });
}

template <auto command>
void add_counters(const Adversary& device, Action& action, spec::Accesses access, uint32_t first, uint32_t count,
                  const VkBuffer* counters, const VkDeviceSize* offsets) {
    const std::vector<VkBuffer> buffers = copy_of(counters, count);
    for (VkBuffer counter : buffers) {
        if (counter != VK_NULL_HANDLE)
            action.accesses.push_back(access_to(device, counter, {stage::transform_feedback, access}));
    }
    action.calls.emplace_back([=, offsets = copy_of(offsets, count)](const Table& vk, VkCommandBuffer to) {
        (vk.*command)(to, first, count, buffers.empty() ? nullptr : buffers.data(),
                      offsets.empty() ? nullptr : offsets.data());
    });
}

void begin_capture(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* counters,
                   const VkDeviceSize* offsets) {
    Recording& recording = device.recordings.at(buffer);
    Action& action = recording.capture.emplace(with_state(recording, VK_PIPELINE_BIND_POINT_GRAPHICS));
    action.once = true;
    for (const auto& [binding, resource] : recording.capture_buffers)
        action.accesses.push_back({resource, {stage::transform_feedback, memory::transform_feedback_write}});
    add_counters<&Table::vkCmdBeginTransformFeedbackEXT>(device, action, memory::transform_feedback_counter_read, first,
                                                         count, counters, offsets);
}

void end_capture(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* counters,
                 const VkDeviceSize* offsets) {
    Action action = *std::exchange(device.recordings.at(buffer).capture, std::nullopt);
    add_counters<&Table::vkCmdEndTransformFeedbackEXT>(device, action, memory::transform_feedback_counter_write, first,
                                                       count, counters, offsets);
    record(device, buffer, std::move(action));
}

void clear_attachments(Adversary& device, VkCommandBuffer buffer, uint32_t count, const VkClearAttachment* attachments,
                       uint32_t rect_count, const VkClearRect* rects) {
    const Recording& recording = device.recordings.at(buffer);
    require_modelled(!recording.capture, "clears during transform feedback");
    Action action = {.cleared = copy_of(attachments, count), .once = true};
    add_conditional_call(
        device, recording, action,
        [=, cleared = action.cleared, rects = copy_of(rects, rect_count)](const Table& vk, VkCommandBuffer to) {
            vk.vkCmdClearAttachments(to, count, cleared.data(), rect_count, rects.data());
        });
    record(device, buffer, std::move(action));
}

void record_plain(Adversary& device, VkCommandBuffer buffer, Accesses accesses, Call call) {
    record(device, buffer, Action{.calls = {std::move(call)}, .accesses = std::move(accesses), .once = true});
}

template <typename Part, typename Projection = std::identity>
spec::Access access_to(const Adversary& device, VkImage image, spec::Scope scope, const std::vector<Part>& parts,
                       Projection layers_of = {}) {
    spec::Access access = {device.images.at(image), scope, 0};
    for (const Part& part : parts)
        access.layers |=
            layer_bits(std::invoke(layers_of, part).baseArrayLayer, std::invoke(layers_of, part).layerCount);
    return access;
}

void copy_buffer(Adversary& device, VkCommandBuffer buffer, VkBuffer source, VkBuffer target, uint32_t count,
                 const VkBufferCopy* regions) {
    record_plain(device, buffer, {access_to(device, source, copy_read), access_to(device, target, copy_write)},
                 [=, regions = copy_of(regions, count)](const Table& vk, VkCommandBuffer to) {
                     vk.vkCmdCopyBuffer(to, source, target, count, regions.data());
                 });
}

void copy_to_image(Adversary& device, VkCommandBuffer buffer, VkBuffer source, VkImage target, VkImageLayout,
                   uint32_t count, const VkBufferImageCopy* given) {
    const std::vector regions = copy_of(given, count);
    record_plain(device, buffer,
                 {access_to(device, source, copy_read),
                  access_to(device, target, copy_write, regions, &VkBufferImageCopy::imageSubresource)},
                 [=](const Table& vk, VkCommandBuffer to) {
                     vk.vkCmdCopyBufferToImage(to, source, target, general, count, regions.data());
                 });
}

void copy_from_image(Adversary& device, VkCommandBuffer buffer, VkImage source, VkImageLayout, VkBuffer target,
                     uint32_t count, const VkBufferImageCopy* given) {
    const std::vector regions = copy_of(given, count);
    record_plain(device, buffer,
                 {access_to(device, source, copy_read, regions, &VkBufferImageCopy::imageSubresource),
                  access_to(device, target, copy_write)},
                 [=](const Table& vk, VkCommandBuffer to) {
                     vk.vkCmdCopyImageToBuffer(to, source, general, target, count, regions.data());
                 });
}

void copy_image(Adversary& device, VkCommandBuffer buffer, VkImage source, VkImageLayout, VkImage target, VkImageLayout,
                uint32_t count, const VkImageCopy* given) {
    const std::vector regions = copy_of(given, count);
    record_plain(device, buffer,
                 {access_to(device, source, copy_read, regions, &VkImageCopy::srcSubresource),
                  access_to(device, target, copy_write, regions, &VkImageCopy::dstSubresource)},
                 [=](const Table& vk, VkCommandBuffer to) {
                     vk.vkCmdCopyImage(to, source, general, target, general, count, regions.data());
                 });
}

void fill_buffer(Adversary& device, VkCommandBuffer buffer, VkBuffer target, VkDeviceSize offset, VkDeviceSize size,
                 uint32_t value) {
    record_plain(device, buffer, {access_to(device, target, clear_write)},
                 call_with<&Table::vkCmdFillBuffer>(target, offset, size, value));
}

template <auto command, typename Value>
void clear_image(Adversary& device, VkCommandBuffer buffer, VkImage image, VkImageLayout, const Value* value,
                 uint32_t count, const VkImageSubresourceRange* given) {
    const std::vector ranges = copy_of(given, count);
    record_plain(device, buffer, {access_to(device, image, clear_write, ranges)},
                 [=, value = *value](const Table& vk, VkCommandBuffer to) {
                     (vk.*command)(to, image, general, &value, count, ranges.data());
                 });
}

Accesses build_accesses(const Adversary& device, const VkAccelerationStructureBuildGeometryInfoKHR& info) {
    constexpr spec::Stages stage = stage::acceleration_structure_build;
    Accesses accesses = {
        {device.structures.at(info.dstAccelerationStructure).resource, {stage, memory::acceleration_structure_write}}};
    add_addressed(device, accesses, info.scratchData.deviceAddress, {stage, memory::acceleration_structure_write});
    const auto read = [&](VkDeviceOrHostAddressConstKHR input) {
        add_addressed(device, accesses, input.deviceAddress, {stage, memory::shader_read});
    };
    for (const VkAccelerationStructureGeometryKHR& geometry : std::span(info.pGeometries, info.geometryCount)) {
        const VkAccelerationStructureGeometryDataKHR& data = geometry.geometry;
        if (geometry.geometryType == VK_GEOMETRY_TYPE_TRIANGLES_KHR) {
            read(data.triangles.vertexData);
            read(data.triangles.transformData);
            if (data.triangles.indexType != VK_INDEX_TYPE_NONE_KHR)
                read(data.triangles.indexData);
        } else if (geometry.geometryType == VK_GEOMETRY_TYPE_AABBS_KHR) {
            read(data.aabbs.data);
        } else {
            read(data.instances.data);
            add_bottom_levels(device, accesses, stage);
        }
    }
    return accesses;
}

void build_structures(Adversary& device, VkCommandBuffer buffer, uint32_t count,
                      const VkAccelerationStructureBuildGeometryInfoKHR* infos,
                      const VkAccelerationStructureBuildRangeInfoKHR* const* all_ranges) {
    for (uint32_t index = 0; index < count; ++index) {
        const VkAccelerationStructureBuildGeometryInfoKHR& info = infos[index];
        require_modelled(info.mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR && info.ppGeometries == nullptr,
                         "updates of acceleration structures, or ppGeometries");
        record_plain(device, buffer, build_accesses(device, info),
                     [info, geometries = copy_of(info.pGeometries, info.geometryCount),
                      ranges = copy_of(all_ranges[index], info.geometryCount)](const Table& vk, VkCommandBuffer to) {
                         VkAccelerationStructureBuildGeometryInfoKHR kept = info;
                         kept.pGeometries = geometries.data();
                         const VkAccelerationStructureBuildRangeInfoKHR* first_range = ranges.data();
                         vk.vkCmdBuildAccelerationStructuresKHR(to, 1, &kept, &first_range);
                     });
    }
}

} // namespace

void add_action_hooks(std::vector<layer::Hook>& hooks) {
    hooks.insert(hooks.end(),
                 {GUARDED_HOOK(vkCmdDraw, draw), GUARDED_HOOK(vkCmdDrawIndexed, draw_indexed),
                  GUARDED_HOOK(vkCmdDrawIndirect, draw_indirect<&Table::vkCmdDrawIndirect>),
                  GUARDED_HOOK(vkCmdDrawMeshTasksIndirectEXT, draw_indirect<&Table::vkCmdDrawMeshTasksIndirectEXT>),
                  GUARDED_HOOK(vkCmdDrawIndirectByteCountEXT, draw_byte_count),
                  GUARDED_HOOK(vkCmdDrawMeshTasksEXT, draw_mesh), GUARDED_HOOK(vkCmdDispatch, dispatch),
                  GUARDED_HOOK(vkCmdTraceRaysKHR, trace_rays),
                  GUARDED_HOOK(vkCmdBeginTransformFeedbackEXT, begin_capture),
                  GUARDED_HOOK(vkCmdEndTransformFeedbackEXT, end_capture),
                  GUARDED_HOOK(vkCmdClearAttachments, clear_attachments), GUARDED_HOOK(vkCmdCopyBuffer, copy_buffer),
                  GUARDED_HOOK(vkCmdCopyImage, copy_image), GUARDED_HOOK(vkCmdCopyBufferToImage, copy_to_image),
                  GUARDED_HOOK(vkCmdCopyImageToBuffer, copy_from_image), GUARDED_HOOK(vkCmdFillBuffer, fill_buffer),
                  GUARDED_HOOK(vkCmdClearColorImage, clear_image<&Table::vkCmdClearColorImage, VkClearColorValue>),
                  GUARDED_HOOK(vkCmdClearDepthStencilImage,
                               clear_image<&Table::vkCmdClearDepthStencilImage, VkClearDepthStencilValue>),
                  GUARDED_HOOK(vkCmdBuildAccelerationStructuresKHR, build_structures)});
}

} // namespace vksubpass::adversary
