// Parses the command line, runs a command, and turns its errors into one message and an exit code.
#include <clocale>
#include <csignal>
#include <optional>
#include <sstream>

#include "base/error.h"
#include "cli/command.h"
#include "cli/stop_signals.h"
#include "cli/version.h"
#include "comm/mpi_session.h"
#include "remote/remote_device.h"

namespace halognn {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_stopped = 75;  // EX_TEMPFAIL: try again later.

// MPI starts only under a launcher, or for a command that needs it.
struct Ranks {
  std::unique_ptr<MpiSession> mpi;
  std::unique_ptr<Job> job;

  // Whether others would wait for ever if this rank left. A server copes with a client's leaving.
  [[nodiscard]] bool is_awaited() const {
    if (job) return job->own_side().size() > 1 || !job->clients().empty();
    return mpi && mpi->world().size() > 1;
  }
};

Role role_for(const Command& command) {
  if (command.serve) return Role::server;
  const bool computes = command.device != nullptr && !command.is_dry_run();
  return computes && command.device->kind == DeviceKind::remote ? Role::client : Role::local;
}

// Different commands would wait for different messages.
void require_same_command(Communicator& ranks, const Command& command) {
  const std::string mine = command.parser->get_name() + (command.is_dry_run() ? " --dry-run" : "");
  const std::string first = ranks.broadcast(mine);
  ranks.together([&] {
    if (mine != first)
      throw InputError("some ranks were given '{}' and others '{}'; run them as two jobs", first,
                       mine);
  });
}

void run_command(const Command& command, Console& console, Ranks& ranks) {
  if (!ranks.mpi && command.run_alone) return command.run_alone(console);
  if (!ranks.mpi) ranks.mpi = std::make_unique<MpiSession>();
  ranks.job = std::make_unique<Job>(ranks.mpi->world(), role_for(command));
  Job& job = *ranks.job;
  console = Console(!job.own_side().is_root());
  if (command.serve) return command.serve(job);
  require_same_command(job.own_side(), command);
  if (command.run_alone) return job.own_side().on_root([&] { command.run_alone(console); });
  if (command.device != nullptr)
    command.device->open_remote = [&job] { return open_remote_device(job.connection()); };
  command.run_on_ranks(console, job.own_side());
}

void require_work_on_all_or_none(Communicator& world, bool has_work) {
  const bool root_has_work = world.root_decides(has_work);
  world.together([&] {
    if (has_work != root_has_work)
      throw InputError(
          "only some ranks were given a command to run; ask for --help without mpirun");
  });
}

// Returns the help or version text, if that is what was asked for.
std::optional<std::string> parse_arguments(CLI::App& app, int argc, char** argv) {
  try {
    app.parse(argc, argv);
    return std::nullopt;
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text);
    return text.str();
  } catch (const CLI::ParseError& error) {
    std::string command;
    for (auto chosen = app.get_subcommands(); !chosen.empty();
         chosen = chosen[0]->get_subcommands())
      command += chosen[0]->get_name() + ' ';
    throw InputError("{}; see 'halognn {}--help'", error.what(), command);
  }
}

int parse_and_run(int argc, char** argv, Console& console, Ranks& ranks) {
  CLI::App app("Trains graph neural networks on the whole graph, across MPI ranks.", "halognn");
  app.set_version_flag("--version", version_text);
  add_example(app, "halognn train data.h5 -o run");
  app.require_subcommand(0, 1);
  app.option_defaults()->take_last();
  std::vector<Command> commands{import_command(app),  fetch_command(app),     generate_command(app),
                                info_command(app),    partition_command(app), train_command(app),
                                predict_command(app), evaluate_command(app),  serve_command(app)};
  CLI::App& bench =
      *app.add_subcommand("bench", "Measure this machine or a device")->require_subcommand(1);
  add_example(bench, "halognn bench kernels");
  commands.insert(commands.end(), {bench_kernels_command(bench), bench_inference_command(bench)});
  std::optional<std::string> help;
  const auto parse = [&] { help = parse_arguments(app, argc, argv); };
  ranks.mpi ? ranks.mpi->world().together(parse) : parse();
  const auto command =
      std::ranges::find_if(commands, [](const Command& each) { return each.parser->parsed(); });
  const bool has_work = !help && command != commands.end();
  if (ranks.mpi) require_work_on_all_or_none(ranks.mpi->world(), has_work);
  if (has_work) run_command(*command, console, ranks);
  if (help) console.result(*help);
  if (has_work || help) return 0;
  console.note(app.help());
  return exit_bad_input;
}

int run(int argc, char** argv) {
  // A closed pipe or a file size limit is then an error that cleans up, and not a sudden end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  catch_stop_signal();
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive needs it for members' names.
  Ranks ranks;
  Console console(false);
  try {
    if (MpiSession::started_by_launcher()) {
      ranks.mpi = std::make_unique<MpiSession>();
      console = Console(!ranks.mpi->world().is_root());
    }
    return parse_and_run(argc, argv, console, ranks);
  } catch (const Stopped& stop) {
    console.note(stop.what());
    return exit_stopped;
  } catch (const std::exception& error) {
    const int exit_code = is_input_error(error) ? exit_bad_input : exit_failure;
    if (ranks.is_awaited() && dynamic_cast<const SharedError*>(&error) == nullptr) {
      Console(false).error(fmt::format("rank {}: {}", ranks.mpi->world().rank(), describe(error)));
      MpiSession::abort(exit_code);
    }
    console.error(describe(error));
    return exit_code;
  }
}

}  // namespace
}  // namespace halognn

int main(int argc, char** argv) { return halognn::run(argc, argv); }
