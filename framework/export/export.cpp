#include "export/export.hpp"

#include "base/text.hpp"
#include "export/c_transcript.hpp"
#include "export/preamble.hpp"
#include "frame/validity.hpp"
#include "gpu/loader_environment.hpp"
#include "gpu/render/executor.hpp"
#include "gpu/render/support.hpp"
#include "gpu/render/usage_call.hpp"
#include "judges/frame_check.hpp"
#include "judges/hazard_check.hpp"
#include "judges/render_check.hpp"
#include "judges/usage_check.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

using namespace exporter;

constexpr uint32_t all_views = 32;
constexpr uint32_t fewest_submissions = 20; // a race need not show every time

std::unique_ptr<gpu::Instance> null_instance(uint32_t views) {
    ScopedEnvironment environment;
    gpu::isolate_null_driver(environment);
    auto instance = std::make_unique<gpu::Instance>(gpu::InstanceOptions{.null_driver = true, .null_views = views});
    const std::vector<gpu::Adapter> adapters = instance->adapters();
    const auto null = std::ranges::find_if(adapters, &gpu::Adapter::is_null);
    if (null == adapters.end())
        throw SetupError("the null driver did not load; VK_LOADER_DEBUG=driver says more");
    instance->choose(*null);
    return instance;
}

std::string assembled(std::string_view preamble, const CTranscript& transcript, std::string_view is_wrong) {
    return fmt::format("{}\n/* Defined at the end. */\n{}\nint main(void) {{\n{}\n"
                       "    if ({})\n        return WRONG;\n    printf(\"right\\n\");\n    return RIGHT;\n}}\n{}",
                       preamble, transcript.declarations(), transcript.body(), is_wrong, transcript.definitions());
}

void require_limits(CTranscript& transcript, const Program& program, const Features& features) {
    for (const gpu::Limit& limit : gpu::limits_for(program, features))
        transcript.line(limit_requirement(limit.structure, limit.type, limit.member, ">=", limit.needed));
    if (features.has(Feature::fragmentDensityMap))
        transcript.line(density_map_requirement(program.frame().size));
}

// The judge is asked what it would make of each hazard, and of silence.
LayerExpectation hazards_expected(const Program& program) {
    LayerExpectation expected = {.synchronization = true, .null_driver_views = all_views};
    const bool owed = judge_hazards(program, {}).result.status == Status::fail;
    for (const char* hazard : {"READ-AFTER-WRITE", "WRITE-AFTER-READ", "WRITE-AFTER-WRITE", "READ-RACING-WRITE",
                               "WRITE-RACING-READ", "WRITE-RACING-WRITE"}) {
        const gpu::Message message = {.id = std::string("SYNC-HAZARD-") + hazard};
        const bool accepted = judge_hazards(program, {&message, 1}).result.status != Status::fail;
        // Beside a hazard that is due, the judge holds no other against the layer.
        if (accepted && owed)
            expected.due.push_back(message.id);
        else if (accepted || owed)
            expected.tolerated.push_back(message.id);
    }
    return expected;
}

std::string export_frame(const Program& program, Target target, std::string_view name, const Settings& settings) {
    const std::string head = head_comment(name, target, summary(program));
    const Features features = features_of(program);
    const bool for_driver = target == Target::driver, judges_bytes = for_driver && !settings.record_only;
    const std::unique_ptr<gpu::Instance> instance = null_instance(all_views);
    CTranscript transcript(instance->device(features));
    transcript.line("create_instance();");
    transcript.line("const VkPhysicalDeviceProperties properties = choose_device();");
    transcript.line("(void)properties;");
    transcript.line(device_creation(features, 0));
    require_limits(transcript, program, features);
    if (judges_bytes &&
        std::ranges::any_of(program.steps(), [](const Step& step) { return step.slow && step.shader() != nullptr; })) {
        transcript.comment(
            "On a GPU, a shader that others must wait for idles first, which gives a race the time to show");
        transcript.line(
            fmt::format("const uint32_t spin = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? {} : {};",
                        on_software.spin, on_gpu.spin));
    } else {
        transcript.line(for_driver ? "enum { spin = 0 };" : "judging = 1;");
    }
    gpu::Executor executor(*instance, program,
                           {.spin = for_driver ? on_gpu.spin : 0, .submits = !settings.record_only});
    Round round = {.seed = settings.seed};
    if (!judges_bytes) {
        transcript.line("");
        executor.run(round);
        if (!for_driver)
            return assembled(layer_preamble(head, features, hazards_expected(program)), transcript, "layer_is_wrong()");
        return assembled(driver_preamble(head, program.frame(), features), transcript,
                         "vkDeviceWaitIdle(device) != VK_SUCCESS");
    }
    transcript.line("");
    transcript.line("int wrong = 0;");
    // A resource that is not filled still holds what the last submission left, so that must have had other values.
    const uint32_t rounds = std::ranges::all_of(program.frame().resources, &Resource::filled) ? 1 : 2;
    transcript.open_block(fmt::format("for (int run = 0; run < {} && !wrong; run += {})",
                                      std::max(settings.repeat, fewest_submissions), rounds));
    const Soundness known = soundness(program);
    for (; round.number < rounds; ++round.number) {
        if (round.number != 0)
            transcript.comment("Once more, with other values");
        executor.run(round);
        transcript.add_checks(program, known, final_contents(program, round));
    }
    transcript.close_block();
    return assembled(driver_preamble(head, program.frame(), features), transcript, "wrong");
}

uint32_t views_used(const spec::RenderPass& pass) {
    uint32_t views = 0;
    for (const spec::Subpass& subpass : pass.subpasses)
        views = std::max<uint32_t>(views, std::bit_width(subpass.view_mask));
    return views;
}

std::string export_usage(const spec::Usage& usage, const std::string& head) {
    const spec::Validity validity = check(usage);
    LayerExpectation expected = {.tolerated = validity.unclear, .null_driver_views = spec::Usage::max_views};
    if (!validity.broken.empty()) {
        expected.due = validity.broken;
        expected.due.insert(expected.due.end(), validity.unclear.begin(), validity.unclear.end());
    }
    const std::unique_ptr<gpu::Instance> instance = null_instance(spec::Usage::max_views);
    CTranscript transcript(instance->device(usage.features));
    transcript.line("create_instance();");
    transcript.line("choose_device();");
    const auto* begin = std::get_if<spec::Begin>(&usage.call);
    transcript.line(device_creation(usage.features, begin != nullptr ? begin->queue : 0));
    // The verdict rests on which side of the limit the highest view lies.
    if (const uint32_t views = views_used(usage.pass); views != 0)
        transcript.line(limit_requirement(
            "VkPhysicalDeviceMultiviewProperties", VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MULTIVIEW_PROPERTIES,
            "maxMultiviewViewCount", views <= spec::Usage::max_views ? ">=" : "<", views));
    gpu::make_call(*instance, usage);
    transcript.judge_last_call();
    return assembled(layer_preamble(head, usage.features, expected), transcript, "layer_is_wrong()");
}

} // namespace

std::string exported_program(const Specimen& specimen, std::string_view name, const Settings& settings) {
    if (const auto* frame = dynamic_cast<const FrameCheck*>(&specimen)) {
        if (!settings.external_barriers || frame->target() != Target::driver)
            return export_frame(frame->program(), frame->target(), name, settings);
        try {
            return export_frame(with_barriers(frame->program()), Target::driver, name, settings);
        } catch (const Unsupported& lack) {
            throw SetupError(fmt::format("under --external-barriers, the case {}", lack.what()));
        }
    }
    if (const auto* call = dynamic_cast<const UsageCheck*>(&specimen))
        return export_usage(call->usage, head_comment(name, Target::layer, specimen.explain()));
    throw SetupError("a case of the kind '" + std::string(specimen.kind()) + "' cannot be exported");
}

} // namespace vksubpass
