// Parses the command line, runs a command, and turns its errors into one message and an exit code.
#include <clocale>
#include <csignal>
#include <optional>
#include <sstream>

#include "base/error.h"
#include "cli/command.h"
#include "cli/stop_signals.h"
#include "comm/mpi_session.h"

namespace halognn {
namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;
constexpr int exit_stopped = 75;  // EX_TEMPFAIL: try again later.

void run_command(const Command& command, Console& console, std::optional<MpiSession>& mpi) {
  if (command.run_on_ranks) {
    if (!mpi) mpi.emplace();
    command.run_on_ranks(console, mpi->world());
  } else if (mpi) {
    mpi->world().on_root([&] { command.run_alone(console); });
  } else {
    command.run_alone(console);
  }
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

int parse_and_run(int argc, char** argv, Console& console, std::optional<MpiSession>& mpi) {
  CLI::App app("Trains graph neural networks on the whole graph, across MPI ranks.", "halognn");
  app.set_version_flag("--version", "halognn " HALOGNN_VERSION);
  app.require_subcommand(0, 1);
  app.option_defaults()->take_last();
  const std::vector<Command> commands{
      import_command(app),    fetch_command(app), generate_command(app), info_command(app),
      partition_command(app), train_command(app), predict_command(app),  bench_command(app)};
  std::optional<std::string> help;
  const auto parse = [&] { help = parse_arguments(app, argc, argv); };
  mpi ? mpi->world().together(parse) : parse();
  if (help) {
    console.result(*help);
    return 0;
  }
  for (const Command& command : commands) {
    if (!command.parser->parsed()) continue;
    run_command(command, console, mpi);
    return 0;
  }
  console.note(app.help());
  return exit_bad_input;
}

int run(int argc, char** argv) {
  // A closed pipe or a file size limit is then an error that cleans up, and not a sudden end.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  catch_stop_signal();
  std::setlocale(LC_CTYPE, "C.UTF-8");  // libarchive needs it for members' names.
  std::optional<MpiSession> mpi;
  Console console(false);
  try {
    if (MpiSession::started_by_launcher()) console = Console(!mpi.emplace().world().is_root());
    return parse_and_run(argc, argv, console, mpi);
  } catch (const Stopped& stop) {
    console.note(stop.what());
    return exit_stopped;
  } catch (const SharedError& error) {
    console.error(error.what());
    return error.from_input() ? exit_bad_input : exit_failure;
  } catch (const std::exception& error) {
    const int exit_code = is_input_error(error) ? exit_bad_input : exit_failure;
    if (!mpi || mpi->world().size() == 1) {
      console.error(describe(error));
      return exit_code;
    }
    Console(false).error(fmt::format("rank {}: {}", mpi->world().rank(), describe(error)));
    MpiSession::abort(exit_code);
  }
}

}  // namespace
}  // namespace halognn

int main(int argc, char** argv) { return halognn::run(argc, argv); }
