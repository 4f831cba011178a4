// A frame as a case, listed, generated or saved, for the driver or for the layer.
#pragma once

#include "cases/generator.hpp"
#include "frame/program.hpp"

namespace vksubpass {

class FrameCheck : public Specimen {
public:
    // The program must be well formed.
    FrameCheck(Program program, Target target) : program_(std::move(program)), target_(target) {}

    // Throws SetupError for a frame that is invalid, or that races and is meant for a driver.
    static std::unique_ptr<Specimen> accept(Frame frame, Target target);

    [[nodiscard]] const Program& program() const { return program_; }
    [[nodiscard]] Target target() const { return target_; }

    [[nodiscard]] Topics topics() const override;
    [[nodiscard]] std::vector<std::string> required() const override;
    [[nodiscard]] std::string explain() const override;
    [[nodiscard]] Result run(gpu::Session& session) const override;
    void make_device(gpu::Session& session) const override;
    [[nodiscard]] std::string_view kind() const override { return target_ == Target::driver ? "render" : "hazard"; }
    [[nodiscard]] nlohmann::ordered_json save() const override;
    [[nodiscard]] std::vector<std::unique_ptr<Specimen>> simpler() const override;

private:
    Program program_;
    Target target_;
};

// The kinds "render" and "hazard" of `vksubpass fuzz`. At static initialisation, from a file under suites/.
bool register_frame_generators();

} // namespace vksubpass
