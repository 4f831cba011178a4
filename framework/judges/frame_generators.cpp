// The generators of `vksubpass fuzz` whose cases are frames.
#include "base/random.hpp"
#include "frame/json.hpp"
#include "frame/weakening.hpp"
#include "fuzz/random_frames.hpp"
#include "judges/frame_check.hpp"
#include "scenario/format1.hpp"

namespace vksubpass {
namespace {

std::unique_ptr<Specimen> for_driver(uint64_t seed, uint64_t index) {
    return std::make_unique<FrameCheck>(Program(generate_frame(seed, index)), Target::driver);
}

// One dependency is weakened. Where that makes no race, the layer gets the correct frame.
std::unique_ptr<Specimen> for_layer(uint64_t seed, uint64_t index) {
    const Frame frame = generate_frame(seed, index);
    Random random(seed + 1, index);
    const size_t dependency = random.below(frame.render_passes[0].dependencies.size());
    const auto weakening = static_cast<Weakening>(random.below(static_cast<uint32_t>(Weakening::wrong_view) + 1));
    std::optional<Program> weakened = weaken(frame, dependency, weakening);
    return std::make_unique<FrameCheck>(weakened ? std::move(*weakened) : Program(frame), Target::layer);
}

template <Frame (*read)(const nlohmann::json&), Target target>
std::unique_ptr<Specimen> load(const nlohmann::json& saved) {
    return FrameCheck::accept(read(saved), target);
}

template <Target target>
bool register_for(std::string_view kind, std::string_view counterpart, decltype(for_driver) generate) {
    return register_generator({.kind = kind,
                               .target = target,
                               .weight = 1,
                               .generate = generate,
                               .load = load<frame_from_json, target>,
                               .load_format1 = load<frame_from_format1, target>,
                               .counterpart = counterpart});
}

} // namespace

bool register_frame_generators() {
    return register_for<Target::driver>("render", "hazard", for_driver) &&
           register_for<Target::layer>("hazard", "render", for_layer);
}

} // namespace vksubpass
