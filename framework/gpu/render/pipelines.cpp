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

std::vector<VkPipelineColorBlendAttachmentState> blend_states(const Plan& plan, const Step& step) {
    const Pass& pass = plan.passes[step.pass];
    const std::vector<spec::Reference>& colors = pass.info.subpasses[step.subpass].colors;
    std::vector<VkPipelineColorBlendAttachmentState> states(colors.size());
    if (const uint32_t target = plan.color_target(step); target != nowhere) {
        VkPipelineColorBlendAttachmentState& state = states[index_among(colors, pass, target)];
        if (step.kind().effect == Effect::subtract)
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

bool has_feedback_loop(const spec::Subpass& subpass) {
    return std::ranges::count(subpass.colors, VK_IMAGE_LAYOUT_ATTACHMENT_FEEDBACK_LOOP_OPTIMAL_EXT,
                              &spec::Reference::layout) != 0;
}

} // namespace

uint32_t index_among(std::span<const spec::Reference> references, const Pass& pass, uint32_t store) {
    const auto place = std::ranges::find(references, store, [&](const spec::Reference& one) {
        return one.used() ? pass.stores[one.attachment] : nowhere;
    });
    return static_cast<uint32_t>(place - references.begin());
}

bool draws_quad(const Kind& kind) {
    return kind.stage == "frag" && !tests_fragments(kind);
}

uint32_t variants_of(const Plan& plan, const Step& step) {
    const Store& store = plan.stores[step.accessed()];
    uint32_t variants = (plan.is_multiview() ? variant::multiview : 0) | (plan.is_layered() ? variant::layered : 0) |
                        (store.format->is_float() ? variant::floating : 0) |
                        (store.multisampled ? variant::multisample : 0);
    if (store.encoding != values::encoding_plain && step.kind().writes() && step.kind().effect != Effect::write_counter)
        variants |= variant::encoded;
    if (step.kind().use == Use::input_attachment) {
        const Pass& pass = plan.passes[step.pass];
        variants |= index_among(pass.info.subpasses[step.subpass].inputs, pass, step.accessed()) == 1
                        ? variant::second_input
                        : 0;
    }
    return variants;
}

VkPipeline make_pipeline(Workbench& bench, Owner& owner, const Plan& plan, const Step& step, VkRenderPass pass,
                         bool slow) {
    const Kind& kind = step.kind();
    const auto blends = blend_states(plan, step);
    const Switches switches(slow, step.operation.shift != 0);
    auto stages =
        shader_stages(bench, kind, variants_of(plan, step) | (blends.size() > 1 ? variant::several_targets : 0));
    if (!plan.rasterizes(step))
        stages.pop_back();
    for (VkPipelineShaderStageCreateInfo& stage : stages)
        stage.pSpecializationInfo = &switches.info;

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
    const VkViewport viewport = {
        0, 0, static_cast<float>(plan.scenario.size.width), static_cast<float>(plan.scenario.size.height), 0, 1};
    const VkPipelineViewportStateCreateInfo viewports = {
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &plan.area};
    const VkPipelineRasterizationStateCreateInfo rasterization = {
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO,
        .rasterizerDiscardEnable = !plan.rasterizes(step),
        .lineWidth = 1};
    const bool multisampled = kind.use == Use::attachment && plan.stores[step.accessed()].multisampled;
    const VkPipelineMultisampleStateCreateInfo multisample = {
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0,
        multisampled ? VK_SAMPLE_COUNT_4_BIT : VK_SAMPLE_COUNT_1_BIT};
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

    const bool loop = has_feedback_loop(plan.passes[step.pass].info.subpasses[step.subpass]);
    const bool mesh = kind.features.has(Feature::meshShader);
    const VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = kind.use == Use::rate_attachment ? &rate : nullptr,
        .flags = loop ? VkPipelineCreateFlags{VK_PIPELINE_CREATE_COLOR_ATTACHMENT_FEEDBACK_LOOP_BIT_EXT} : 0,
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
        .subpass = step.subpass};
    VkPipeline pipeline = VK_NULL_HANDLE;
    require_success(
        bench.device.vk.vkCreateGraphicsPipelines(bench.device.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateGraphicsPipelines");
    return owner.own(pipeline, bench.device.vk.vkDestroyPipeline);
}

} // namespace vksubpass::gpu
