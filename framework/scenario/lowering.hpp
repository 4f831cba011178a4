// What an operation uses to add itself to the frame.
#pragma once

#include "scenario/pass_builder.hpp"

namespace vksubpass {

class Lowering {
public:
    explicit Lowering(const Scenario& scenario);
    Frame run() &&;

    // The scenario's resources come first, under their own numbers.
    Frame frame;

    // The render pass that the operation is in.
    PassBuilder& pass() { return *open_pass_; }
    // Adds a command, labelled with the operation's name.
    void add(Command::Action action);
    // The operation's draw: a new one, or the one that it joins.
    Draw& draw();
    // Makes the draw write a colour attachment.
    void add_output(uint32_t resource);

    // Each adds a resource of the operation's own, named after it.
    uint32_t add_buffer(std::string_view purpose);
    uint32_t add_structure();
    uint32_t add_image_like(uint32_t resource, std::string_view purpose, bool multisampled, VkImageLayout layout);

    // The layout of a resource during the operation.
    [[nodiscard]] VkImageLayout layout_of(uint32_t resource) const;

private:
    void add_scenario_resource(uint32_t index);
    uint32_t add_resource(Resource resource, std::string_view purpose);
    uint32_t add_image(Image image, VkImageAspectFlags aspects, std::string_view purpose, VkImageLayout layout);
    void lower_outside(std::span<const Operation> operations);
    void lower_pass(uint32_t index, std::span<const std::span<const Operation>> subpasses);
    void lower_operations(std::span<const Operation> operations);
    void add_result_target(std::span<const Operation> joined, bool multisampled);
    void split_recording();

    const Scenario& scenario_;
    uint32_t scenario_resources_ = 0;
    std::span<const Operation> group_; // the subpass, or the side of the pass
    const Operation* operation_ = nullptr;
    const Operation* drawn_by_ = nullptr; // the last one that asked for its draw
    std::optional<PassBuilder> open_pass_;
    bool under_test_ = false; // the open pass is the scenario's own, and not that of a draw outside it
    uint32_t shared_target_ = nowhere;
};

} // namespace vksubpass
