// A case in a file.
#pragma once

#include "cases/generator.hpp"

#include <filesystem>

namespace vksubpass {

// Throws SetupError for an unknown kind.
const Generator& generator_of(std::string_view kind);

struct SavedCase {
    const Generator* generator = nullptr;
    std::unique_ptr<Specimen> specimen;
    uint64_t seed = 1; // of the data, as well as of the generator
};

// The reason of the failure, if it has one, is written as a note that nothing reads back.
std::string saved_case_text(const Generator& generator, const Specimen& specimen, uint64_t seed, const Result& failure);
SavedCase parse_saved_case(std::string_view text);
// Throws unless its generator accepts it. With a target, it is put to that one, whichever the file names.
SavedCase read_saved_case(const std::filesystem::path& file, std::optional<Target> target = {});

} // namespace vksubpass
