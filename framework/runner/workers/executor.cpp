#include "runner/workers/executor.hpp"

#include "base/current_call.hpp"
#include "base/digest.hpp"
#include "base/platform.hpp"
#include "cases/saved_case.hpp"
#include "gpu/loader_environment.hpp"
#include "gpu/session.hpp"
#include "gpu/wait.hpp"
#include "runner/cli/selection.hpp"
#include "runner/workers/last_words.hpp"

#include <algorithm>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

using Clock = std::chrono::steady_clock;

Result failed_call(Target target, const VulkanError& error) {
    return {.status = error.result == VK_TIMEOUT             ? Status::timeout
                      : error.result == VK_ERROR_DEVICE_LOST ? Status::crash
                                                             : Status::fail,
            .reason = fmt::format("{}: {}", name_of(target), error.what()),
            .findings = {{.kind = Finding::Kind::error, .id = spec::name_of(error.result)}},
            .signature = fmt::format("failed call: {}", error.what())};
}

// A library's start holds its build ID and the sizes of its sections.
std::string digest_of_library(const std::string& file) {
    std::string start(4096, '\0');
    std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
    std::error_code absent;
    return digest_of(start + std::to_string(std::filesystem::file_size(file, absent)));
}

} // namespace

Executor::Executor(WorkerSetup setup) : setup_(std::move(setup)) {}

Executor::~Executor() = default;

Reply Executor::execute(const Job& job) {
    const auto start = Clock::now();
    note_call(nullptr);
    note_setting_up(false);
    Reply reply;
    Topics topics;
    try {
        if (!session_)
            session_ = std::make_unique<gpu::Session>(setup_.settings);
        if (job.kind == Job::Kind::identify)
            return {.subjects = identify(job.target)};
        const std::unique_ptr<Check> check = build(job);
        const bool may_be_quarantined = job.target == Target::driver && !quarantines().empty();
        if (setup_.with_topics && job.kind != Job::Kind::generated)
            topics = check->topics();
        else if (may_be_quarantined)
            topics.required = check->required();
        if (const Quarantine* quarantine = may_be_quarantined ? quarantine_for(topics) : nullptr)
            reply.result = {.status = Status::skip, .reason = quarantine->reason, .quarantined = true};
        else if (job.kind == Job::Kind::device)
            check->make_device(*session_);
        else
            reply.result = check->run(*session_);
    } catch (const Unsupported& lack) {
        reply.result = {.status = Status::skip, .reason = lack.what()};
    } catch (const SetupError& error) {
        reply.setup_error = error.what();
    } catch (const VulkanError& error) {
        reply = {.result = failed_call(job.target, error), .spent = true};
    } catch (const std::exception& error) {
        // A driver or layer in C++ can throw through its Vulkan call.
        const std::string reason =
            fmt::format("error in vksubpass itself{}: {}",
                        current_call != nullptr ? ", or an exception from the subject" : "", error.what());
        reply = {.result = {.status = Status::fail,
                            .reason = reason,
                            .findings = {{.kind = Finding::Kind::error}},
                            .signature = "error in vksubpass itself"},
                 .spent = true};
    }
    // Abandoned, since destroying a hung or lost device may never return.
    if (reply.spent)
        std::ignore = session_.release();
    complete_signature(reply.result);
    if (reply.result.status == Status::pass && !setup_.with_details)
        reply.result.details.clear();
    reply.result.seconds = std::chrono::duration<double>(Clock::now() - start).count();
    reply.result.required = std::move(topics.required);
    reply.result.vuids = std::move(topics.vuids);
    return reply;
}

void Executor::clean_up() {
    if (setup_.settings.isolate && session_)
        session_->destroy_devices();
}

Subjects Executor::identify(Target target) {
    const bool driver = target == Target::driver;
    const gpu::Instance& instance = driver ? session_->driver() : session_->usage_checker();
    const gpu::DeviceIdentity& device = instance.identity();
    Subjects subjects{.device = {.name = device.name,
                                 .driver = device.driver,
                                 .api_version = device.api_version,
                                 .software = device.software},
                      .has_driver = driver,
                      .validation = driver && instance.layer()};
    if (driver) {
        subjects.device.choices = instance.adapters().size();
        subjects.device.other_layers = instance.other_layers();
        subjects.device.loader_settings = gpu::loader_settings_files();
        for (const Quarantine& quarantine : quarantines())
            subjects.device.quarantined.push_back(quarantine.feature);
    }
    if (const std::optional<gpu::LayerIdentity>& layer = instance.layer())
        subjects.layer = {.version = layer->version,
                          .library = layer->library,
                          .digest = digest_of_library(layer->library),
                          .ignored_settings = layer->ignored_settings};
    return subjects;
}

const std::vector<Quarantine>& Executor::quarantines() {
    const Settings& settings = setup_.settings;
    if (!quarantines_)
        quarantines_ = settings.quarantine && !settings.record_only
                           ? quarantines_of(session_->driver().identity().driver_id)
                           : std::vector<Quarantine>();
    return *quarantines_;
}

const Quarantine* Executor::quarantine_for(const Topics& topics) {
    for (const Quarantine& quarantine : quarantines())
        if (std::ranges::count(topics.required, quarantine.feature) != 0)
            return &quarantine;
    return nullptr;
}

std::unique_ptr<Check> Executor::build(const Job& job) const {
    if (job.kind == Job::Kind::generated)
        return generator_of(job.source).generate(setup_.settings.seed, job.index);
    if (job.kind == Job::Kind::saved)
        return generator_of(job.source).load(nlohmann::json::parse(job.saved));
    return cases_of(*std::ranges::find(suites(), job.source, &Suite::name)).at(job.index).build();
}

int serve_as_worker() {
    const int replies = become_worker();
    report_deaths_to(replies);
    std::ios::sync_with_stdio(false);
    std::string line;
    if (!std::getline(std::cin, line))
        return 1;
    const WorkerSetup setup = decode_setup(line);
    gpu::on_progress = [replies, interval = setup.settings.timeout / 8, last = Clock::now()]() mutable {
        if (Clock::now() - last > interval) {
            last = Clock::now();
            write_whole(replies, "\n");
        }
    };
    Executor executor(setup);
    while (std::getline(std::cin, line)) {
        for (const Job& job : decode_jobs(line)) {
            const Reply reply = executor.execute(job);
            // Each reply goes out at once, so that the parent knows which case a death belongs to.
            if (!write_whole(replies, encode(reply)) || reply.spent)
                std::_Exit(1);
            executor.clean_up();
        }
    }
    note_setting_up(false);
    expect_exit();
    return 0;
}

} // namespace vksubpass
