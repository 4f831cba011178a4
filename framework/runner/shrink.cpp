#include "runner/shrink.hpp"

#include "base/random.hpp"
#include "base/text.hpp"
#include "runner/expectations.hpp"

#include <fmt/format.h>

namespace vksubpass {
namespace {

bool same_failure(const Result& one, const Result& other) {
    if (one.status != other.status || one.findings.empty() || other.findings.empty())
        return one.status == other.status && one.findings.size() == other.findings.size();
    return one.findings[0].kind == other.findings[0].kind && one.findings[0].id == other.findings[0].id;
}

bool take_step(Failure& failure, const std::function<Result(const Specimen&)>& run, const auto& deadline) {
    for (std::unique_ptr<Specimen>& candidate : failure.specimen->simpler()) {
        if (std::chrono::steady_clock::now() > deadline)
            break;
        if (Result result = run(*candidate); same_failure(result, failure.result)) {
            failure = {std::move(candidate), std::move(result)};
            return true;
        }
    }
    return false;
}

} // namespace

void shrink(Failure& failure, const std::function<Result(const Specimen&)>& run, std::chrono::duration<double> limit) {
    const auto deadline = std::chrono::steady_clock::now() + limit;
    while (take_step(failure, run, deadline)) {
    }
}

std::string cause_name(std::string_view kind, const Failure& failure) {
    const Result& result = failure.result;
    // The status keeps a crash or a warning from hiding behind a failure with the same key.
    const std::string key = fmt::format("{} {} {}", kind, result.status == Status::fail ? "" : name_of(result.status),
                                        failure.specimen->cause(result));
    std::string name = std::string(cause_suite) + ".";
    uint64_t hash = 0;
    for (const char letter : lower_case(key)) {
        hash = Random(hash, static_cast<unsigned char>(letter)).next();
        if ((letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9'))
            name += letter;
        else if (name.back() != '_')
            name += '_';
    }
    if (name.back() == '_')
        name.pop_back();
    constexpr size_t longest = 160;
    return name.size() <= longest ? name : fmt::format("{}_{:016x}", name.substr(0, longest), hash);
}

} // namespace vksubpass
