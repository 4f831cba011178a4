// From many failures to a few problems.
#pragma once

#include "cases/catalog.hpp"
#include "report/report.hpp"

namespace vksubpass {

// Failures first, the driver's before the layer's, and the largest first. It changes no status.
// `topics_of` gives the facts of a case, or none where it is not known. It is asked about passing cases only where
// there are failures to compare them with.
std::vector<Problem> find_problems(const std::vector<Result>& cases,
                                   const std::function<Topics(const Result&)>& topics_of);

} // namespace vksubpass
