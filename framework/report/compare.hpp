// Two runs side by side.
#pragma once

#include "report/report.hpp"

namespace vksubpass {

struct Comparison {
    std::string text;
    bool anything_broke = false;
    std::string obstacle; // why the comparison cannot vouch for the second run, if it cannot
};

// By what each case did, whatever was expected of it. Unless `verbose`, long lists of cases are cut short.
Comparison compare(const Report& before, const Report& after, bool verbose);

} // namespace vksubpass
