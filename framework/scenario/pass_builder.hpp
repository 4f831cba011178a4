// Builds one render pass of a scenario, as its operations ask for attachments.
#pragma once

#include "scenario/scenario.hpp"

namespace vksubpass {

class PassBuilder {
public:
    // Only the pass under test has the scenario's view masks, dependencies, transitions and load and store operations.
    PassBuilder(const Scenario& scenario, const Frame& frame, uint32_t scenario_resources, bool under_test);

    // The operations decide the layouts.
    void begin_subpass(std::span<const Operation> operations);

    // Each gives the index within the subpass.
    uint32_t color(uint32_t resource);
    uint32_t input(uint32_t resource, VkImageAspectFlags aspect);
    [[nodiscard]] bool has_input(uint32_t resource) const;
    void depth_stencil(uint32_t resource);
    // As colour or as depth/stencil, by the aspect.
    void target(uint32_t resource, VkImageAspectFlags aspect);
    void resolve(uint32_t source, uint32_t destination, VkImageAspectFlags aspect);
    void shading_rate(uint32_t resource);
    void density_map(uint32_t resource);
    void clear_on_load(uint32_t resource, VkImageAspectFlags aspect);
    // The self-dependency for the next barrier of the subpass.
    const spec::Dependency& next_self_dependency();

    // Gives the pass, and the resource of each attachment.
    std::pair<spec::RenderPass, std::vector<uint32_t>> finish();

private:
    spec::Subpass& subpass() { return pass_.subpasses.back(); }
    spec::Reference refer(uint32_t resource);
    uint32_t attach(uint32_t resource, VkImageLayout layout);
    void apply_options(spec::Attachment& description, uint32_t resource) const;
    void separate_layouts();
    void mark_aliases();

    const Scenario& scenario_;
    const Frame& frame_;
    uint32_t scenario_resources_; // the frame's later ones belong to single operations
    bool under_test_;
    spec::RenderPass pass_;
    std::vector<uint32_t> resources_;
    std::span<const Operation> operations_;
    uint32_t barriers_ = 0;
};

} // namespace vksubpass
