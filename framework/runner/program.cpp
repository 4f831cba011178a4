#include "runner/program.hpp"

#include "base/text.hpp"
#include "gpu/session.hpp"
#include "layers/fault_list.hpp"
#include "runner/case_run.hpp"
#include "runner/commands.hpp"
#include "runner/protocols/protocols.hpp"

#include <fmt/format.h>
#include <iostream>

namespace vksubpass {
namespace {

Selection selection(const Options& options) {
    return take_shard(select_cases(options.criteria), options.criteria, options.shard);
}

int run(const Options& options) {
    if (!options.gtest.used && !options.deqp.used) {
        const std::unique_ptr<OutputFolder> output = claim_output(options);
        return run_cases(options, output.get(), selection(options));
    }
    // deqp-runner reads standard error only at the end, so a full pipe would hang the run.
    limit_worker_output(32 * size_t{1024});
    return options.gtest.used ? run_as_gtest(options) : run_as_deqp(options);
}

// What --list, --explain and the like print.
std::string answer(const Options& options) {
    std::string text;
    if (options.command == Command::list_devices) {
        size_t index = 0;
        for (const gpu::DeviceIdentity& device : gpu::list_devices())
            text += one_line(
                        fmt::format("{}  {}, {}, Vulkan {}", index++, device.name, device.driver, device.api_version)) +
                    "\n";
    } else if (options.command == Command::list_faults) {
        for (const layer::FaultInfo& fault : layer::fault_list())
            text += fmt::format("{:40} {}\n", fault.name, fault.description);
    } else {
        for (const PlannedCase& planned : selection(options).cases)
            text += (options.command == Command::list ? planned.item->name : explanation(planned)) + "\n";
    }
    return text;
}

int carry_out(const Options& options) {
    switch (options.command) {
    case Command::run:
        return run(options);
    case Command::fuzz:
        return run_fuzz(options, claim_output(options).get());
    case Command::replay:
        return run_replay(options, claim_output(options).get());
    case Command::shrink:
        return run_shrink(options);
    case Command::export_case:
        return run_export(options);
    case Command::merge:
        return run_merge(options);
    case Command::compare:
        return run_compare(options);
    case Command::adversary:
        return run_over_adversary(options);
    default:
        if (!(std::cout << answer(options) << std::flush))
            throw SetupError("cannot write to standard output");
        return 0;
    }
}

// The value of --output among arguments that could not be parsed, if they seem to ask for a run.
std::string output_of_refused_run(const std::vector<std::string>& arguments) {
    std::string output;
    for (size_t at = 0; at < arguments.size(); ++at) {
        const std::string& word = arguments[at];
        if (word == "merge" || word == "compare" || word == "export" || word == "shrink" || word == "adversary" ||
            word.starts_with("--list") || word.starts_with("--explain"))
            return "";
        if (word.starts_with("--output="))
            output = word.substr(word.find('=') + 1);
        else if (word == "--output" && at + 1 < arguments.size())
            output = arguments[++at];
    }
    return output;
}

// A shard with a misspelt option must not leave yesterday's results to be merged.
std::optional<Options> parse_or_mark_stale(const std::vector<std::string>& arguments) {
    try {
        return parse_options(arguments);
    } catch (const std::exception& error) {
        const std::string output = output_of_refused_run(arguments);
        if (output.empty() || !OutputFolder::has_results(output))
            throw;
        complain(error.what());
        const OutputFolder marked(output);
        throw SetupError("the results in " + output + " are now marked as stale");
    }
}

} // namespace

std::unique_ptr<OutputFolder> claim_output(const Options& options) {
    if (options.output.empty())
        return nullptr;
    auto output = std::make_unique<OutputFolder>(options.output);
    for (const std::string& file : options.expectations.all())
        if (OutputFolder::would_replace(options.output, file))
            throw SetupError(file + " would be replaced by this run's own, and then excuse whatever broke; "
                                    "copy it out of the --output folder");
    return output;
}

int run_program(int count, char** words) {
    try {
        reserve_standard_streams();
        const std::vector<std::string> arguments(words + 1, words + count);
        if (arguments.size() == 1 && arguments[0] == worker_argument) {
            prefer_system_libstdcxx(words);
            return serve_as_worker();
        }
        const std::optional<Options> options = parse_or_mark_stale(arguments);
        if (options && (options->jobs == 0U || options->command == Command::list_devices))
            prefer_system_libstdcxx(words);
        return options ? carry_out(*options) : 0;
    } catch (const std::exception& error) {
        complain(error.what());
        return exit_unusable;
    }
}

} // namespace vksubpass
