// Making a failing case as small as it will go.
#pragma once

#include "cases/generator.hpp"

#include <chrono>

namespace vksubpass {

struct Failure {
    std::unique_ptr<Specimen> specimen;
    Result result;
};

// The same status and first finding; for a crash, a hang or a failed call, the same signature.
bool same_failure(const Result& one, const Result& other);

// Takes the first simpler case that fails in the same way, until none does or the time is up.
void shrink(Failure& failure, const std::function<Result(const Specimen&)>& run, std::chrono::duration<double> limit);

// "cause.usage_missed_02245": a case name for the cause, which a baseline can list and a file can have.
std::string cause_name(std::string_view kind, const Failure& failure);

} // namespace vksubpass
