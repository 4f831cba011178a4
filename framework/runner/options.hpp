// The command line.
#pragma once

#include "runner/expectations.hpp"
#include "runner/selection.hpp"

namespace vksubpass {

enum class Command { run, list, explain, list_devices, list_faults, fuzz, replay, merge, compare };

struct Options {
    Command command = Command::run;
    Criteria criteria;
    Settings settings;
    bool seed_given = false;
    ExpectationFiles expectations;
    std::optional<unsigned> jobs;
    std::optional<unsigned> give_up_after; // mishaps in a row; 0 for never
    bool fail_fast = false;
    Shard shard;
    std::string output;
    bool verbose = false;
    bool chosen_outside = false;    // an outside runner chose the cases
    std::vector<std::string> files; // of replay, merge and compare

    struct Fuzz {
        std::vector<std::string> kinds;
        std::optional<uint64_t> count;
        std::optional<double> duration;
    } fuzz;

    struct Deqp {
        bool used = false;
        std::vector<std::string> cases;
        std::string caselist_file;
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

// The options that choose cases, as they would be typed.
std::string selection_text(const Criteria& criteria);
// The options that can change a verdict, as they would be typed.
std::string options_text(const Settings& settings);

} // namespace vksubpass
