// Each kind of case has a generator, which makes random ones for `fuzz` and loads saved ones.
#pragma once

#include "cases/catalog.hpp"

#include <nlohmann/json_fwd.hpp>

namespace vksubpass {

// A case that can also be saved and simplified.
class Specimen : public Check {
public:
    // That of the generator which can load it.
    [[nodiscard]] virtual std::string_view kind() const = 0;
    [[nodiscard]] virtual nlohmann::ordered_json save() const = 0;
    // Cases that are one step simpler, the boldest step first. Each is strictly smaller, fit to run, and the same
    // in every process.
    [[nodiscard]] virtual std::vector<std::unique_ptr<Specimen>> simpler() const = 0;
};

struct Generator {
    std::string_view kind; // "render"
    Target target;
    uint32_t weight; // its share of the cases, against the other generators of the run
    // Depends on nothing but its arguments.
    std::function<std::unique_ptr<Specimen>(uint64_t seed, uint64_t index)> generate;
    // The reverse of save(). Throws SetupError for a value that is unfit to run or past a limit of size;
    // the JSON library's own exceptions are reported as a malformed file.
    std::function<std::unique_ptr<Specimen>(const nlohmann::json& saved)> load;
    // The same for a saved case of format 1; empty where that is no different.
    std::function<std::unique_ptr<Specimen>(const nlohmann::json& saved)> load_format1;
    std::string_view counterpart; // the kind that puts the same cases to the other target, if there is one
};

// At static initialisation.
bool register_generator(Generator generator);
// Every generator, by kind.
std::span<const Generator> generators();

} // namespace vksubpass
