// How a command is declared.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>

#include "cli/console.h"
#include "cli/flags.h"
#include "comm/mpi/communicator.h"
#include "remote/job.h"
#include "train/train.h"

namespace halognn {

// Exactly one of the three actions is set.
struct Command {
  CLI::App* parser;
  std::function<void(Console&)> run_alone;
  std::function<void(Console&, Communicator&)> run_on_ranks;
  std::function<void(Job&)> serve;
  DeviceOptions* device = nullptr;             // It is set if the command may use a remote device.
  CheckpointOptions* checkpointing = nullptr;  // It is set if the command can stop on request.
  std::function<bool()> is_dry_run = [] { return false; };
};

Command example_command(CLI::App& app);
Command import_command(CLI::App& app);
Command fetch_command(CLI::App& app);
Command generate_command(CLI::App& app);
Command info_command(CLI::App& app);
Command partition_command(CLI::App& app);
// A configuration file may hold the `common` settings too, so these two add their flags themselves.
Command train_command(CLI::App& app, const Settings& common);
Command tune_command(CLI::App& app, const Settings& common);
Command predict_command(CLI::App& app);
Command evaluate_command(CLI::App& app);
Command serve_command(CLI::App& app);
Command bench_kernels_command(CLI::App& bench);
Command bench_inference_command(CLI::App& bench);

}  // namespace halognn
