#include "scenario/explain.hpp"

#include "scenario/diagnosis.hpp"
#include "scenario/model.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

std::string explain_store(const Plan& plan, uint32_t index) {
    const Store& store = plan.stores[index];
    std::string text = fmt::format("  {}: ", index);
    if (store.is_image()) {
        text += fmt::format("image, {}{}, in {} after the fill", spec::name_of(store.format->vulkan),
                            store.multisampled ? ", 4 samples" : "", spec::name_of(store.layout_before));
    } else {
        text += store.medium == Medium::buffer ? "buffer, 32 bits a cell" : "acceleration structure, one triangle";
    }
    return text + (store.owner == nowhere ? "" : "; " + describe_store(plan, index)) + "\n";
}

std::string explain_step(const Plan& plan, const Step& step) {
    const Kind& kind = step.kind();
    if (kind.is_barrier()) {
        const spec::Barrier barrier = plan.barrier(step);
        return fmt::format("{}: {} -> {}, flags {}", kind.name, spec::describe(barrier.masks.src),
                           spec::describe(barrier.masks.dst), spec::dependency_flag_names(barrier.flags));
    }
    std::string text = fmt::format("{} on resource {}", kind.name, step.operation.resource);
    if (kind.scope.stages != 0)
        text += ", " + spec::describe(kind.scope);
    if (kind.command == Command::draw || kind.command == Command::dispatch || kind.command == Command::trace)
        text += fmt::format(", shaders/accesses/{}.glsl in shaders/stages/{}.glsl", kind.shader, kind.stage);
    if (step.operation.mirrored)
        text += ", at the opposite pixel";
    if (step.operation.shift != 0)
        text += fmt::format(kind.is_linear() ? fmt::format_string<const int&>(", in layer {}") : ", in layer view{:+}",
                            step.operation.shift);
    if (step.witness != nowhere)
        text += fmt::format(", result to resource {}", step.witness);
    return text;
}

std::string explain_instruction(const Plan& plan, Instruction instruction) {
    constexpr std::string_view cuts[] = {"", "", "  next command buffer\n", "  next vkQueueSubmit\n"};
    const bool secondary = plan.scenario.recording == Recording::secondary && instruction.index == 0;
    const std::string_view contents = secondary ? ", in a secondary command buffer" : "";
    switch (instruction.code) {
    case Instruction::Code::begin_pass:
        return fmt::format("  begin render pass {}{}\n", instruction.index, contents);
    case Instruction::Code::next_subpass:
        return fmt::format("  next subpass{}\n", contents);
    case Instruction::Code::end_pass:
        return "  end render pass\n";
    case Instruction::Code::cut:
        return std::string(cuts[static_cast<int>(plan.scenario.recording)]);
    default:
        const Step& step = plan.steps[instruction.index];
        return (step.pass == nowhere ? "  " : "    ") + explain_step(plan, step) + "\n";
    }
}

} // namespace

std::string explain(const Plan& plan) {
    std::string text =
        fmt::format("resources, each {}x{} cells in {} layer(s); render area {}x{} at ({}, {})\n",
                    plan.scenario.size.width, plan.scenario.size.height, plan.layers, plan.area.extent.width,
                    plan.area.extent.height, plan.area.offset.x, plan.area.offset.y);
    for (uint32_t index = 0; index < plan.stores.size(); ++index)
        text += explain_store(plan, index);
    text += fmt::format("commands\n  fill every resource; barrier {} -> {}\n", spec::describe(after_fill.src),
                        spec::describe(after_fill.dst));
    for (const Instruction instruction : plan.program)
        text += explain_instruction(plan, instruction);
    text += fmt::format("  barrier {} -> {}; read every resource back\n", spec::describe(before_readback.src),
                        spec::describe(before_readback.dst));
    for (size_t index = 0; const Pass& pass : plan.passes) {
        text += fmt::format("render pass {}, {}", index++, spec::describe(pass.info));
        for (size_t attachment = 0; const uint32_t store : pass.stores)
            text += fmt::format("  framebuffer attachment {} is resource {}\n", attachment++, store);
    }
    return text;
}

} // namespace vksubpass
