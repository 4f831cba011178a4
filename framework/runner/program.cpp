#include "runner/program.hpp"

#include "base/text.hpp"
#include "gpu/session.hpp"
#include "layers/fault_list.hpp"
#include "report/combine.hpp"
#include "runner/case_run.hpp"
#include "runner/fuzz_run.hpp"
#include "runner/protocols.hpp"

#include <fmt/format.h>
#include <iostream>

namespace vksubpass {
namespace {

std::vector<PlannedCase> selection(const Options& options) {
    return take_shard(select_cases(options.criteria), options.shard);
}

int run(const Options& options) {
    if (!options.gtest.used && !options.deqp.used)
        return run_cases(options, selection(options));
    // deqp-runner reads standard error only at the end, so a full pipe would hang the run.
    limit_worker_output(32 * size_t{1024});
    return options.gtest.used ? run_as_gtest(options) : run_as_deqp(options);
}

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
        for (const PlannedCase& planned : selection(options))
            text += (options.command == Command::list ? planned.item->name : explanation(planned)) + "\n";
    }
    return text;
}

int merge_runs(const Options& options) {
    std::vector<Report> parts;
    parts.reserve(options.files.size());
    for (const std::string& file : options.files)
        parts.push_back(read_report(file));
    const auto [report, complete] = merge(std::move(parts));
    OutputFolder(options.output).finish(report);
    std::cout << describe(report.subjects);
    Console console(options.verbose);
    for (const Result& result : report.cases)
        if (result.status != Status::missing)
            console.show(result);
    console.summarise(report);
    if (!complete)
        throw SetupError(report.notes.back());
    return exit_status(report);
}

int compare_runs(const Options& options) {
    const auto [text, anything_broke, obstacle] = compare(read_report(options.files[0]), read_report(options.files[1]));
    std::cout << text;
    if (!obstacle.empty())
        throw SetupError(std::string(obstacle));
    return anything_broke ? exit_failed : 0;
}

int carry_out(const Options& options) {
    switch (options.command) {
    case Command::run:
        return run(options);
    case Command::fuzz:
        return run_fuzz(options);
    case Command::replay:
        return run_replay(options);
    case Command::merge:
        return merge_runs(options);
    case Command::compare:
        return compare_runs(options);
    default:
        if (!(std::cout << answer(options) << std::flush))
            throw SetupError("cannot write to standard output");
        return 0;
    }
}

} // namespace

int run_program(const std::vector<std::string>& arguments) {
    try {
        if (arguments.size() == 1 && arguments[0] == worker_argument)
            return serve_as_worker();
        const std::optional<Options> options = parse_options(arguments);
        return options ? carry_out(*options) : 0;
    } catch (const std::exception& error) {
        complain(error.what());
        return exit_unusable;
    }
}

} // namespace vksubpass
