#include "cases/result.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <array>

namespace vksubpass {
namespace {

constexpr std::array target_names{"driver", "layer"};
constexpr std::array status_names{"Pass",    "Fail",    "Skip",         "Warn",           "Crash",
                                  "Timeout", "Missing", "ExpectedFail", "UnexpectedPass", "KnownFlake"};
constexpr std::array kind_names{"wrong_data", "missed", "false_positive", "wrong_id", "error"};

template <class Enum>
std::optional<Enum> named(const auto& names, std::string_view name) {
    const auto found = std::ranges::find(names, lower_case(name), lower_case);
    return found == names.end() ? std::nullopt : std::optional(static_cast<Enum>(found - names.begin()));
}

} // namespace

std::string_view name_of(Target target) {
    return target_names.at(static_cast<size_t>(target));
}

std::string_view name_of(Status status) {
    return status_names.at(static_cast<size_t>(status));
}

std::string_view name_of(Finding::Kind kind) {
    return kind_names.at(static_cast<size_t>(kind));
}

std::optional<Target> target_named(std::string_view name) {
    return named<Target>(target_names, name);
}

std::optional<Status> status_named(std::string_view name) {
    return named<Status>(status_names, name);
}

std::optional<Finding::Kind> kind_named(std::string_view name) {
    return named<Finding::Kind>(kind_names, name);
}

bool is_defect(Status status) {
    return status == Status::fail || status == Status::crash || status == Status::timeout;
}

bool fails_run(Status status) {
    return is_defect(status) || status == Status::missing || status == Status::unexpected_pass;
}

Status observed_status(const Result& result) {
    return result.observed.value_or(result.status);
}

bool is_mishap(const Result& result) {
    return is_defect(observed_status(result)) && !result.findings.empty() &&
           result.findings[0].kind == Finding::Kind::error;
}

std::string words_for(Finding::Kind kind) {
    std::string words(name_of(kind));
    std::ranges::replace(words, '_', ' ');
    return words;
}

void complete_signature(Result& result) {
    const Status status = observed_status(result);
    if (!result.signature.empty() || (!is_defect(status) && status != Status::warn))
        return;
    if (result.findings.empty()) {
        result.signature = result.reason.empty() ? name_of(status) : result.reason;
        return;
    }
    const Finding& first = result.findings[0];
    result.signature = words_for(first.kind) + (first.id.empty() ? "" : ": " + first.id);
}

std::string_view suite_of(std::string_view case_name) {
    return case_name.substr(0, case_name.find('.'));
}

bool is_case_name(std::string_view name) {
    return std::ranges::count(name, '.') == 1 && name.front() != '.' && name.back() != '.' &&
           name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_.") == std::string_view::npos;
}

} // namespace vksubpass
