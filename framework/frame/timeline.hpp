// A frame as the spec model sees it.
#pragma once

#include "frame/program.hpp"
#include "spec/races.hpp"

namespace vksubpass {

// The timeline's resources are the frame's planes.
class FrameTimeline : public spec::Timeline {
public:
    // The program must be valid, and must outlive this.
    explicit FrameTimeline(const Program& program);

    [[nodiscard]] uint32_t position_of(size_t step) const { return positions_[step]; }
    // The step that makes the event, or the one that begins its render pass instance if the pass makes it.
    [[nodiscard]] const Step& step_of(const spec::Event& event) const;
    // The render pass of an instance.
    [[nodiscard]] uint32_t render_pass_of(uint32_t instance) const;

    // "color_write in subpass 0 (COLOR_ATTACHMENT_OUTPUT/COLOR_ATTACHMENT_WRITE)"
    [[nodiscard]] std::string describe(const spec::Event& event) const;
    // The two accesses, the resource, and the narrowest synchronization that would order them.
    [[nodiscard]] std::string describe(const spec::Race& race) const;

private:
    class Recorder;

    const Program& program_;
    std::vector<uint32_t> positions_; // by step
};

} // namespace vksubpass
