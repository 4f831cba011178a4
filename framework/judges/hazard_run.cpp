// Puts a frame to synchronization validation on the null driver, once the layer has proved that it listens.
#include "base/current_call.hpp"
#include "frame/validity.hpp"
#include "gpu/render/executor.hpp"
#include "gpu/session.hpp"
#include "judges/hazard_check.hpp"
#include "judges/scenario_suite.hpp"
#include "spec/usage.hpp"

#include <fmt/format.h>

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace vksubpass {
namespace {

// While one of these lives, glibc zeroes what it allocates. A layer that reads memory which it never set, as some do
// for a secondary command buffer, then gives the same answer whatever ran before.
class ZeroedHeap {
public:
    ZeroedHeap() { perturb(0xff); } // new memory gets the complement
    ~ZeroedHeap() { perturb(0); }
    ZeroedHeap(const ZeroedHeap&) = delete;
    ZeroedHeap& operator=(const ZeroedHeap&) = delete;

private:
    static void perturb([[maybe_unused]] int byte) {
#ifdef __GLIBC__
        mallopt(M_PERTURB, byte);
#endif
    }
};

std::vector<gpu::Message> messages_of(const Program& program, gpu::Session& session) {
    gpu::Instance& checker = session.hazard_checker();
    const Features features = features_of(program);
    for (const spec::RenderPass& pass : program.frame().render_passes) {
        if (const std::string newer = spec::newer_than(pass, features, checker.layer()->release); !newer.empty())
            throw Unsupported("newer than the layer: " + newer);
    }
    note_setting_up(true);
    checker.device(features);
    note_setting_up(false);
    checker.take_messages();
    std::optional<ZeroedHeap> heap;
    if (std::ranges::any_of(program.steps(),
                            [](const Step& step) { return step.begun != nullptr && step.begun->secondary; }))
        heap.emplace();
    // The null driver executes nothing, so the data does not matter.
    gpu::Executor(checker, program, {.timeout = session.settings().timeout, .with_data = false}).run({});
    return checker.take_messages();
}

// Each of these races is reported only under one setting. A layer that ignored it would miss thousands of cases, and
// pass thousands more, for no fault of its own.
void prove_settings(gpu::Session& session) {
    struct Proof {
        std::string_view setting;
        uint32_t first_release;
        Scenario race;
    };
    const Proof proofs[] = {
        {.setting = "syncval_shader_accesses_heuristic",
         .race = {.before = {op("buffer_copy_write")}, .subpasses = {{op("vertex_buffer_read")}}}},
        {.setting = "syncval_full_validation or syncval_submit_time_validation",
         .first_release = 268,
         .race = {.before = {op("buffer_copy_write")},
                  .subpasses = {{op("vertex_buffer_read")}},
                  .recording = Recording::split_submissions}},
        {.setting = "syncval_load_op_after_store_op_validation",
         .first_release = 341,
         .race = {.before = {op("color_write")}, .subpasses = {{op("color_write")}}}},
    };
    const gpu::LayerIdentity& layer = *session.hazard_checker().layer();
    for (const Proof& proof : proofs) {
        if (layer.release >= proof.first_release &&
            std::ranges::none_of(messages_of(Program(lower_as(proof.race, Spelling::rp1)), session), is_hazard))
            throw SetupError(
                fmt::format("the validation layer ({}) did not report a plain hazard that needs the setting {}, "
                            "so its silence would prove nothing",
                            layer.library, proof.setting));
    }
}

} // namespace

Result run_on_layer(const Program& program, gpu::Session& session) {
    static bool proved = false;
    if (!proved)
        prove_settings(session);
    proved = true;
    const std::vector<gpu::Message> messages = messages_of(program, session);
    return conclude(judge_hazards(program, messages), messages, session);
}

} // namespace vksubpass
