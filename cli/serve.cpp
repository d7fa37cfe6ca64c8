// halognn serve
#include "base/byte_size.h"
#include "cli/command.h"
#include "cli/stop_signals.h"
#include "comm/device_turn.h"
#include "comm/mpi/thread_count.h"
#include "remote/server.h"

namespace halognn {
namespace {

struct ServeArguments {
  ComputeOptions compute;
  std::optional<Count> quota;
};

void run_server(const ServeArguments& arguments, Job& job) {
  Console console(false);
  Communicator& servers = job.own_side();
  const ThreadChoice choice = start_threads(servers, arguments.compute.threads);
  const DeviceOptions& device = arguments.compute.device;
  if (!choice.warning.empty() && device.kind == DeviceKind::cpu && servers.is_root())
    console.note("warning: for the server, " + choice.warning);
  const DeviceTurn turn = take_device_turn(servers, device);
  if (!turn.warning.empty() && servers.is_root())
    console.note("warning: among the servers, " + turn.warning);
  for (const ClientUsage& usage :
       serve(job.world(), job.clients(), {device, arguments.quota, stop_requested}, turn.turn)) {
    if (usage.failed || usage.answers == 0) continue;
    console.note(
        fmt::format("served rank {}: {} in, {} out in {} answers, and at most {} of buffers",
                    usage.rank, format_bytes(usage.bytes_received), format_bytes(usage.bytes_sent),
                    usage.answers, format_bytes(usage.peak_bytes)));
  }
}

}  // namespace

Command serve_command(CLI::App& app) {
  const auto arguments = std::make_shared<ServeArguments>();
  CLI::App& parser = *app.add_subcommand(
      "serve",
      "Lend this rank's device to the job's ranks that have --device remote\n"
      "Clients go to the job's servers in turn, and a server runs one client's operations at a "
      "time. It opens no file and no port, and chooses the kernels and the precision for all its "
      "clients. All ranks must run the same build.");
  Settings settings = arguments->compute.settings();
  // Its clients exchange their rows themselves.
  std::erase_if(settings, [](const Setting& setting) { return setting.key == "gpu-exchange"; });
  add_settings(parser, settings);
  parser.get_option("--device")
      ->type_name("{cpu,cuda}")
      ->description("The device to lend")
      ->check([](const std::string& name) {
        return is_one_of(name, {"remote"}) ? "a server needs a device of its own; use cpu or cuda"
                                           : "";
      });
  add_byte_size(parser, "--quota", arguments->quota,
                "The most that each client's buffers may take, such as 8G");
  finish_help(parser,
              "mpirun -np 1 halognn train data.h5 -o run --device remote : -np 1 halognn serve "
              "--device cuda",
              {"device", "quota"});
  return {.parser = &parser, .serve = [arguments](Job& job) { run_server(*arguments, job); }};
}

}  // namespace halognn
