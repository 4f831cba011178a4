// What the parent asks of a worker, and what comes back.
#pragma once

#include "gpu/settings.hpp"
#include "report/report.hpp"

#include <span>

namespace vksubpass {

struct WorkerSetup {
    Settings settings;
    bool with_topics = false; // only reports need them
};

struct Job {
    enum class Kind {
        identify,  // load the target, and say what it is
        listed,    // case `index` of the suite `source`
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

// Each message is one line of JSON.
std::string encode(const WorkerSetup& setup);
std::string encode(std::span<const Job> jobs);
std::string encode(const Reply& reply);
WorkerSetup decode_setup(std::string_view line);
std::vector<Job> decode_jobs(std::string_view line);
Reply decode_reply(std::string_view line);

// A case that ended without a verdict of its own. The ID is a result code or a signal; the text may be empty.
Result mishap(Status status, const std::string& reason, const std::string& id, const std::string& text);

} // namespace vksubpass
