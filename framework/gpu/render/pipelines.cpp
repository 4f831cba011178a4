#include "gpu/render/pipelines.hpp"

#include "gpu/render/device_cache.hpp"

namespace vksubpass::gpu {
namespace {

using Effect = ShaderAccess::Effect;

VkFlags flag_if(bool condition, VkFlags flag) {
    return condition ? flag : 0;
}

VkPipelineDepthStencilStateCreateInfo depth_stencil_state(const Draw& draw, VkSubpassDescriptionFlags subpass) {
    VkPipelineDepthStencilStateCreateInfo state = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        .flags = flag_if((subpass & VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT) != 0,
                         VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_DEPTH_ACCESS_BIT_EXT) |
                 flag_if((subpass & VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_BIT_EXT) != 0,
                         VK_PIPELINE_DEPTH_STENCIL_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_STENCIL_ACCESS_BIT_EXT),
        .depthTestEnable = draw.depth_test.has_value(),
        .depthWriteEnable = draw.depth_write,
        .depthCompareOp = draw.depth_test.value_or(VK_COMPARE_OP_NEVER),
        .stencilTestEnable = draw.stencil != Draw::Stencil::off};
    if (draw.stencil == Draw::Stencil::write)
        state.front =
            state.back = {.passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 0xff};
    else if (draw.stencil == Draw::Stencil::test)
        state.front = state.back = {.compareOp = VK_COMPARE_OP_EQUAL, .compareMask = 0x80, .reference = 0x80};
    return state;
}

std::vector<VkPipelineColorBlendAttachmentState> blend_states(const Draw& draw, size_t attachments) {
    std::vector<VkPipelineColorBlendAttachmentState> states(attachments);
    for (VkPipelineColorBlendAttachmentState& state :
         std::span(states).subspan(draw.outputs.first, draw.outputs.count)) {
        if (draw.blend)
            state = {.blendEnable = VK_TRUE,
                     .srcColorBlendFactor = VK_BLEND_FACTOR_ONE,
                     .dstColorBlendFactor = VK_BLEND_FACTOR_ONE,
                     .colorBlendOp = VK_BLEND_OP_SUBTRACT,
                     .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                     .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                     .alphaBlendOp = VK_BLEND_OP_SUBTRACT};
        state.colorWriteMask =
            VK_COLOR_COMPONENT_R_BIT | VK_COLOR_COMPONENT_G_BIT | VK_COLOR_COMPONENT_B_BIT | VK_COLOR_COMPONENT_A_BIT;
    }
    return states;
}

VkPipelineCreateFlags feedback_loop_flags(const spec::Subpass& subpass) {
    constexpr VkImageLayout loop = VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT;
    return flag_if(std::ranges::count(subpass.colors, loop, &spec::Reference::layout) != 0,
                   VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT) |
           flag_if(subpass.depth_stencil.layout == loop,
                   VK_PIPELINE_CREATE_DEPTH_STENCIL_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT);
}

} // namespace

GraphicsState::GraphicsState(const Program& program, const Step& step, bool delays)
    : modules(modules_of(program, step, delays)), subpass(step.subpass), size(program.frame().size),
      margin(program.frame().margin), pass(*step.pass) {
    const Draw& own = *step.as<Draw>();
    draw = {.shader = {.stage = own.shader.stage, .access = own.shader.access},
            .inputs = own.inputs,
            .outputs = own.outputs,
            .blend = own.blend,
            .depth_test = own.depth_test,
            .depth_write = own.depth_write,
            .stencil = own.stencil};
    pass.legacy = false;
    for (spec::Attachment& attachment : pass.attachments)
        attachment = {.format = attachment.format, .samples = attachment.samples, .flags = attachment.flags};
}

VkPipeline make_graphics_pipeline(DeviceCache& cache, Owner& owner, const GraphicsState& state, VkRenderPass pass,
                                  const std::string& name) {
    const Draw& draw = state.draw;
    const spec::Subpass& subpass = state.pass.subpasses[state.subpass];
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    stages.reserve(state.modules.size());
    for (const ShaderModule& module : state.modules)
        stages.push_back(cache.shader(module));

    const VkVertexInputBindingDescription binding = {.stride = sizeof(uint32_t)};
    const VkVertexInputAttributeDescription attribute = {.format = VK_FORMAT_R32_UINT};
    const uint32_t attributes = draw.shader.access->effect == Effect::vertex_attribute ? 1 : 0;
    const VkPipelineVertexInputStateCreateInfo input = {.sType =
                                                            VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                        .vertexBindingDescriptionCount = attributes,
                                                        .pVertexBindingDescriptions = &binding,
                                                        .vertexAttributeDescriptionCount = attributes,
                                                        .pVertexAttributeDescriptions = &attribute};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = is_tessellated(draw) ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                    : draws_quad(draw)   ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
                                         : VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
    const VkPipelineTessellationStateCreateInfo tessellation = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, .patchControlPoints = 1};
    const VkViewport viewport = {
        .width = static_cast<float>(state.size.width), .height = static_cast<float>(state.size.height), .maxDepth = 1};
    const VkRect2D area = Frame{.size = state.size, .margin = state.margin}.render_area();
    const VkPipelineViewportStateCreateInfo viewports = {.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                                         .viewportCount = 1,
                                                         .pViewports = &viewport,
                                                         .scissorCount = 1,
                                                         .pScissors = &area};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = !draw.rasterizes(),
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        .rasterizationSamples = rasterization_samples(state.pass, state.subpass)};
    const VkPipelineDepthStencilStateCreateInfo depth_stencil = depth_stencil_state(draw, subpass.flags);
    const auto blends = blend_states(draw, subpass.colors.size());
    const VkPipelineColorBlendStateCreateInfo blend = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .flags =
            flag_if((subpass.flags & VK_SUBPASS_DESCRIPTION_RASTERIZATION_ORDER_ATTACHMENT_COLOR_ACCESS_BIT_EXT) != 0,
                    VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT),
        .attachmentCount = static_cast<uint32_t>(blends.size()),
        .pAttachments = blends.data()};
    const VkDynamicState reference = VK_DYNAMIC_STATE_STENCIL_REFERENCE;
    const VkPipelineDynamicStateCreateInfo dynamic = {.sType = VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                      .dynamicStateCount = 1,
                                                      .pDynamicStates = &reference};
    const VkPipelineFragmentShadingRateStateCreateInfoKHR rate = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
        .fragmentSize = {.width = 1, .height = 1},
        .combinerOps = {VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR,
                        VK_FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR}};

    const bool mesh = draws_meshes(draw);
    return owner.pipeline(name, {.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                 .pNext = draw.shader.access->effect == Effect::shading_rate ? &rate : nullptr,
                                 .flags = feedback_loop_flags(subpass),
                                 .stageCount = static_cast<uint32_t>(stages.size()),
                                 .pStages = stages.data(),
                                 .pVertexInputState = mesh ? nullptr : &input,
                                 .pInputAssemblyState = mesh ? nullptr : &assembly,
                                 .pTessellationState = is_tessellated(draw) ? &tessellation : nullptr,
                                 .pViewportState = &viewports,
                                 .pRasterizationState = &rasterization,
                                 .pMultisampleState = &multisample,
                                 .pDepthStencilState = &depth_stencil,
                                 .pColorBlendState = &blend,
                                 .pDynamicState = draw.stencil == Draw::Stencil::write ? &dynamic : nullptr,
                                 .layout = cache.layout(draw.inputs.count).pipeline,
                                 .renderPass = pass,
                                 .subpass = state.subpass});
}

} // namespace vksubpass::gpu
