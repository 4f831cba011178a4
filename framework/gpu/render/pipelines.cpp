#include "gpu/render/pipelines.hpp"

#include "gpu/render/shaders.hpp"

namespace vksubpass::gpu {
namespace {

bool tests_fragments(const Kind& kind) {
    return kind.use == Use::attachment && kind.medium != Medium::color;
}
bool is_tessellated(const Kind& kind) {
    return kind.stage == "tesc" || kind.stage == "tese";
}

// One stage makes the access, and the others pass the cell and its value along.
std::vector<VkPipelineShaderStageCreateInfo> shader_stages(Workbench& bench, const Kind& kind, uint32_t variants) {
    std::vector<VkPipelineShaderStageCreateInfo> stages;
    const auto add = [&](std::string_view stage, std::string_view otherwise) {
        stages.push_back(bench.shader(stage, stage == kind.stage ? kind.shader : otherwise, variants));
    };
    if (kind.stage == "task")
        add("task", {});
    if (kind.features.has(Feature::meshShader))
        add("mesh", "relay");
    else
        add("vert", draws_quad(kind) ? "quad" : tests_fragments(kind) ? "value" : "relay");
    if (is_tessellated(kind)) {
        add("tesc", "relay");
        add("tese", "relay");
    }
    if (kind.stage == "geom")
        add("geom", {});
    add("frag", tests_fragments(kind) ? "early_tests" : "relay");
    return stages;
}

VkPipelineDepthStencilStateCreateInfo depth_stencil_state(const Kind& kind) {
    VkPipelineDepthStencilStateCreateInfo state = {VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO};
    if (tests_fragments(kind) && kind.medium == Medium::depth) {
        state.depthTestEnable = VK_TRUE;
        state.depthWriteEnable = kind.writes();
        state.depthCompareOp = kind.writes() ? VK_COMPARE_OP_ALWAYS : VK_COMPARE_OP_LESS;
    } else if (tests_fragments(kind)) {
        state.stencilTestEnable = VK_TRUE;
        state.front = state.back =
            kind.writes() ? VkStencilOpState{.passOp = VK_STENCIL_OP_REPLACE,
                                             .compareOp = VK_COMPARE_OP_ALWAYS,
                                             .writeMask = 0xff}
                          : VkStencilOpState{.compareOp = VK_COMPARE_OP_EQUAL, .compareMask = 0x80, .reference = 0x80};
    }
    return state;
}

std::vector<VkPipelineColorBlendAttachmentState> blend_states(const PipelineState& wanted) {
    std::vector<VkPipelineColorBlendAttachmentState> states(wanted.pass.subpasses[wanted.subpass].colors.size());
    if (wanted.target != nowhere) {
        VkPipelineColorBlendAttachmentState& state = states[wanted.target];
        if (wanted.kind->effect == Effect::subtract)
            state = {VK_TRUE,
                     VK_BLEND_FACTOR_ONE,
                     VK_BLEND_FACTOR_ONE,
                     VK_BLEND_OP_SUBTRACT,
                     VK_BLEND_FACTOR_ONE,
                     VK_BLEND_FACTOR_ONE,
                     VK_BLEND_OP_SUBTRACT};
        state.colorWriteMask = 0xf;
    }
    return states;
}

VkPipeline make_pipeline(Workbench& bench, Owner& owner, const PipelineState& state, VkRenderPass pass) {
    const Kind& kind = *state.kind;
    const auto blends = blend_states(state);
    auto stages = shader_stages(bench, kind, state.variants);
    if (!state.rasterizes)
        stages.pop_back();

    const VkVertexInputBindingDescription binding = {0, sizeof(uint32_t), VK_VERTEX_INPUT_RATE_VERTEX};
    const VkVertexInputAttributeDescription attribute = {0, 0, VK_FORMAT_R32_UINT, 0};
    const uint32_t attributes = kind.use == Use::attributes;
    const VkPipelineVertexInputStateCreateInfo input = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                        nullptr,
                                                        0,
                                                        attributes,
                                                        &binding,
                                                        attributes,
                                                        &attribute};
    const VkPipelineInputAssemblyStateCreateInfo assembly = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
        .topology = is_tessellated(kind) ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                    : draws_quad(kind)   ? VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
                                         : VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
    const VkPipelineTessellationStateCreateInfo tessellation = {
        VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO, nullptr, 0, 1};
    const VkViewport viewport = {0, 0, static_cast<float>(state.size.width), static_cast<float>(state.size.height),
                                 0, 1};
    const VkRect2D area = render_area(state.size, state.margin);
    const VkPipelineViewportStateCreateInfo viewports = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &area};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = !state.rasterizes,
        .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo multisample = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0,
        state.multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT};
    const VkPipelineDepthStencilStateCreateInfo depth_stencil = depth_stencil_state(kind);
    const VkPipelineColorBlendStateCreateInfo blend = {.sType =
                                                           VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                                       .attachmentCount = static_cast<uint32_t>(blends.size()),
                                                       .pAttachments = blends.data()};
    const VkDynamicState reference = VK_DYNAMIC_STATE_STENCIL_REFERENCE;
    const VkPipelineDynamicStateCreateInfo dynamic = {VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0,
                                                      1, &reference};
    const VkPipelineFragmentShadingRateStateCreateInfoKHR rate = {
        VK_STRUCTURE_TYPE_PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR,
        nullptr,
        {1, 1},
        {VK_FRAGMENT_SHADING_RATE_COMBINER_OP_KEEP_KHR, VK_FRAGMENT_SHADING_RATE_COMBINER_OP_REPLACE_KHR}};

    const bool mesh = kind.features.has(Feature::meshShader);
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = kind.use == Use::rate_attachment ? &rate : nullptr,
        .flags =
            state.feedback_loop ? VkPipelineCreateFlags{VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT} : 0,
        .stageCount = static_cast<uint32_t>(stages.size()),
        .pStages = stages.data(),
        .pVertexInputState = mesh ? nullptr : &input,
        .pInputAssemblyState = mesh ? nullptr : &assembly,
        .pTessellationState = is_tessellated(kind) ? &tessellation : nullptr,
        .pViewportState = &viewports,
        .pRasterizationState = &rasterization,
        .pMultisampleState = &multisample,
        .pDepthStencilState = &depth_stencil,
        .pColorBlendState = &blend,
        .pDynamicState = depth_stencil.front.writeMask != 0 ? &dynamic : nullptr,
        .layout = bench.layout,
        .renderPass = pass,
        .subpass = state.subpass};
    return owner.pipeline(info);
}

} // namespace

bool draws_quad(const Kind& kind) {
    return kind.stage == "frag" && !tests_fragments(kind);
}

VkPipeline pipeline_for(Workbench& bench, PipelineState state, VkRenderPass pass) {
    std::list<KeptPipeline>& kept = bench.pipelines;
    if (const auto found = std::ranges::find(kept, state, &KeptPipeline::state); found != kept.end()) {
        kept.splice(kept.begin(), kept, found);
    } else {
        auto owner = std::make_unique<Owner>(bench.device);
        VkPipeline handle = make_pipeline(bench, *owner, state, pass);
        kept.push_front({std::move(state), handle, std::move(owner)});
    }
    return kept.front().handle;
}

} // namespace vksubpass::gpu
