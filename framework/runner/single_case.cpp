// The subcommands that take one case.
#include "base/errors.hpp"
#include "base/text.hpp"
#include "cases/saved_case.hpp"
#include "cases/shrink.hpp"
#include "export/export.hpp"
#include "runner/case_run.hpp"
#include "runner/commands.hpp"
#include "runner/repetition.hpp"
#include "runner/workers/stop.hpp"

#include <fmt/format.h>
#include <iostream>
#include <nlohmann/json.hpp>

namespace vksubpass {
namespace {

constexpr Seconds longest_shrink{600};

SavedCase listed_as_saved(const std::string& name, const std::set<Target>& targets) {
    const std::vector<PlannedCase> cases = select_cases({.patterns = {name}, .targets = targets});
    if (cases.size() != 1)
        throw SetupError(fmt::format("'{}' matches {} cases; name one", name, cases.size()));
    const std::unique_ptr<Check> check = cases[0].item->build();
    const auto* specimen = dynamic_cast<const Specimen*>(check.get());
    if (specimen == nullptr)
        throw SetupError(name + " cannot be saved");
    const Generator& generator = generator_of(specimen->kind());
    return {.generator = &generator, .specimen = generator.load(specimen->save())};
}

std::optional<Target> chosen_target(const Options& options) {
    const std::set<Target>& targets = options.criteria.targets;
    if (targets.size() > 1)
        throw SetupError("a saved case is put to one target: driver or layer");
    return targets.empty() ? std::nullopt : std::optional(*targets.begin());
}

// Writes the case and its program, under names that replace nothing. Returns the case's file.
std::filesystem::path write_case(const Options& options, const Generator& generator, const Specimen& specimen,
                                 const Result& result) {
    const std::filesystem::path folder = options.output;
    const std::filesystem::path file =
        write_new_file(folder / "case.json", saved_case_text(generator, specimen, options.settings.seed, result));
    std::cout << fmt::format("wrote {}\n", file.string()) << std::flush;
    const std::string name = std::filesystem::path(options.files[0]).filename().string();
    const std::filesystem::path program =
        write_new_file(folder / "main.c", exported_program(specimen, name, options.settings));
    std::cout << fmt::format("wrote {}\n", program.string());
    return file;
}

// The case in a file, or else the listed case of that name. It has the seed of --seed, where that was given.
SavedCase named_or_saved(const std::string& name_or_file, const Options& options) {
    const std::filesystem::path path = name_or_file;
    const bool is_file = is_regular_file(path) || path.has_parent_path() || path.extension() == ".json";
    SavedCase saved = is_file ? read_saved_case(path, chosen_target(options))
                              : listed_as_saved(name_or_file, options.criteria.targets);
    if (options.seed_given)
        saved.seed = options.settings.seed;
    return saved;
}

} // namespace

int run_replay(Options options, OutputFolder* output) {
    const SavedCase saved = read_saved_case(options.files[0], chosen_target(options));
    if (!options.seed_given)
        options.settings.seed = saved.seed;
    const Generator& generator = *saved.generator;
    const Case item{.name = fmt::format("replay.{}", generator.kind),
                    .build = [&] { return generator.load(saved.specimen->save()); }};
    const PlannedCase planned{.item = &item, .job = job_for(generator, *saved.specimen)};
    std::cout << printable(explanation(planned)) << "\n";
    return run_cases(options, output,
                     {.cases = {planned}, .part = {.selection = "replay " + shell_word(options.files[0])}});
}

int run_export(Options options) {
    const SavedCase saved = named_or_saved(options.files[0], options);
    options.settings.seed = saved.seed;
    create_directories(std::filesystem::path(options.output));
    write_case(options, *saved.generator, *saved.specimen, {});
    return 0;
}

int run_shrink(Options options) {
    SavedCase saved = named_or_saved(options.files[0], options);
    const Generator& generator = *saved.generator;
    options.settings.seed = saved.seed;
    if (options.settings.repeat == 0 && generator.target == Target::driver)
        options.settings = insistent(options.settings);
    create_directories(std::filesystem::path(options.output));
    Run run(options, nullptr, {generator.target});
    run.first_worker.tries_without_validation = false;
    run.begin();
    std::cout << describe(run.report) << std::flush;

    uint64_t tries = 0;
    const auto run_case = [&](const Specimen& specimen) {
        ++tries;
        return run.first_worker.run(job_for(generator, specimen));
    };
    const auto stop_if_dangerous = [&](const Result& result) {
        if (!options.allow_device_loss && endangers_device(result, options.settings, run.report.subjects))
            request_stop("a step would hang the GPU or lose the device again; --allow-device-loss goes on");
    };
    Failure failure{.result = run_case(*saved.specimen)};
    failure.specimen = std::move(saved.specimen);
    if (!is_defect(failure.result.status) && failure.result.status != Status::warn)
        throw SetupError(fmt::format("there is nothing to shrink: the case ended as {}{}",
                                     name_of(failure.result.status),
                                     failure.result.reason.empty() ? "" : " (" + failure.result.reason + ")"));
    stop_if_dangerous(failure.result);
    // An interrupt keeps what has been gained.
    run.guard([&] {
        const auto run_candidate = [&](const Specimen& candidate) {
            Result result = run_case(candidate);
            // A step that leaves a race too rare to show twice would make a poor bug report.
            if (same_failure(result, failure.result) && !is_mishap(result) && generator.target == Target::driver)
                result = run_case(candidate);
            stop_if_dangerous(result);
            return result;
        };
        shrink(failure, run_candidate, longest_shrink);
    });

    const std::filesystem::path file = write_case(options, generator, *failure.specimen, failure.result);
    failure.result.name = fmt::format("replay.{}", generator.kind);
    failure.result.again = fmt::format("vksubpass replay {} {}", shell_word(file.string()), run.report.options);
    std::cout << "\n"
              << printable(indented(failure.specimen->explain(), "  ")) << "\n"
              << in_full(failure.result) << fmt::format("\nreduced in {}\n", counted(tries, "run"));
    if (const std::string reason = stop_reason(); !reason.empty()) {
        complain("the case is not fully reduced: " + reason);
        return exit_failed;
    }
    return 0;
}

} // namespace vksubpass
