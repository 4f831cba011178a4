// Several runs as one.
#pragma once

#include "report/report.hpp"

namespace vksubpass {

// Throws unless the runs had the same program, subjects and options, and no result in common. The problems are left
// to be found anew.
Report merge(std::vector<Report> runs);

} // namespace vksubpass
