// The command line.
#pragma once

#include "runner/cli/selection.hpp"
#include "runner/expectations.hpp"

namespace vksubpass {

enum class Command {
    run,
    list,
    explain,
    list_devices,
    list_faults,
    fuzz,
    replay,
    shrink,
    export_case,
    merge,
    compare,
    adversary
};

// "0.1.0+1a2b3c4d5e": the release, and a digest of the sources.
extern const char* const program_version;

struct Options {
    Command command = Command::run;
    Criteria criteria;
    Settings settings;
    bool seed_given = false;
    ExpectationFiles expectations;
    std::optional<unsigned> jobs;
    std::optional<unsigned> give_up_after; // crashes, hangs or failed calls in a row; 0 for never
    bool fail_fast = false;
    Shard shard;
    std::string output;
    bool verbose = false;
    bool chosen_outside = false;      // an outside runner chose the cases
    std::vector<std::string> files;   // of replay, shrink, export, merge and compare
    std::vector<std::string> program; // the command line that runs over the adversary
    bool allow_device_loss = false;

    struct Fuzz {
        std::vector<std::string> kinds;
        std::optional<uint64_t> count;
        std::optional<double> duration;
        std::string reference_layer;
    } fuzz;

    struct Deqp {
        bool used = false;
        std::vector<std::string> cases;
        std::vector<std::string> excluded;
        std::string caselist; // as text
        std::string caselist_file;
        bool caselist_on_stdin = false;
        std::string log_file;
        std::string run_mode = "execute";
    } deqp;

    struct GoogleTest {
        bool used = false;
        std::vector<std::string> arguments;
    } gtest;
};

// Empty after --help or --version has been answered. Throws SetupError.
std::optional<Options> parse_options(const std::vector<std::string>& arguments);

// The options that can change a verdict, as they would be typed.
std::string options_text(const Settings& settings);

} // namespace vksubpass
