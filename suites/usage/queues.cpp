// A render pass may begin only on a queue family that supports every stage in its dependencies, the external sides too.
// Every stage, as source and as destination, with both commands: on a family with graphics alone, on one with compute
// as well, and on one that also has video and optical flow.
#include "judges/usage_suite.hpp"
#include "layers/null_driver/identity.hpp"

namespace vksubpass::usage {

USAGE_SUITE(usage_queues,
            "The layer reports a render pass begun on a queue family that lacks a stage of its dependencies.") {
    const std::pair<std::string, VkQueueFlags> families[] = {{"graphics", null_driver::graphics_family},
                                                             {"compute", null_driver::universal_family},
                                                             {"video", null_driver::video_family}};
    for (const spec::FlagInfo& flag : offered_stages()) {
        for (const Side& side : sides) {
            for (const bool legacy : {true, false}) {
                cases.about({.dependencies = {side.outside({stage::compute_shader})},
                             .call = spec::Begin{.legacy = legacy, .queue = null_driver::graphics_family}});
                for (const auto& [family, queue] : families) {
                    cases.cell(side.name + "_" + stage_word(flag.bit) + "_on_" + family + "_family" +
                                   (legacy ? "_begin1" : "_begin2"),
                               {.dependencies = {side.outside({flag.bit})},
                                .call = spec::Begin{.legacy = legacy, .queue = queue}});
                    // Each family has all that the one before it has.
                    if (flag.queues == 0 || (flag.queues & queue) != 0)
                        break;
                }
            }
        }
    }
}

} // namespace vksubpass::usage
