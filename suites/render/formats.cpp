// Each colour format through each way in which a dependency hands an attachment on, in its optimal layouts, where
// drivers compress and convert it. Then each depth format under an ordinary depth test.
#include "frame/formats.hpp"
#include "base/text.hpp"
#include "judges/scenario_suite.hpp"

namespace vksubpass {

SUITE(formats, "The formats that applications render to keep their values across a dependency.") {
    const Hazard color_pairs[] = {hazard("color_write", "color_input_read"),
                                  hazard("color_input_read", "color_write"),
                                  hazard("color_clear_command", "color_input_read"),
                                  hazard("color_resolve_write", "color_input_read"),
                                  hazard("color_write", "color_resolve_read"),
                                  hazard("color_copy_write", "color_input_read", Boundary::incoming),
                                  hazard("color_load_clear", "color_copy_read", Boundary::outgoing),
                                  hazard("color_write", "fragment_sampled_read", Boundary::outgoing).distant()};
    const Hazard depth_pairs[] = {hazard("depth_less_write", "depth_less_write"),
                                  hazard("depth_less_write", "depth_input_read"),
                                  hazard("depth_less_write", "depth_early_test"),
                                  hazard("depth_less_write", "depth_sampled_read", Boundary::outgoing)};
    size_t count = 0;
    for (const Format& format : formats()) {
        if (format.vulkan == VK_FORMAT_R8G8_UNORM || format.aspect == VK_IMAGE_ASPECT_STENCIL_BIT)
            continue;
        const std::string name = lower_case(spec::enum_type("VkFormat").short_names(format.vulkan));
        for (const Hazard& pair :
             format.aspect == VK_IMAGE_ASPECT_COLOR_BIT ? std::span<const Hazard>(color_pairs) : depth_pairs) {
            Scenario scenario = pair.across({.flags = pair.boundary == Boundary::subpasses ? by_region : 0});
            scenario.attachments = {{.format = format.vulkan}};
            scenario.layouts = Layouts::optimal;
            // The format is what varies here, so the spellings take turns.
            scenario.spelling = static_cast<Spelling>(count++ % 3);
            add(name + "_" + pair.name(), scenario);
        }
    }
}

} // namespace vksubpass
