// What the parent asks of a worker, and what comes back.
#pragma once

#include "cases/generator.hpp"
#include "gpu/settings.hpp"
#include "report/report.hpp"

#include <span>

namespace vksubpass {

struct WorkerSetup {
    Settings settings;
    bool with_topics = false;  // only reports need them
    bool with_details = false; // of passing cases, which only --verbose shows
};

struct Job {
    enum class Kind {
        identify,  // load the target, and say what it is
        listed,    // case `index` of the suite `source`
        device,    // only make the device of that case
        generated, // case `index` of the generator `source`
        saved,     // what the generator `source` loads from `saved`
    };

    Kind kind = Kind::identify;
    Target target = Target::driver;
    std::string source;
    uint64_t index = 0;
    std::string saved;
};

struct Reply {
    Result result; // without its name and target
    std::optional<Subjects> subjects;
    std::string setup_error;
    bool spent = false; // the process is not to be trusted with another case
};

Job job_for(const Generator& generator, const Specimen& specimen);

// Each message is one line of JSON. An empty line from a worker says that its case is making progress.
std::string encode(const WorkerSetup& setup);
std::string encode(std::span<const Job> jobs);
std::string encode(const Reply& reply);
WorkerSetup decode_setup(std::string_view line);
std::vector<Job> decode_jobs(std::string_view line);
Reply decode_reply(const nlohmann::json& json);

// Whether running the case again would hang a GPU, or lose it, once more.
bool endangers_device(const Result& result, const Settings& settings, const Subjects& subjects);

} // namespace vksubpass
