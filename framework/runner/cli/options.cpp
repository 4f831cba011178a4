#include "runner/cli/options.hpp"

#include "base/environment.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "layers/fault_list.hpp"
#include "runner/cli/option_section.hpp"

#include <fmt/format.h>
#include <fstream>
#include <utility>
#include <vulkan/vulkan_core.h>

namespace vksubpass {
namespace {

using Words = std::vector<std::string>;

constexpr const char* footer = R"(Exit status:
  0  nothing failed
  1  a case ended as Fail, Crash, Timeout, Missing or UnexpectedPass
  2  the run could not be made as asked

GoogleTest's --gtest_* options and dEQP's --deqp-* options work too, for the runners that pass them.)";

// --shard counts from 1, and the outside runners from 0.
Shard numbered_shard(std::string_view index_name, std::string_view index, std::string_view count_name,
                     std::string_view count, uint32_t first) {
    const auto shards = number_in<uint32_t>(count_name, count, 1, 1'000'000);
    return {.index = number_in(index_name, index, first, first + shards - 1) - first + 1, .count = shards};
}

Shard shard_from(const std::string& text) {
    const Words parts = split(text, '/');
    if (parts.size() != 2)
        throw SetupError("--shard takes I/N, such as 1/5, not '" + text + "'");
    return numbered_shard("I of --shard I/N", parts[0], "N of --shard I/N", parts[1], 1);
}

Shard fraction_from(const std::string& text) {
    const Words parts = split(text, ',');
    if (parts.size() != 2)
        throw SetupError("--deqp-fraction takes I,N, such as 0,5, not '" + text + "'");
    return numbered_shard("I of --deqp-fraction", parts[0], "N of --deqp-fraction", parts[1], 0);
}

std::string known_fault(const std::string& name) {
    Words names;
    for (const layer::FaultInfo& fault : layer::fault_list())
        names.push_back(fault.name);
    if (std::ranges::count(names, name) == 0)
        throw SetupError("unknown fault '" + name + "'" + nearest(name, names));
    return name;
}

void add_selection(CLI::App& app, Options& options) {
    Criteria& criteria = options.criteria;
    app.add_option("PATTERN", criteria.patterns, "Case names, suite names, or globs with * ? and [...]")
        ->option_text("...");
    const OptionSection section{.app = app, .title = "Choosing cases"};
    section.choice(
        "--target", "Default: driver, or all where patterns or --vuid name the cases", criteria.targets,
        {{"driver", {Target::driver}}, {"layer", {Target::layer}}, {"all", {Target::driver, Target::layer}}});
    section.list("--feature", "NAME", "Only cases about this feature or extension; each must hold", criteria.features);
    section.list("--without", "NAME", "Only cases that are not about it", criteria.without);
    section.list("--vuid", "ID", "Only cases about this rule, by ID or number; any may hold", criteria.vuids);
    section.flag("--quick", "Only a short list of driver cases, chosen to catch the injected faults",
                 [&] { criteria.quick = true; });
    section.value("--shard", "I/N", "Every Nth case, from the Ith; I counts from 1",
                  [&](const std::string& text) { options.shard = shard_from(text); });
}

void add_queries(CLI::App& app, Options& options) {
    const OptionSection section{.app = app, .title = "Instead of running"};
    const auto query = [&](const std::string& name, const std::string& help, Command command) {
        section.flag(name, help, [&options, command] { options.command = command; });
    };
    query("--list", "The names of the chosen cases", Command::list);
    query("--explain", "The purpose, commands and create-info values of the named cases", Command::explain);
    query("--list-devices", "The devices, with their indices", Command::list_devices);
    query("--list-faults", "The faults that --fault can inject", Command::list_faults);
}

void add_settings(CLI::App& app, Settings& settings) {
    const OptionSection section{.app = app, .title = "Running driver cases"};
    section.text("--device", "N|TEXT", "By index or by part of the name", settings.device);
    section.choice("--validation", "Default: on where the layer is installed", settings.validation,
                   {{"on", Validation::on}, {"off", Validation::off}});
    section.choice("--api-version", "Use no newer core version, and so the KHR extensions", settings.api_version,
                   {{"1.1", VK_API_VERSION_1_1}, {"1.2", VK_API_VERSION_1_2}, {"1.3", VK_API_VERSION_1_3}});
    section.number("--repeat", "N", "Submissions per case", settings.repeat, 1U, 1'000'000U);
    section.number<uint64_t>("--seed", "N", "Of the data and of generated cases; default 1", settings.seed, 0,
                             UINT64_MAX);
    section.flag("--control", "Also run each case without its dependency, and record whether that showed",
                 [&] { settings.control = true; });
    section.flag("--adversary", "Make the driver the least synchronised legal one", [&] { settings.adversary = true; });
    section.choice("--schedule", "The order in which the adversary runs what may race; default reverse",
                   settings.schedule, {{"reverse", "reverse"}, {"stale", "stale"}});
    section.value("--fault", "NAME", "Inject a driver fault",
                  [&](const std::string& name) { settings.fault = known_fault(name); });
    section.flag("--external-barriers",
                 "Put a pipeline barrier of the same masks in the place of each external dependency",
                 [&] { settings.external_barriers = true; });
    section.flag("--record-only", "Compile and record, but submit nothing: judges no bytes",
                 [&] { settings.record_only = true; });
    section.flag("--isolate", "A fresh device, and no reused object, for each case", [&] { settings.isolate = true; });
    section.flag("--no-quarantine", "Also run the cases that are known to endanger this driver's device",
                 [&] { settings.quarantine = false; });
}

void add_workers_and_results(CLI::App& app, Options& options) {
    const OptionSection workers{.app = app, .title = "Workers"};
    workers.number("-j,--jobs", "N", "Processes; 0 runs cases in this one, for a debugger", options.jobs, 0U, 256U);
    workers.number("--timeout", "SECONDS", "For a result or a finished submission; default 60",
                   options.settings.timeout, 0.001, 86400.0);
    workers.number("--give-up-after", "N", "End the run after N crashes, hangs or failed calls in a row; 0 never does",
                   options.give_up_after, 0U, 1'000'000U);
    workers.flag("--fail-fast", "End the run at the first failure", [&] { options.fail_fast = true; });
    const OptionSection results{.app = app, .title = "Results"};
    ExpectationFiles& files = options.expectations;
    results.text("--output", "DIR", "Write results.json, results.csv, failures.csv, junit.xml and report.html",
                 options.output);
    results.flag("-v,--verbose", "Print every result in full", [&] { options.verbose = true; });
    results.list("--baseline", "FILE", "Expected failures, as name,Status lines", files.baselines);
    results.list("--skips", "FILE", "Regular expressions for cases not to run", files.skips);
    results.list("--flakes", "FILE", "Regular expressions for cases whose failures do not count", files.flakes);
    results.list("--layer-defects", "LIBRARY FILE", "A baseline that applies if the layer loaded from LIBRARY",
                 files.layer_defects);
    results.list("--driver-defects", "TEXT FILE", "A baseline that applies if the device or driver line has TEXT",
                 files.driver_defects);
}

void add_deqp(CLI::App& app, Options& options) {
    const OptionSection hidden{.app = app, .title = ""};
    Options::Deqp& deqp = options.deqp;
    hidden.list("-n,--deqp-case", "", "", deqp.cases)->delimiter(',');
    hidden.list("--deqp-exclude-case", "", "", deqp.excluded)->delimiter(',');
    hidden.text("--deqp-caselist", "", "", deqp.caselist);
    hidden.flag("--deqp-stdin-caselist", "", [&] { deqp.caselist_on_stdin = true; });
    hidden.value("--deqp-fraction", "", "", [&](const std::string& text) { options.shard = fraction_from(text); });
    hidden.choice("--deqp-terminate-on-fail", "", options.fail_fast, {{"enable", true}, {"disable", false}});
    hidden.text("--deqp-caselist-file", "", "", deqp.caselist_file);
    hidden.text("--deqp-log-filename", "", "", deqp.log_file);
    hidden.choice("--deqp-runmode", "", deqp.run_mode,
                  {{"execute", "execute"}, {"txt-caselist", "txt-caselist"}, {"stdout-caselist", "stdout-caselist"}});
    hidden.value("--deqp-vk-device-id", "", "", [&](const std::string& text) {
        options.settings.device = std::to_string(number_in("--deqp-vk-device-id", text, 1, 1000) - 1);
    });
    // What runners pass to every dEQP binary, and which means nothing here.
    for (const char* name : {"log-flush",
                             "log-images",
                             "log-shader-sources",
                             "shadercache",
                             "shadercache-filename",
                             "shadercache-truncate",
                             "surface-type",
                             "surface-width",
                             "surface-height",
                             "gl-config-name",
                             "visibility",
                             "watchdog",
                             "crashhandler",
                             "archive-dir",
                             "terminate-on-device-lost",
                             "log-empty-loginfo",
                             "log-decompiled-spirv",
                             "log-compact",
                             "shadercache-ipc",
                             "screen-rotation",
                             "test-oom",
                             "base-seed",
                             "renderdoc",
                             "validation",
                             "print-validation-errors",
                             "fraction-mandatory-caselist-file"})
        hidden.value(std::string("--deqp-") + name, "", "", [](const std::string&) {});
}

void add_commands(CLI::App& app, Options& options) {
    const auto command = [&](const std::string& name, const std::string& help, Command which) {
        return app.add_subcommand(name, help)->fallthrough()->callback([&options, which] {
            if (std::exchange(options.command, which) != Command::run)
                throw SetupError("--list, --explain and the like cannot be used with a command");
        });
    };
    const auto take_one_case = [&](CLI::App* taker, const std::string& placeholder, const std::string& help) {
        taker->add_option(placeholder, options.files, help)->required()->expected(1)->allow_extra_args(false);
    };
    CLI::App* fuzzer = command("fuzz", "Run generated cases; shrink and save the failures", Command::fuzz);
    const OptionSection fuzz{.app = *fuzzer, .title = "Options"};
    fuzz.number<uint64_t>("--count", "N", "How many cases", options.fuzz.count, 1, 1'000'000'000'000);
    fuzz.number("--duration", "SECONDS", "For how long; default 10 without --count", options.fuzz.duration, 0.001, 1e8);
    fuzz.list("--kind", "NAME", "Only this generator's cases: render, hazard or usage", options.fuzz.kinds);
    fuzz.app
        .add_option("--reference-layer", options.fuzz.reference_layer,
                    "Excuse what the layer with its manifest there fails in the same way")
        ->type_name("DIR")
        ->check(CLI::ExistingDirectory);
    fuzz.app.footer("It also takes --target, --feature, --without, --seed, --output and the options for running "
                    "that `vksubpass --help` lists.");
    CLI::App* replay =
        command("replay", "Explain and run a saved case or a frame; --target chooses the subject", Command::replay);
    take_one_case(replay, "FILE", "A saved case");
    CLI::App* shrink = command("shrink", "Reduce a failing case, and export it to --output", Command::shrink);
    take_one_case(shrink, "NAME|FILE", "A listed or a saved case");
    const OptionSection of_shrink{.app = *shrink, .title = "Options"};
    of_shrink.flag("--allow-device-loss", "Go on even though each step may hang the GPU or lose the device",
                   [&] { options.allow_device_loss = true; });
    CLI::App* exporter =
        command("export", "Write a case to --output as a C program that needs only Vulkan", Command::export_case);
    take_one_case(exporter, "NAME|FILE", "A listed or a saved case");
    command("merge", "Combine the results of shards into one report, in --output", Command::merge)
        ->add_option("RESULTS", options.files, "Output folders or results.json files")
        ->required();
    command("compare", "Say what broke and what was fixed between two runs", Command::compare)
        ->add_option("RESULTS", options.files, "The output folder or results.json of each")
        ->required()
        ->expected(2);
    command("adversary", "Run another program over the adversary, and explain each race", Command::adversary)
        ->usage("vksubpass adversary [--schedule reverse|stale] [--fault NAME] -- COMMAND...");
    app.require_subcommand(0, 1);
}

[[noreturn]] void refuse_unknown(CLI::App& app, const std::string& argument) {
    const std::string word = argument.substr(0, argument.find('='));
    Words names;
    for (const CLI::App* scope : {&app, app.get_subcommand("fuzz"), app.get_subcommand("shrink")}) {
        for (const CLI::Option* option : scope->get_options())
            for (const std::string& name : option->get_lnames())
                if (!option->get_group().empty() || word.starts_with("--deqp"))
                    names.push_back("--" + name);
        if (scope != &app && std::ranges::count(names, word) != 0)
            throw SetupError(fmt::format("{} is an option of `vksubpass {}`", word, scope->get_name()));
    }
    throw SetupError("unknown option " + word + nearest(word, names));
}

// A subcommand inherits every option of the program, whether or not it can use it.
void check_subcommand(const CLI::App& app, const Options& options) {
    if (app.get_subcommands().empty())
        return;
    const std::string& name = app.get_subcommands()[0]->get_name();
    const Command command = options.command;
    Words useless = {"PATTERN", "--vuid", "--shard", "--skips", "--quick"};
    if (command == Command::compare)
        useless.insert(useless.end(), {"--baseline", "--flakes", "--output"});
    if (command != Command::fuzz)
        useless.insert(useless.end(), {"--feature", "--without"});
    for (const std::string& option : useless)
        if (app.count(option) != 0)
            throw SetupError(
                fmt::format("{} takes no {}, but got '{}'", name, option, app.get_option(option)->results()[0]));
    if (command == Command::adversary) {
        for (const CLI::Option* option : app.get_options())
            if (option->count() != 0 && option->get_name() != "--schedule" && option->get_name() != "--fault")
                throw SetupError("adversary takes no " + option->get_name());
    }
    const bool needs_output =
        command == Command::merge || command == Command::shrink || command == Command::export_case;
    if (needs_output && options.output.empty())
        throw SetupError(name + " needs --output");
}

void check_combination(const CLI::App& app, const Options& options) {
    const Settings& settings = options.settings;
    if (options.command == Command::explain && options.criteria.patterns.empty())
        throw SetupError("--explain needs the name of a case; --list gives them");
    if (app.count("--schedule") != 0 && !settings.adversary && options.command != Command::adversary)
        throw SetupError("--schedule needs --adversary");
    if (app.count("--shard") != 0 && app.count("--deqp-fraction") != 0)
        throw SetupError("--shard and --deqp-fraction cannot be mixed");
    if (settings.record_only && (settings.control || options.criteria.targets.contains(Target::layer)))
        throw SetupError("--record-only is for driver cases, without --control");
    if (options.deqp.used && options.gtest.used)
        throw SetupError("--deqp-* and --gtest_* options cannot be mixed");
    if ((options.deqp.used || options.gtest.used) && options.command != Command::run)
        throw SetupError("--deqp-* and --gtest_* options are only for running cases");
}

void read_gtest_variables(Options& options) {
    const auto value_of = [](const char* name) { return variable(name).value_or(""); };
    const bool asks_for_gtest = !value_of("GTEST_FILTER").empty() || !value_of("GTEST_OUTPUT").empty();
    if (asks_for_gtest && options.command == Command::run && !options.deqp.used)
        options.gtest.used = true;

    const std::string total = value_of("GTEST_TOTAL_SHARDS"), index = value_of("GTEST_SHARD_INDEX");
    if (total.empty() && index.empty())
        return;
    if (options.shard.count != 1)
        throw SetupError("--shard cannot be used while GTEST_TOTAL_SHARDS is set");
    options.shard = numbered_shard("GTEST_SHARD_INDEX", index, "GTEST_TOTAL_SHARDS", total, 0);
    options.chosen_outside = true;
    // Making this file tells the runner that the program obeys the two variables.
    if (const std::string file = value_of("GTEST_SHARD_STATUS_FILE"); !file.empty())
        std::ofstream{file};
}

} // namespace

std::optional<Options> parse_options(const std::vector<std::string>& arguments) {
    Options options;
    CLI::App app("Tests Vulkan subpass dependencies in a driver, and in the validation layer.", "vksubpass");
    app.set_version_flag("--version", std::string("vksubpass ") + program_version);
    app.get_formatter()->column_width(34);
    app.allow_extras();
    add_selection(app, options);
    add_queries(app, options);
    add_settings(app, options.settings);
    add_workers_and_results(app, options);
    add_deqp(app, options);
    add_commands(app, options);
    app.footer(footer);

    // What follows `adversary --` belongs to the other program.
    const auto own_end = std::find(std::ranges::find(arguments, "adversary"), arguments.end(), "--");
    if (own_end != arguments.end())
        options.program.assign(own_end + 1, arguments.end());
    Words reversed; // as CLI11 takes them
    for (const std::string& argument : std::span(arguments.begin(), own_end)) {
        options.deqp.used |= argument.starts_with("--deqp-") || argument == "-n";
        if (argument.starts_with("--gtest_"))
            options.gtest.arguments.push_back(argument);
        else if (argument.starts_with("--explain="))
            reversed.insert(reversed.begin(), {argument.substr(argument.find('=') + 1), "--explain"});
        else
            reversed.insert(reversed.begin(), argument);
    }
    options.gtest.used = !options.gtest.arguments.empty();
    try {
        app.parse(reversed);
    } catch (const CLI::Success& answered) {
        app.exit(answered);
        return std::nullopt;
    }
    if (options.command == Command::adversary && options.program.empty())
        throw SetupError("adversary needs a program to run: vksubpass adversary -- COMMAND...");
    if (options.command != Command::adversary && !options.program.empty())
        throw SetupError("only the command adversary takes a program after --");
    for (const std::string& argument : app.remaining(true))
        if (argument != "--")
            refuse_unknown(app, argument);
    check_subcommand(app, options);
    check_combination(app, options);
    options.seed_given = app.count("--seed") != 0;
    if (options.settings.record_only)
        options.criteria.targets = {Target::driver};
    if (options.command == Command::run || options.command == Command::list)
        read_gtest_variables(options);
    return options;
}

std::string options_text(const Settings& settings) {
    std::string text = fmt::format("--seed {}", settings.seed);
    if (!settings.device.empty())
        text += " --device " + shell_word(settings.device);
    if (settings.validation != Validation::where_installed)
        text += settings.validation == Validation::on ? " --validation on" : " --validation off";
    if (settings.api_version != 0)
        text += fmt::format(" --api-version 1.{}", VK_API_VERSION_MINOR(settings.api_version));
    if (settings.repeat != 0)
        text += fmt::format(" --repeat {}", settings.repeat);
    if (settings.control)
        text += " --control";
    if (settings.adversary)
        text += " --adversary";
    if (settings.schedule != Settings().schedule)
        text += " --schedule " + settings.schedule;
    if (settings.external_barriers)
        text += " --external-barriers";
    if (settings.record_only)
        text += " --record-only";
    if (settings.isolate)
        text += " --isolate";
    if (!settings.quarantine)
        text += " --no-quarantine";
    if (!settings.fault.empty())
        text += " --fault " + settings.fault;
    if (settings.timeout != Settings().timeout)
        text += fmt::format(" --timeout {}", settings.timeout.count());
    return text;
}

} // namespace vksubpass
