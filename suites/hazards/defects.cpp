// The input of each known defect of the validation layer. A release has the defect if its case fails.
#include "cases/known_defects.hpp"

namespace vksubpass {
namespace {

std::vector<Case> cases() {
    std::vector<Case> all;
    for (const KnownDefect& defect : known_defects())
        all.push_back({.name = defect.case_name(),
                       .build = [&defect] { return defect.input(); },
                       .source = std::source_location::current()});
    return all;
}

[[maybe_unused]] const bool registered =
    register_suite({.name = defect_suite,
                    .target = Target::layer,
                    .purpose = "The layer is free of each defect that some release has had.",
                    .cases = cases});

} // namespace
} // namespace vksubpass
