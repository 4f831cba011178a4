// What runs of the suite `defects` say about a validation layer.
#pragma once

#include "report/report.hpp"

namespace vksubpass {

// For the summary: how many known defects of each kind the layer has, and how many failures have the signs of none.
std::vector<std::string> notes_on_defects(const Report& report);

// The defects that are new, that were fixed and that remain. Empty unless both runs tried some.
std::string compare_defects(const Report& before, const Report& after);

} // namespace vksubpass
