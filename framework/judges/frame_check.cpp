#include "judges/frame_check.hpp"

#include "frame/describe.hpp"
#include "frame/json.hpp"
#include "frame/validity.hpp"
#include "fuzz/simpler_frames.hpp"
#include "gpu/session.hpp"
#include "judges/hazard_check.hpp"
#include "judges/render_check.hpp"

#include <nlohmann/json.hpp>

namespace vksubpass {

std::unique_ptr<Specimen> FrameCheck::accept(Frame frame, Target target) {
    Program program = valid_program(std::move(frame));
    // The layer may be shown a race, but not one that is invalid as well.
    if (const std::string problem = target == Target::driver ? soundness(program).problem : missing_path(program);
        !problem.empty())
        throw SetupError("the frame is not fit to run: " + problem);
    return std::make_unique<FrameCheck>(std::move(program), target);
}

Topics FrameCheck::topics() const {
    const Frame& frame = program_.frame();
    size_t parts = 4 * frame.commands.size() + 2 * frame.resources.size() + std::bit_width(frame.cells());
    for (const spec::RenderPass& pass : frame.render_passes)
        parts += pass.attachments.size() + pass.dependencies.size();
    const Features features = features_of(program_);
    return {.required = features.names_with_extensions(),
            .facts = facts_of(program_),
            .size = static_cast<uint32_t>(parts + features.list().size())};
}

std::vector<std::string> FrameCheck::required() const {
    return features_of(program_).names_with_extensions();
}

std::string FrameCheck::explain() const {
    return vksubpass::explain(program_) + (target_ == Target::layer ? explain_races(program_) : "");
}

Result FrameCheck::run(gpu::Session& session) const {
    return target_ == Target::layer ? run_on_layer(program_, session) : run_on_driver(program_, session);
}

void FrameCheck::make_device(gpu::Session& session) const {
    gpu::Instance& driver = session.driver();
    driver.device(features_of(program_));
    // The case has to hear what the layer says of its device, so it then makes its own.
    if (!driver.take_messages().empty())
        driver.destroy_devices();
}

nlohmann::ordered_json FrameCheck::save() const {
    return to_json(program_.frame());
}

std::vector<std::unique_ptr<Specimen>> FrameCheck::simpler() const {
    std::vector<std::unique_ptr<Specimen>> checks;
    for (Frame& frame : simpler_frames(program_.frame(), target_ == Target::driver))
        checks.push_back(std::make_unique<FrameCheck>(Program(std::move(frame)), target_));
    return checks;
}

} // namespace vksubpass
