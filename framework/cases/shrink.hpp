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

constexpr std::chrono::seconds longest_shrink_in_fuzzing{60};

// Takes the first simpler case that fails in the same way, until none does or the time is up.
void shrink(Failure& failure, const std::function<Result(const Specimen&)>& run, std::chrono::duration<double> limit);

// A case name for the cause of a failure, which a baseline can list and a file can have. It is made of the known defect
// or else the signature, and for a layer case of the layer's version, so that one release's baseline excuses nothing on
// another: "cause.raster_order_on_1_4_341".
std::string cause_name(std::string_view kind, const Result& result, std::string_view layer_version);

} // namespace vksubpass
