#include "runner/executor.hpp"

#include "gpu/session.hpp"
#include "runner/platform.hpp"
#include "runner/saved_case.hpp"
#include "runner/selection.hpp"

#include <algorithm>
#include <iostream>

namespace vksubpass {
namespace {

Status status_for(VkResult result) {
    return result == VK_TIMEOUT ? Status::timeout : result == VK_ERROR_DEVICE_LOST ? Status::crash : Status::fail;
}

} // namespace

Executor::Executor(WorkerSetup setup) : setup_(std::move(setup)) {}

Executor::~Executor() = default;

Reply Executor::execute(const Job& job) {
    const auto start = std::chrono::steady_clock::now();
    Reply reply;
    Topics topics;
    try {
        if (!session_)
            session_ = std::make_unique<gpu::Session>(setup_.settings);
        if (job.kind == Job::Kind::identify)
            return {.subjects = identify(job.target)};
        const std::unique_ptr<Check> check = build(job);
        if (setup_.with_topics && job.kind != Job::Kind::generated)
            topics = check->topics();
        reply.result = check->run(*session_);
    } catch (const Unsupported& lack) {
        reply.result = {.status = Status::skip, .reason = lack.what()};
    } catch (const SetupError& error) {
        reply.setup_error = error.what();
    } catch (const VulkanError& error) {
        const std::string reason = std::string(name_of(job.target)) + ": " + error.what();
        reply = {.result = mishap(status_for(error.result), reason, spec::name_of(error.result), ""), .spent = true};
    } catch (const std::exception& error) {
        const std::string reason = std::string("error in vksubpass itself: ") + error.what();
        reply = {.result = mishap(Status::fail, reason, "", ""), .spent = true};
    }
    // Abandoned, since destroying a hung or lost device may never return.
    if (reply.spent)
        std::ignore = session_.release();
    reply.result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    reply.result.required = std::move(topics.required);
    reply.result.vuids = std::move(topics.vuids);
    return reply;
}

Subjects Executor::identify(Target target) {
    const bool driver = target == Target::driver;
    const gpu::Instance& instance = driver ? session_->driver() : session_->usage_checker();
    const gpu::DeviceIdentity& device = instance.identity();
    Subjects subjects{.device = {device.name, device.driver, device.api_version, device.software},
                      .has_driver = driver,
                      .validation = driver && instance.layer()};
    if (instance.layer())
        subjects.layer = {instance.layer()->version, instance.layer()->library, instance.layer()->ignored_settings};
    return subjects;
}

std::unique_ptr<Check> Executor::build(const Job& job) const {
    if (job.kind == Job::Kind::generated)
        return generator_of(job.source).generate(setup_.settings.seed, job.index);
    if (job.kind == Job::Kind::saved)
        return load_specimen(job);
    return cases_of(*std::ranges::find(suites(), job.source, &Suite::name)).at(job.index).build();
}

// NOLINTNEXTLINE(bugprone-exception-escape): a forked worker must not unwind into its parent's code
int serve_as_worker() noexcept {
    std::FILE* replies = become_worker();
    std::ios::sync_with_stdio(false);
    std::string line;
    if (!std::getline(std::cin, line))
        return 1;
    Executor executor(decode_setup(line));
    while (std::getline(std::cin, line))
        for (const Job& job : decode_jobs(line)) {
            const Reply reply = executor.execute(job);
            // Each reply goes out at once, so that the parent knows which case a death belongs to.
            if (std::fputs(encode(reply).c_str(), replies) < 0 || std::fflush(replies) != 0 || reply.spent)
                std::_Exit(1);
        }
    return 0;
}

} // namespace vksubpass
