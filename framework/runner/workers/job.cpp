#include "runner/workers/job.hpp"

#include "report/json.hpp"
#include "spec/registry.hpp"

#include <nlohmann/json.hpp>

namespace vksubpass {

using Json = nlohmann::json;

// NOLINTBEGIN(misc-use-internal-linkage): the JSON library finds these in the namespace of their types.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Settings, device, validation, api_version, adversary, schedule, fault, control,
                                   repeat, seed, pooled_devices, record_only, isolate, quarantine, external_barriers,
                                   layer_path)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(WorkerSetup, settings, with_topics, with_details)
// NOLINTEND(misc-use-internal-linkage)

namespace {

// Most cases pass with nothing to say, and the fastest take less time than a whole result takes to encode.
bool is_plain_pass(const Reply& reply) {
    const Result& result = reply.result;
    return result.status == Status::pass && result.reason.empty() && result.findings.empty() &&
           result.details.empty() && result.control == Control::none && result.kept_in_order == 0 &&
           !result.cannot_fail && !reply.subjects && reply.setup_error.empty();
}

} // namespace

Job job_for(const Generator& generator, const Specimen& specimen) {
    return {.kind = Job::Kind::saved,
            .target = generator.target,
            .source = std::string(generator.kind),
            .saved = specimen.save().dump()};
}

std::string encode(const WorkerSetup& setup) {
    Json json = setup;
    json["timeout"] = setup.settings.timeout.count();
    return json_text(json) + "\n";
}

WorkerSetup decode_setup(std::string_view line) {
    const Json json = Json::parse(line);
    WorkerSetup setup = json;
    setup.settings.timeout = std::chrono::duration<double>(json["timeout"].get<double>());
    return setup;
}

std::string encode(std::span<const Job> jobs) {
    Json json = Json::array();
    for (const Job& job : jobs)
        json.push_back(Json::array_t{job.kind, job.target, job.source, job.index, job.saved});
    return json_text(json) + "\n";
}

std::vector<Job> decode_jobs(std::string_view line) {
    std::vector<Job> jobs;
    for (const Json& job : Json::parse(line))
        jobs.push_back({.kind = job[0], .target = job[1], .source = job[2], .index = job[3], .saved = job[4]});
    return jobs;
}

std::string encode(const Reply& reply) {
    const Result& result = reply.result;
    if (is_plain_pass(reply))
        return json_text(Json::array_t{result.seconds, result.required, result.vuids}) + "\n";
    Json json{{"result", result}, {"setup_error", reply.setup_error}, {"spent", reply.spent}};
    if (reply.subjects)
        json["subjects"] = *reply.subjects;
    return json_text(json) + "\n";
}

Reply decode_reply(const Json& json) {
    if (json.is_array())
        return {.result = {.seconds = json.at(0), .required = json.at(1), .vuids = json.at(2)}};
    Reply reply{.result = json.at("result"), .setup_error = json.at("setup_error"), .spent = json.at("spent")};
    if (json.contains("subjects"))
        reply.subjects = json["subjects"].get<Subjects>();
    return reply;
}

bool endangers_device(const Result& result, const Settings& settings, const Subjects& subjects) {
    if (result.target == Target::layer || subjects.device.software || settings.record_only || !is_mishap(result))
        return false;
    return observed_status(result) == Status::timeout || result.findings[0].id == spec::name_of(VK_ERROR_DEVICE_LOST);
}

} // namespace vksubpass
