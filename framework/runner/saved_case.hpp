// A generated case on its way to a worker, and in a file.
#pragma once

#include "cases/generator.hpp"
#include "runner/job.hpp"

#include <filesystem>

namespace vksubpass {

// Throws SetupError for an unknown kind.
const Generator& generator_of(std::string_view kind);

Job job_for(const Generator& generator, const Specimen& specimen);
std::unique_ptr<Specimen> load_specimen(const Job& job);

struct SavedCase {
    Job job;
    uint64_t seed = 1; // of the data, as well as of the generator
};

// The index and the failure are there for the reader.
void write_saved_case(const std::filesystem::path& file, const SavedCase& saved, uint64_t index, const Result& failure);
// Throws unless its generator accepts it.
SavedCase read_saved_case(const std::filesystem::path& file);

} // namespace vksubpass
