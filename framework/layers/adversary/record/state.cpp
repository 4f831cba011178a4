// Follows command buffers, and records the commands that bind objects and set state.
#include "layers/adversary/record/record.hpp"

namespace vksubpass::adversary {
namespace {

using StateCall = Recording::StateCall;
using Tests = VkPipelineDepthStencilStateCreateInfo;

VkResult allocate_buffers(Adversary& device, VkDevice handle, const VkCommandBufferAllocateInfo* info,
                          VkCommandBuffer* buffers) {
    check(device.next.vkAllocateCommandBuffers(handle, info, buffers));
    for (VkCommandBuffer buffer : std::span(buffers, info->commandBufferCount))
        device.recordings[buffer] = {.pool = info->commandPool};
    return VK_SUCCESS;
}

void free_buffers(Adversary& device, VkDevice handle, VkCommandPool pool, uint32_t count,
                  const VkCommandBuffer* buffers) {
    for (VkCommandBuffer buffer : std::span(buffers, count))
        device.recordings.erase(buffer);
    device.next.vkFreeCommandBuffers(handle, pool, count, buffers);
}

void destroy_pool(Adversary& device, VkDevice handle, VkCommandPool pool, Allocator allocator) {
    std::erase_if(device.recordings, [&](const auto& entry) { return entry.second.pool == pool; });
    device.next.vkDestroyCommandPool(handle, pool, allocator);
}

VkResult begin_buffer(Adversary& device, VkCommandBuffer buffer, const VkCommandBufferBeginInfo*) {
    Recording& recording = device.recordings.at(buffer);
    recording = {.pool = recording.pool};
    device.failures.erase(buffer);
    return VK_SUCCESS;
}

VkResult end_buffer(Adversary& device, VkCommandBuffer buffer) {
    const VkResult result = device.take_failure(buffer);
    // Some programs submit the buffer all the same.
    if (result != VK_SUCCESS)
        device.recordings.at(buffer).commands.clear();
    return result;
}

void execute_commands(Adversary& device, VkCommandBuffer buffer, uint32_t count, const VkCommandBuffer* secondaries) {
    Recording& recording = device.recordings.at(buffer);
    refuse_if(recording.condition.has_value(), Unmodelled::inherited_condition);
    for (VkCommandBuffer secondary : std::span(secondaries, count)) {
        const auto& commands = device.recordings.at(secondary).commands;
        recording.commands.insert(recording.commands.end(), commands.begin(), commands.end());
    }
}

void begin_label(Adversary& device, VkCommandBuffer buffer, const VkDebugUtilsLabelEXT* label) {
    device.recordings.at(buffer).labels.emplace_back(label->pLabelName);
}

// A label may begin in an earlier command buffer.
void end_label(Adversary& device, VkCommandBuffer buffer) {
    if (std::vector<std::string>& labels = device.recordings.at(buffer).labels; !labels.empty())
        labels.pop_back();
}

void insert_label(Adversary&, VkCommandBuffer, const VkDebugUtilsLabelEXT*) {}

void set_state(Adversary& device, VkCommandBuffer buffer, StateCall state) {
    Recording& recording = device.recordings.at(buffer);
    refuse_if(recording.capture && !state.call, Unmodelled::during_transform_feedback);
    if (recording.capture)
        recording.capture->calls.push_back(*state.call);
    std::erase_if(recording.state, [&](const StateCall& old) { return old.piece == state.piece; });
    recording.state.push_back(std::move(state));
}

// The pieces of state that are not dynamic state. They are numbered beyond any VkDynamicState.
enum Binding : uint64_t { descriptor_sets = uint64_t{1} << 32, constants, indices, vertices, captures };

void set_binding(Adversary& device, VkCommandBuffer buffer, Binding binding, uint64_t first, uint64_t second,
                 Call call) {
    set_state(device, buffer,
              {.piece = {binding, first, second}, .call = std::make_shared<const Call>(std::move(call))});
}

void set_dynamic(Adversary& device, VkCommandBuffer buffer, VkDynamicState state, uint64_t part, Call call,
                 std::function<void(DrawState&)> apply = {}) {
    set_state(device, buffer,
              {.piece = {state, part},
               .dynamic = state,
               .call = call ? std::make_shared<const Call>(std::move(call)) : nullptr,
               .apply = std::move(apply)});
}

uint64_t both(uint32_t high, uint32_t low) {
    return uint64_t{high} << 32 | low;
}

void bind_pipeline(Adversary& device, VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipeline pipeline) {
    device.recordings.at(buffer).bound[point].pipeline = device.pipelines.at(pipeline);
}

void bind_sets(Adversary& device, VkCommandBuffer buffer, VkPipelineBindPoint point, VkPipelineLayout layout,
               uint32_t first, uint32_t count, const VkDescriptorSet* sets, uint32_t offset_count,
               const uint32_t* offsets) {
    const uint32_t* next_offset = offsets;
    for (uint32_t index = 0; index < count; ++index) {
        const auto& set = device.sets.at(sets[index]);
        device.recordings.at(buffer).bound[point].sets[first + index] = {
            .set = set, .dynamic_offsets = copy_of(next_offset, set->layout->dynamic_offsets)};
        next_offset += set->layout->dynamic_offsets;
    }
    set_binding(device, buffer, descriptor_sets, point, both(first, count),
                [=, layout = device.layouts.at(layout), sets = copy_of(sets, count),
                 offsets = copy_of(offsets, offset_count)](const Table& vk, VkCommandBuffer to) {
                    vk.vkCmdBindDescriptorSets(to, point, *layout, first, count, sets.data(), offset_count,
                                               offsets.data());
                });
}

void push_constants(Adversary& device, VkCommandBuffer buffer, VkPipelineLayout layout, VkShaderStageFlags stages,
                    uint32_t offset, uint32_t size, const void* values) {
    set_binding(device, buffer, constants, stages, both(offset, size),
                [=, layout = device.layouts.at(layout),
                 values = copy_of(static_cast<const uint8_t*>(values), size)](const Table& vk, VkCommandBuffer to) {
                    vk.vkCmdPushConstants(to, *layout, stages, offset, size, values.data());
                });
}

// Null with the feature nullDescriptor.
std::optional<Use> bound_input(const Adversary& device, VkBuffer input, VkDeviceSize offset, VkDeviceSize size,
                               spec::Scope scope) {
    return input != VK_NULL_HANDLE ? std::optional(inexact(buffer_use(device, input, offset, size, scope)))
                                   : std::nullopt;
}

void bind_indices(Adversary& device, VkCommandBuffer buffer, VkBuffer input, VkDeviceSize offset, VkIndexType type) {
    device.recordings.at(buffer).index_buffer = bound_input(
        device, input, offset, VK_WHOLE_SIZE, {.stages = stage::index_input, .accesses = memory::index_read});
    set_binding(device, buffer, indices, 0, 0, call_with<&Table::vkCmdBindIndexBuffer>(input, offset, type));
}

void bind_vertices2(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* inputs,
                    const VkDeviceSize* offsets, const VkDeviceSize* sizes, const VkDeviceSize* strides) {
    for (uint32_t index = 0; index < count; ++index) {
        const uint32_t binding = first + index;
        const std::vector size = copy_of(sizes != nullptr ? &sizes[index] : nullptr, 1);
        const std::vector stride = copy_of(strides != nullptr ? &strides[index] : nullptr, 1);
        device.recordings.at(buffer).vertex_buffers[binding] =
            bound_input(device, inputs[index], offsets[index], size.empty() ? VK_WHOLE_SIZE : size.front(),
                        {.stages = stage::vertex_attribute_input, .accesses = memory::vertex_attribute_read});
        set_binding(device, buffer, vertices, binding, 0,
                    [=, input = inputs[index], offset = offsets[index]](const Table& vk, VkCommandBuffer to) {
                        if (size.empty() && stride.empty())
                            return vk.vkCmdBindVertexBuffers(to, binding, 1, &input, &offset);
                        vk.vkCmdBindVertexBuffers2(to, binding, 1, &input, &offset, data_or_null(size),
                                                   data_or_null(stride));
                    });
    }
}

void bind_vertices(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* inputs,
                   const VkDeviceSize* offsets) {
    bind_vertices2(device, buffer, first, count, inputs, offsets, nullptr, nullptr);
}

void bind_captures(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkBuffer* outputs,
                   const VkDeviceSize* offsets, const VkDeviceSize* sizes) {
    for (uint32_t index = 0; index < count; ++index) {
        const VkDeviceSize size = sizes != nullptr ? sizes[index] : VK_WHOLE_SIZE;
        device.recordings.at(buffer).capture_buffers[first + index] =
            inexact(buffer_use(device, outputs[index], offsets[index], size,
                               {.stages = stage::transform_feedback, .accesses = memory::transform_feedback_write}));
        set_binding(device, buffer, captures, first + index, 0,
                    [=, output = outputs[index], offset = offsets[index]](const Table& vk, VkCommandBuffer to) {
                        vk.vkCmdBindTransformFeedbackBuffersEXT(to, first + index, 1, &output, &offset, &size);
                    });
    }
}

void begin_condition(Adversary& device, VkCommandBuffer buffer, const VkConditionalRenderingBeginInfoEXT* info) {
    device.recordings.at(buffer).condition = *info;
}

void end_condition(Adversary& device, VkCommandBuffer buffer) {
    device.recordings.at(buffer).condition.reset();
}

void set_viewports(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkViewport* given) {
    set_dynamic(device, buffer, VK_DYNAMIC_STATE_VIEWPORT, both(first, count),
                [=, viewports = copy_of(given, count)](const Table& vk, VkCommandBuffer to) {
                    vk.vkCmdSetViewport(to, first, count, viewports.data());
                });
}

void set_all_viewports(Adversary& device, VkCommandBuffer buffer, uint32_t count, const VkViewport* given) {
    set_dynamic(device, buffer, VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT, 0,
                [=, viewports = copy_of(given, count)](const Table& vk, VkCommandBuffer to) {
                    vk.vkCmdSetViewportWithCount(to, count, viewports.data());
                });
}

void set_scissors(Adversary& device, VkCommandBuffer buffer, uint32_t first, uint32_t count, const VkRect2D* given) {
    for (uint32_t index = first; index < first + count; ++index) {
        set_dynamic(device, buffer, VK_DYNAMIC_STATE_SCISSOR, index, {},
                    [=, scissor = given[index - first]](DrawState& state) {
                        if (index < state.scissors.size())
                            state.scissors[index] = scissor;
                    });
    }
}

void set_all_scissors(Adversary& device, VkCommandBuffer buffer, uint32_t count, const VkRect2D* given) {
    set_dynamic(device, buffer, VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT, 0, {},
                [scissors = copy_of(given, count)](DrawState& state) { state.scissors = scissors; });
}

void set_blend_constants(Adversary& device, VkCommandBuffer buffer, const float* given) {
    set_dynamic(device, buffer, VK_DYNAMIC_STATE_BLEND_CONSTANTS, 0,
                [values = copy_of(given, 4)](const Table& vk, VkCommandBuffer to) {
                    vk.vkCmdSetBlendConstants(to, values.data());
                });
}

// For state that does not change what a draw accesses.
template <auto command, VkDynamicState state, typename... Values>
void set_plain(Adversary& device, VkCommandBuffer buffer, Values... values) {
    set_dynamic(device, buffer, state, 0, call_with<command>(values...));
}

template <auto command, VkDynamicState state, auto member, typename Value>
void set_test(Adversary& device, VkCommandBuffer buffer, Value value) {
    set_dynamic(device, buffer, state, 0, call_with<command>(value),
                [=](DrawState& draw) { draw.tests.*member = value; });
}

void set_discard(Adversary& device, VkCommandBuffer buffer, VkBool32 discards) {
    set_dynamic(device, buffer, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE, 0,
                call_with<&Table::vkCmdSetRasterizerDiscardEnable>(discards),
                [=](DrawState& draw) { draw.discards = discards == VK_TRUE; });
}

template <typename Change>
std::function<void(DrawState&)> on_faces(VkStencilFaceFlags faces, Change change) {
    return [=](DrawState& draw) {
        if ((faces & VK_STENCIL_FACE_FRONT_BIT) != 0)
            change(draw.tests.front);
        if ((faces & VK_STENCIL_FACE_BACK_BIT) != 0)
            change(draw.tests.back);
    };
}

template <auto command, VkDynamicState state, auto member>
void set_stencil(Adversary& device, VkCommandBuffer buffer, VkStencilFaceFlags faces, uint32_t value) {
    set_dynamic(device, buffer, state, faces, call_with<command>(faces, value),
                on_faces(faces, [=](VkStencilOpState& face) { face.*member = value; }));
}

void set_stencil_op(Adversary& device, VkCommandBuffer buffer, VkStencilFaceFlags faces, VkStencilOp fail,
                    VkStencilOp pass, VkStencilOp depth_fail, VkCompareOp compare) {
    set_dynamic(device, buffer, VK_DYNAMIC_STATE_STENCIL_OP, faces,
                call_with<&Table::vkCmdSetStencilOp>(faces, fail, pass, depth_fail, compare),
                on_faces(faces, [=](VkStencilOpState& face) {
                    face.failOp = fail;
                    face.passOp = pass;
                    face.depthFailOp = depth_fail;
                    face.compareOp = compare;
                }));
}

} // namespace

#define SET_HOOK(function, Name, STATE, ...)                                                                           \
    GUARDED_HOOK(vkCmdSet##Name, function<&Table::vkCmdSet##Name, VK_DYNAMIC_STATE_##STATE, __VA_ARGS__>)

Hooks state_hooks() {
    return {
        GUARDED_HOOK(vkAllocateCommandBuffers, allocate_buffers),
        GUARDED_HOOK(vkFreeCommandBuffers, free_buffers),
        GUARDED_HOOK(vkDestroyCommandPool, destroy_pool),
        GUARDED_HOOK(vkBeginCommandBuffer, begin_buffer),
        GUARDED_HOOK(vkEndCommandBuffer, end_buffer),
        GUARDED_HOOK(vkCmdExecuteCommands, execute_commands),
        GUARDED_HOOK(vkCmdBeginDebugUtilsLabelEXT, begin_label),
        GUARDED_HOOK(vkCmdEndDebugUtilsLabelEXT, end_label),
        GUARDED_HOOK(vkCmdInsertDebugUtilsLabelEXT, insert_label),
        GUARDED_HOOK(vkCmdBindPipeline, bind_pipeline),
        GUARDED_HOOK(vkCmdBindDescriptorSets, bind_sets),
        GUARDED_HOOK(vkCmdPushConstants, push_constants),
        GUARDED_HOOK(vkCmdBindIndexBuffer, bind_indices),
        GUARDED_HOOK(vkCmdBindVertexBuffers, bind_vertices),
        GUARDED_HOOK(vkCmdBindVertexBuffers2, bind_vertices2),
        GUARDED_HOOK(vkCmdBindTransformFeedbackBuffersEXT, bind_captures),
        GUARDED_HOOK(vkCmdBeginConditionalRenderingEXT, begin_condition),
        GUARDED_HOOK(vkCmdEndConditionalRenderingEXT, end_condition),
        GUARDED_HOOK(vkCmdSetViewport, set_viewports),
        GUARDED_HOOK(vkCmdSetViewportWithCount, set_all_viewports),
        GUARDED_HOOK(vkCmdSetScissor, set_scissors),
        GUARDED_HOOK(vkCmdSetScissorWithCount, set_all_scissors),
        GUARDED_HOOK(vkCmdSetBlendConstants, set_blend_constants),
        GUARDED_HOOK(vkCmdSetRasterizerDiscardEnable, set_discard),
        GUARDED_HOOK(vkCmdSetStencilOp, set_stencil_op),
        SET_HOOK(set_plain, LineWidth, LINE_WIDTH, float),
        SET_HOOK(set_plain, DepthBias, DEPTH_BIAS, float, float, float),
        SET_HOOK(set_plain, DepthBiasEnable, DEPTH_BIAS_ENABLE, VkBool32),
        SET_HOOK(set_plain, DepthBounds, DEPTH_BOUNDS, float, float),
        SET_HOOK(set_plain, CullMode, CULL_MODE, VkCullModeFlags),
        SET_HOOK(set_plain, FrontFace, FRONT_FACE, VkFrontFace),
        SET_HOOK(set_plain, PrimitiveTopology, PRIMITIVE_TOPOLOGY, VkPrimitiveTopology),
        SET_HOOK(set_plain, PrimitiveRestartEnable, PRIMITIVE_RESTART_ENABLE, VkBool32),
        SET_HOOK(set_test, DepthTestEnable, DEPTH_TEST_ENABLE, &Tests::depthTestEnable, VkBool32),
        SET_HOOK(set_test, DepthWriteEnable, DEPTH_WRITE_ENABLE, &Tests::depthWriteEnable, VkBool32),
        SET_HOOK(set_test, DepthCompareOp, DEPTH_COMPARE_OP, &Tests::depthCompareOp, VkCompareOp),
        SET_HOOK(set_test, DepthBoundsTestEnable, DEPTH_BOUNDS_TEST_ENABLE, &Tests::depthBoundsTestEnable, VkBool32),
        SET_HOOK(set_test, StencilTestEnable, STENCIL_TEST_ENABLE, &Tests::stencilTestEnable, VkBool32),
        SET_HOOK(set_stencil, StencilCompareMask, STENCIL_COMPARE_MASK, &VkStencilOpState::compareMask),
        SET_HOOK(set_stencil, StencilWriteMask, STENCIL_WRITE_MASK, &VkStencilOpState::writeMask),
        SET_HOOK(set_stencil, StencilReference, STENCIL_REFERENCE, &VkStencilOpState::reference)};
}

} // namespace vksubpass::adversary
