#include "cases/shrink.hpp"

#include "base/digest.hpp"
#include "base/text.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

bool take_step(Failure& failure, const std::function<Result(const Specimen&)>& run, const auto& deadline) {
    for (std::unique_ptr<Specimen>& candidate : failure.specimen->simpler()) {
        if (std::chrono::steady_clock::now() > deadline)
            break;
        // A step may lose the signs of a known defect, but must not turn a new failure into a known one.
        if (Result result = run(*candidate);
            same_failure(result, failure.result) && (result.defect.empty() || result.defect == failure.result.defect)) {
            failure = {.specimen = std::move(candidate), .result = std::move(result)};
            return true;
        }
    }
    return false;
}

} // namespace

bool same_failure(const Result& one, const Result& other) {
    if (one.status != other.status || one.findings.empty() || other.findings.empty())
        return one.status == other.status && one.findings.size() == other.findings.size();
    if (is_mishap(one))
        return one.signature == other.signature;
    return one.findings[0].kind == other.findings[0].kind && one.findings[0].id == other.findings[0].id;
}

void shrink(Failure& failure, const std::function<Result(const Specimen&)>& run, std::chrono::duration<double> limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (take_step(failure, run, deadline)) {
    }
}

std::string cause_name(std::string_view kind, const Result& result, std::string_view layer_version) {
    // A warning must not hide behind a failure with the same signature.
    std::string key =
        !result.defect.empty()
            ? result.defect
            : fmt::format("{} {} {}", kind, result.status == Status::warn ? "warn" : "", result.signature);
    if (!layer_version.empty())
        key += fmt::format(" on {}", layer_version);
    std::string name = std::string(cause_suite) + ".";
    for (const char letter : lower_case(key)) {
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9'))
            name += letter;
        else if (name.back() != '_')
            name += '_';
    }
    if (name.back() == '_')
        name.pop_back();
    constexpr size_t longest = 160;
    return name.size() <= longest ? name : name.substr(0, longest) + "_" + digest_of(lower_case(key));
}

} // namespace vksubpass
