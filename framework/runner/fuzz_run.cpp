#include "runner/commands.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/saved_case.hpp"
#include "cases/shrink.hpp"
#include "runner/case_run.hpp"
#include "runner/layer_runs.hpp"
#include "runner/workers/stop.hpp"

#include <algorithm>
#include <atomic>
#include <fmt/format.h>
#include <iostream>

namespace vksubpass {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Seconds default_duration{10};
constexpr Seconds batch_time{0.03};
// Drivers leak a little with each pipeline, so a worker is replaced after this long.
constexpr Seconds longest_life{20};
constexpr uint64_t largest_batch = 1024;
constexpr const char* default_folder = "vksubpass-fuzz";

// Deals case numbers to the generators by weight. Each sees its own indices in order, whatever the others are.
class Mix {
public:
    explicit Mix(const Options& options) {
        const std::vector<std::string>& kinds = options.fuzz.kinds;
        std::set<Target> wanted = options.criteria.targets;
        for (const std::string& kind : kinds)
            if (const Target target = generator_of(kind).target; options.criteria.targets.empty())
                wanted.insert(target);
        if (wanted.empty())
            wanted = {Target::driver};
        for (const Generator& generator : generators())
            if (wanted.contains(generator.target) &&
                (kinds.empty() || std::ranges::count(kinds, generator.kind) != 0)) {
                generators_.push_back(&generator);
                targets.insert(generator.target);
                round_ += generator.weight;
            }
        if (round_ == 0)
            throw SetupError("no generator has that --target and --kind");
    }

    [[nodiscard]] Job job(uint64_t number) const {
        uint64_t place = number % round_;
        auto generator = generators_.begin();
        for (; place >= (*generator)->weight; ++generator)
            place -= (*generator)->weight;
        return {.kind = Job::Kind::generated,
                .target = (*generator)->target,
                .source = std::string((*generator)->kind),
                .index = number / round_ * (*generator)->weight + place};
    }

    std::set<Target> targets;

private:
    std::vector<const Generator*> generators_;
    uint64_t round_ = 0;
};

class FuzzRun : public Run {
public:
    FuzzRun(const Options& given, OutputFolder* output, const Mix& mix)
        : Run(given, output, mix.targets), mix_(mix), console_(given.verbose),
          count_(given.fuzz.count.value_or(UINT64_MAX / 2)) {
        if (options.fuzz.duration || !options.fuzz.count)
            duration_ = Seconds(options.fuzz.duration.value_or(default_duration.count()));
        report.parts = {{.selection = "fuzz " + joined(options.fuzz.kinds, " ")}};
        first_worker.tries_without_validation = false;
    }

    int run() {
        // It stays in the journal, which is all that a killed run leaves.
        report.cases = {unfinished()};
        begin();
        report.cases.clear();
        std::cout << describe(report) << std::flush;
        share(workers_for(mix_.targets, count_), [&](Worker& worker) {
            auto born = Clock::now();
            LayerTriage triage(worker, options.settings, options.fuzz.reference_layer);
            for (uint64_t size = 4; run_batch(worker, triage, size);) {
                if (Clock::now() - born > longest_life) {
                    worker.retire();
                    born = Clock::now();
                }
            }
        });
        tally_causes();
        for (const Result& teardown : end_work())
            ++report.generated[teardown.status];
        find_problems();
        if (!incompleteness(report).empty() && !skip_reason_.empty())
            report.notes.push_back("the last case was skipped because: " + skip_reason_);
        const int status = finish();
        console_.summarise(report);
        return status;
    }

private:
    // Failures that have one key as they were generated, before any shrinking.
    struct Group {
        uint64_t count = 0;
        std::optional<size_t> cause; // among the report's cases; empty while its first failure is being shrunk
    };

    [[nodiscard]] bool has_time() const { return !duration_ || Clock::now() - start_ <= *duration_; }

    // Batches grow or shrink until one takes a few hundredths of a second.
    bool run_batch(Worker& worker, LayerTriage& triage, uint64_t& size) {
        const uint64_t first = next_.fetch_add(size);
        if (first >= count_ || (first != 0 && !has_time()))
            return false;
        std::vector<Job> jobs;
        for (uint64_t number = first; number < std::min(first + size, count_); ++number)
            if (Job job = mix_.job(number); is_wanted(job))
                jobs.push_back(std::move(job));
        std::vector<std::tuple<const Job*, Failure, Group*>> novel;
        const auto start = Clock::now();
        const auto take = [&](const Job& job, Failure failure) {
            if (Group* group = count(job, failure))
                novel.emplace_back(&job, std::move(failure), group);
        };
        std::vector<std::pair<const Job*, Failure>> of_layer;
        guard([&] {
            worker.run(
                jobs,
                [&](size_t offset, Result result) {
                    const Job& job = jobs[offset];
                    Failure failure{.result = std::move(result)};
                    if (has_cause(failure.result))
                        failure.specimen = generator_of(job.source).generate(options.settings.seed, job.index);
                    if (job.target == Target::layer && failure.result.status == Status::fail)
                        of_layer.emplace_back(&job, std::move(failure));
                    else
                        take(job, std::move(failure));
                },
                [&] { return has_time(); });
        });
        for (auto& [job, failure] : of_layer) {
            guard([&] { triage.examine(*job, failure); });
            take(*job, std::move(failure));
        }
        size = std::clamp<uint64_t>(Clock::now() - start < batch_time ? size * 2 : size * 3 / 4, 1, largest_batch);
        // Even once the run is ending, what was found is saved, as far as it has been shrunk.
        for (auto& [job, failure, group] : novel) {
            const Generator& generator = generator_of(job->source);
            const auto run_candidate = [&](const Specimen& candidate) {
                const Job step = job_for(generator, candidate);
                Result result = worker.run(step);
                return result.status == Status::fail && triage.is_shared(step) ? Result{} : result;
            };
            // Each step towards a hang would take the whole of --timeout.
            if (failure.result.status != Status::timeout &&
                !endangers_device(failure.result, options.settings, report.subjects))
                guard([&] { shrink(failure, run_candidate, longest_shrink_in_fuzzing); });
            report_cause(*job, std::move(failure), *group);
        }
        throw_if_stopped();
        return true;
    }

    // Counts a case that --feature or --without leaves out as skipped.
    bool is_wanted(const Job& job) {
        const Criteria& criteria = options.criteria;
        if ((criteria.features.empty() && criteria.without.empty()) ||
            meets(criteria, generator_of(job.source).generate(options.settings.seed, job.index)->topics()))
            return true;
        Failure left_out{.result = {.status = Status::skip, .reason = "--feature or --without leaves it out"}};
        count(job, left_out);
        return false;
    }

    static bool has_cause(const Result& result) {
        return is_defect(result.status) || (result.status == Status::warn && !result.findings.empty());
    }

    [[nodiscard]] std::string cause_of(const Job& job, const Result& result) const {
        return cause_name(job.source, result, job.target == Target::layer ? report.subjects.layer->version : "");
    }

    // Returns the group of a failure that is the first in it.
    Group* count(const Job& job, Failure& failure) {
        const Result& result = failure.result;
        const std::string key = has_cause(result) ? cause_of(job, result) : "";
        const std::scoped_lock lock(mutex);
        ++finished_;
        if (console_.wants_progress())
            console_.progress(fmt::format("{} cases, {:.0f} a second, {}", finished_,
                                          finished_ / Seconds(Clock::now() - start_).count(),
                                          counted(report.cases.size(), "cause")));
        if (key.empty()) {
            ++report.generated[result.status];
            if (result.status == Status::skip)
                skip_reason_ = result.reason;
            watch(result.status, result);
            return nullptr;
        }
        Group& group = groups_[key];
        watch(group.cause ? report.cases[*group.cause].status : result.status, result);
        return ++group.count == 1 ? &group : nullptr;
    }

    void report_cause(const Job& origin, Failure failure, Group& group) {
        const std::string name = cause_of(origin, failure.result);
        const std::scoped_lock lock(mutex);
        group.cause = std::ranges::find(report.cases, name, &Result::name) - report.cases.begin();
        if (*group.cause < report.cases.size())
            return;
        Result& result = report.cases.emplace_back(std::move(failure.result));
        result.name = name;
        result.occurrences = 1;
        expectations.apply(result);
        if (!options.output.empty() || fails_run(result.status)) {
            const std::filesystem::path folder = options.output.empty() ? default_folder : options.output;
            create_directories(folder);
            const std::filesystem::path file =
                write_new_file(folder / (name + ".json"),
                               saved_case_text(generator_of(origin.source), *failure.specimen, report.seed, result));
            result.again = fmt::format("vksubpass replay {} {}", shell_word(file.string()), report.options);
        }
        keep(result);
        console_.show(result);
    }

    void tally_causes() {
        std::map<size_t, uint64_t> counts;
        for (const auto& [key, group] : groups_)
            if (group.cause)
                counts[*group.cause] += group.count;
        for (const auto& [cause, count] : counts) {
            Result& result = report.cases[cause];
            result.occurrences = count;
            report.generated[result.status] += count;
        }
        if (!stop_reason().empty() && finished_ < count_) {
            report.generated[Status::missing] = options.fuzz.count ? count_ - finished_ : 1;
            report.cases.push_back(unfinished());
        }
    }

    // Stands for the cases that were never generated.
    [[nodiscard]] Result unfinished() const {
        return {.name = "fuzz.unfinished",
                .target = *mix_.targets.begin(),
                .status = Status::missing,
                .reason = "the run ended first"};
    }

    const Mix& mix_;
    Console console_;
    uint64_t count_;
    std::optional<Seconds> duration_;
    Clock::time_point start_ = Clock::now();
    std::atomic<uint64_t> next_ = 0;
    uint64_t finished_ = 0;
    std::map<std::string, Group> groups_;
    std::string skip_reason_;
};

} // namespace

int run_fuzz(const Options& options, OutputFolder* output) {
    require_known_features(options.criteria);
    const Mix mix(options);
    return FuzzRun(options, output, mix).run();
}

} // namespace vksubpass
