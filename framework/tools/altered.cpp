// Prints JSON: the names of the driver cases, and for each fault the numbers of the cases whose Vulkan calls it may
// alter. No other case can catch it, so scripts/fault-table need not try them.
#include "judges/scenario_suite.hpp"
#include "layers/fault/rewrite.hpp"
#include "spec/create_info.hpp"

#include <iostream>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

using layer::Site;

fault::PassInstance instance_of(const Program& program, const Step& begin) {
    const Frame& frame = program.frame();
    fault::PassInstance instance = {.imageless = begin.begun->imageless,
                                    .width = frame.size.width,
                                    .height = frame.size.height,
                                    .layers = begin.is_multiview() ? 1 : frame.layers};
    for (const uint32_t index : instance.imageless ? std::vector<uint32_t>() : begin.begun->attachments) {
        const Resource& view = frame.resources[index];
        const bool shares =
            std::ranges::count(frame.images, frame.images[view.image].allocation, &Image::allocation) > 1;
        instance.views.push_back({.shares_memory = shares,
                                  .usage = program.image_usage(view.image),
                                  .mip_level = view.mip_level,
                                  .base_layer = view.base_layer});
    }
    for (const Step& step : program.steps_of_pass(begin)) {
        const auto* draw = step.as<Draw>();
        instance.writes_compared_depth |=
            draw != nullptr && draw->depth_write && draw->depth_test != VK_COMPARE_OP_ALWAYS;
    }
    return instance;
}

layer::Barriers barriers_of(bool legacy, const spec::Masks& masks, VkDependencyFlags flags = 0) {
    return {.legacy = legacy, .flags = flags, .memory = {spec::memory_barrier2(masks)}};
}

bool alters_barrier(const layer::FaultInfo& fault, const Step& step, const PipelineBarrier& barrier) {
    layer::Barriers barriers = barriers_of(barrier.legacy, barrier.masks, barrier.flags);
    for (const ImageBarrier& image : barrier.image_barriers)
        barriers.images.push_back({.oldLayout = image.old_layout, .newLayout = image.new_layout});
    if (step.pass == nullptr)
        return fault::is_site(fault.site, barriers, {});
    return fault::is_site(fault.site, barriers,
                          {.in_pass = true,
                           .secondary = step.begun->secondary,
                           .blending = true,
                           .multisampled = rasterization_samples(*step.pass, step.subpass) > 1});
}

bool alters_pass(const layer::FaultInfo& fault, const Program& program, const Step& begin) {
    const spec::RenderPass& pass = *begin.pass;
    if (fault.site == Site::ordered_color || fault.site == Site::ordered_depth_stencil)
        return std::ranges::any_of(pass.subpasses, &spec::Subpass::flags);
    if (fault.site >= Site::barrier ||
        (fault::depends_on_instance(fault.site) && !fault::is_site(fault.site, pass, instance_of(program, begin))))
        return false;
    return fault::rewrite(fault, pass).pass != pass;
}

bool alters(const layer::FaultInfo& fault, const Program& program, const Step& step) {
    if (step.as<BeginRenderPass>() != nullptr)
        return alters_pass(fault, program, step);
    if (const auto* barrier = step.as<PipelineBarrier>())
        return alters_barrier(fault, step, *barrier);
    if (const auto* event = step.as<SetEvent>())
        return fault::is_site(fault.site, barriers_of(event->legacy, event->masks), {.event = true});
    const auto* next = step.as<NextSubmission>();
    return next != nullptr && next->wait_stages != 0 &&
           (next->legacy ? fault.site == Site::legacy_semaphore_wait
                         : layer::is_among(fault.site, Site::semaphore_wait2, Site::semaphore_signal2));
}

void print_json() {
    const std::vector<layer::FaultInfo> faults = layer::fault_list();
    std::vector<std::string> names;
    std::vector<std::vector<size_t>> altered(faults.size());
    each_driver_case([&](const std::string& name, const Program& program) {
        for (size_t index = 0; index < faults.size(); ++index) {
            const auto is_altered = [&](const Step& step) {
                return step.index != nowhere && alters(faults[index], program, step);
            };
            if (std::ranges::any_of(program.steps(), is_altered))
                altered[index].push_back(names.size());
        }
        names.push_back(name);
    });
    nlohmann::json json = {{"cases", names}};
    for (size_t index = 0; index < faults.size(); ++index) {
        json["faults"].push_back({{"name", faults[index].name},
                                  {"lavapipe_shows", faults[index].lavapipe_lacks.empty()},
                                  {"alters", altered[index]}});
    }
    std::cout << json << '\n';
}

} // namespace
} // namespace vksubpass

int main() { // NOLINT(bugprone-exception-escape): a flawed suite should end it loudly
    vksubpass::print_json();
}
