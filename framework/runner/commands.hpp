// The program's subcommands. Each returns the exit status, and its output folder may be null.
#pragma once

#include "report/output.hpp"
#include "runner/cli/options.hpp"

namespace vksubpass {

int run_fuzz(const Options& options, OutputFolder* output);
int run_replay(Options options, OutputFolder* output);
int run_shrink(Options options);
int run_export(Options options);
int run_merge(const Options& options);
int run_compare(const Options& options);
int run_over_adversary(const Options& options);

// Claims the folder of --output. Throws where that would replace a file that the run reads.
std::unique_ptr<OutputFolder> claim_output(const Options& options);

} // namespace vksubpass
