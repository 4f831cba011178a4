#include "runner/job.hpp"

#include "report/json.hpp"

#include <nlohmann/json.hpp>

namespace vksubpass {

using Json = nlohmann::json;

namespace {

// Most cases pass with nothing to say, and the fastest take less time than a whole result takes to encode.
bool is_plain_pass(const Reply& reply) {
    const Result& result = reply.result;
    return result.status == Status::pass && result.reason.empty() && result.findings.empty() &&
           result.control == Control::none && result.kept_in_order == 0 && !reply.subjects && reply.setup_error.empty();
}

} // namespace

std::string encode(const WorkerSetup& setup) {
    const auto& [device, validation, api_version, adversary, fault, control, repeat, seed, timeout, pooled_devices,
                 record_only, isolate, quarantine] = setup.settings;
    return json_text({device, validation, api_version, adversary, fault, control, repeat, seed, timeout.count(),
                      pooled_devices, setup.with_topics}) +
           "\n";
}

WorkerSetup decode_setup(std::string_view line) {
    const Json json = Json::parse(line);
    return {{json[0], json[1], json[2], json[3], json[4], json[5], json[6], json[7],
             std::chrono::duration<double>(json[8].get<double>()), json[9]},
            json[10]};
}

std::string encode(std::span<const Job> jobs) {
    Json json = Json::array();
    for (const auto& [kind, target, source, index, saved] : jobs)
        json.push_back(Json::array_t{kind, target, source, index, saved});
    return json_text(json) + "\n";
}

std::vector<Job> decode_jobs(std::string_view line) {
    std::vector<Job> jobs;
    for (const Json& job : Json::parse(line))
        jobs.push_back({job[0], job[1], job[2], job[3], job[4]});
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

Reply decode_reply(std::string_view line) {
    const Json json = Json::parse(line);
    if (json.is_array())
        return {{.seconds = json.at(0), .required = json.at(1), .vuids = json.at(2)}};
    Reply reply{.result = json.at("result"), .setup_error = json.at("setup_error"), .spent = json.at("spent")};
    if (json.contains("subjects"))
        reply.subjects = json["subjects"].get<Subjects>();
    return reply;
}

Result mishap(Status status, const std::string& reason, const std::string& id, const std::string& text) {
    return {.status = status, .reason = reason, .findings = {{Finding::Kind::error, id, text}}};
}

} // namespace vksubpass
