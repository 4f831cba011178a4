// What is done with the results of several runs.
#pragma once

#include "report/report.hpp"

namespace vksubpass {

struct Merged {
    Report report;
    bool complete = true; // no shard is absent
};

// Throws unless the runs had the same subjects and options, and no case in common.
Merged merge(std::vector<Report> parts);

struct Comparison {
    std::string text;
    bool anything_broke = false;
    std::string_view obstacle; // why the comparison cannot vouch for the second run, if it cannot
};

// By what each case did, whatever was expected of it.
Comparison compare(const Report& before, const Report& after);

} // namespace vksubpass
