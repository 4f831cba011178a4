// The validation layer's known defects: the files of suites/expectations/validation-layer-inputs, built into the
// program.
#pragma once

#include "cases/generator.hpp"

#include <map>

namespace vksubpass {

// The suite that has a case for each.
constexpr std::string_view defect_suite = "defects";

struct KnownDefect {
    enum class Kind { wrong_answer, missing_feature, documented_limit };
    // For each name, the values of which a failure must have one among its facts.
    using Sign = std::map<std::string, std::vector<std::string>>;

    std::string name; // of its file: "mesh-draws"
    Kind kind = Kind::wrong_answer;
    std::string title;
    std::vector<Sign> signs;
    std::string_view text; // the whole file, which is a saved case

    // "defects.mesh_draws"
    [[nodiscard]] std::string case_name() const;
    [[nodiscard]] std::unique_ptr<Specimen> input() const;
    // Whether the facts of a failure have one of its signs.
    [[nodiscard]] bool shows_in(const Facts& facts) const;
};

// By name.
std::span<const KnownDefect> known_defects();

// "wrong answer"
std::string_view name_of(KnownDefect::Kind kind);

} // namespace vksubpass
