// Parses the command line, runs a command, and turns its errors into one message and an exit code.
#include <clocale>
#include <csignal>
#include <future>
#include <optional>
#include <sstream>
#include <thread>

#include "base/error.h"
#include "base/files/pending_output.h"
#include "cli/command.h"
#include "cli/describe.h"
#include "cli/stop_signals.h"
#include "cli/version.h"
#include "comm/mpi/mpi_session.h"
#include "comm/mpi/mpirun_process.h"
#include "remote/remote_device.h"

namespace halognn {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_stopped = 75;  // EX_TEMPFAIL: try again later.

// MPI starts only for a job of several ranks.
struct Ranks {
  Launch launch = find_launch();
  Communicator alone;
  std::unique_ptr<MpiSession> mpi;
  std::unique_ptr<Job> job;

  [[nodiscard]] Communicator& world() { return mpi ? mpi->world() : alone; }

  // Whether others would wait for ever if this rank left. A server copes with a client's leaving,
  // but a client does not hear of its server's.
  [[nodiscard]] bool is_awaited(const std::exception& error) {
    if (job && !job->clients().empty()) return true;
    return dynamic_cast<const SharedError*>(&error) == nullptr &&
           (job ? job->own_side() : world()).size() > 1;
  }
};

[[noreturn]] void end_stalled_job(const std::string& cause) {
  Console(false).error(cause + "; the job ends (see --stall-timeout)");
  // The disk itself may be what hangs.
  const std::future<void> tidying = std::async(std::launch::async, abandon_scratch_folders);
  tidying.wait_for(std::chrono::seconds(1));
  end_mpirun_soon();
  MpiSession::abort(exit_failure);
}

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
  ranks.job = std::make_unique<Job>(ranks.world(), role_for(command));
  Job& job = *ranks.job;
  console = Console(!job.own_side().is_root());
  if (const CLI::Option* events = command.parser->get_option_no_throw("--events");
      events != nullptr && events->as<bool>())
    console.give_events();
  // A server has work to lose only if its clients have.
  const bool trains = ranks.world().any(command.checkpointing != nullptr);
  if (command.serve && trains) stop_on_interruptions();
  if (command.serve) return command.serve(job);
  require_same_command(job.own_side(), command);
  if (command.run_alone) return job.own_side().on_root([&] { command.run_alone(console); });
  if (role_for(command) == Role::client) {
    command.device->open_remote = [&job] { return open_remote_device(job.connection()); };
    if (command.checkpointing != nullptr) {
      command.checkpointing->stop_requested = [&job] {
        return stop_requested() || job.connection().asked_to_stop();
      };
    }
  }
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
    // What follows a misspelt flag is its value, which may be a password.
    const std::vector<std::string> extras = app.remaining(true);
    const bool is_extra =
        !extras.empty() &&
        (extras[0].starts_with("--") || dynamic_cast<const CLI::ExtrasError*>(&error) != nullptr);
    throw InputError(
        "{}; see 'halognn {}--help'",
        is_extra ? extras[0].substr(0, extras[0].find('=')) + " was not expected" : error.what(),
        command);
  }
}

Settings common_settings(SessionOptions& session) {
  return grouped(
      "Several ranks",
      {{"stall-timeout", field::duration(session.stall_seconds, 1),
        fmt::format(
            "End the job if a rank does not answer for this long; 0 for never (default: {} "
            "seconds)\n"
            "A rank that computes, reads or writes still answers. Ten times as long is "
            "allowed while MPI starts or ends, and while all ranks answer but none makes progress. "
            "A GPU that hangs is not noticed. Pass 0 under a debugger.",
            default_stall_seconds),
        Scope::local}});
}

int parse_and_run(int argc, char** argv, Console& console, Ranks& ranks) {
  CLI::App app("Trains graph neural networks on the whole graph, across MPI ranks.", "halognn");
  use_grouped_help(app);
  app.set_version_flag("--version", version_text, "Print the version and the build's libraries");
  finish_help(app, "halognn train --help");
  app.require_subcommand(0, 1);
  app.option_defaults()->take_last();
  SessionOptions session{.on_stall = end_stalled_job};
  const Settings common = common_settings(session);
  std::vector<Command> commands{
      example_command(app),       import_command(app),       fetch_command(app),
      generate_command(app),      info_command(app),         partition_command(app),
      train_command(app, common), tune_command(app, common), predict_command(app),
      evaluate_command(app),      serve_command(app)};
  CLI::App& bench =
      *app.add_subcommand("bench", "Measure this machine or a device")->require_subcommand(1);
  finish_help(bench, "halognn bench kernels");
  commands.insert(commands.end(), {bench_kernels_command(bench), bench_inference_command(bench)});
  for (const Command& command : commands) {
    if (command.checkpointing == nullptr) add_settings(*command.parser, common);
  }
  app.add_flag_callback(
      "--describe", [&] { throw CLI::CallForVersion(description_of(commands), 0); },
      "Print every command's flags as JSON, and exit");
  // Only one rank may have a wrong flag, so the error waits until all can hear of it.
  std::exception_ptr mistake;
  std::optional<std::string> help;
  try {
    help = parse_arguments(app, argc, argv);
  } catch (const std::exception&) {
    mistake = std::current_exception();
  }
  const auto command =
      std::ranges::find_if(commands, [](const Command& each) { return each.parser->parsed(); });
  const bool has_work = !help && command != commands.end();
  session.is_server = has_work && command->serve;
  // Under mpirun, other ranks may have been given work, and would wait for this one.
  if (!ranks.launch.is_alone() && (has_work || ranks.launch.by == Launch::By::mpirun)) {
    ranks.mpi = std::make_unique<MpiSession>(ranks.launch, session);
    console = Console(!ranks.world().is_root());
  }
  ranks.world().together([&] {
    if (mistake) std::rethrow_exception(mistake);
  });
  require_work_on_all_or_none(ranks.world(), has_work);
  if (has_work) run_command(*command, console, ranks);
  if (help) console.result(*help);
  if (has_work || help) return 0;
  console.notes(app.help());
  return exit_bad_input;
}

// A launcher may end all ranks once one fails, and without MPI none knows if rank 0 has spoken.
void leave_rank_0_time(const Ranks& ranks) {
  if (!ranks.mpi && !ranks.launch.is_alone() && ranks.launch.rank != 0)
    std::this_thread::sleep_for(std::chrono::seconds(2));
}

int run(int argc, char** argv) {
  // A closed pipe or a file size limit is then an error that cleans up, and not a sudden end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  take_signals();
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive needs it for members' names.
  Ranks ranks;
  Console console(ranks.launch.rank != 0 && !ranks.launch.is_alone());
  try {
    return parse_and_run(argc, argv, console, ranks);
  } catch (const Stopped& stop) {
    console.note(stop.what());
    return exit_stopped;
  } catch (const std::exception& error) {
    const int exit_code = is_input_error(error) ? exit_bad_input : exit_failure;
    if (ranks.is_awaited(error)) {
      Console(false).error(fmt::format("{}: {}", ranks.world().name(), describe(error)));
      MpiSession::abort(exit_code);
    }
    console.error(describe(error));
    leave_rank_0_time(ranks);
    return exit_code;
  }
}

}  // namespace
}  // namespace halognn

int main(int argc, char** argv) { return halognn::run(argc, argv); }
