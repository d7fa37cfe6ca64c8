// halognn bench kernels
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "bench/kernels.h"
#include "cli/command.h"

namespace halognn {
namespace {

struct BenchArguments {
  KernelBenchOptions options;
  Configuration model;
  bool json = false;
};

std::string table_of(const std::string& title, const std::vector<Measurement>& rows,
                     const MachinePeaks& peaks, bool with_total) {
  std::string text =
      fmt::format("\n{:<34}{:>10}{:>10}{:>8}  {}\n", title, "ms", "floor", "ratio", "floor set by");
  const auto add_line = [&](const std::string& name, double seconds, double floor,
                            const char* limit) {
    text += fmt::format("  {:<32}{:>10.2f}{:>10.2f}{:>8.1f}{}\n", name, 1000 * seconds,
                        1000 * floor, seconds / floor, limit);
  };
  double seconds = 0;
  double floor = 0;
  for (const Measurement& row : rows) {
    const bool by_memory = row.bytes / peaks.bytes_a_second >= row.flops / peaks.flops;
    add_line(row.name, row.seconds, row.floor_seconds(peaks), by_memory ? "  memory" : "  flops");
    seconds += row.seconds;
    floor += row.floor_seconds(peaks);
  }
  if (with_total) add_line("all", seconds, floor, "");
  return text;
}

std::string bench_text(const KernelReport& report) {
  const MachinePeaks& peaks = report.peaks;
  return fmt::format(
             "{} thread(s) with {}: at best {:.0f} GFLOP/s and {:.1f} GB/s\n{} nodes, {} edges\n",
             report.setup.threads, peaks.instruction_set, peaks.flops / 1e9,
             peaks.bytes_a_second / 1e9, report.dataset.nodes, report.dataset.edges) +
         table_of(fmt::format("one sum at width {}", report.width), report.aggregations, peaks,
                  false) +
         table_of("a hidden layer's three products", report.products, peaks, false) +
         table_of("an epoch", report.epoch, peaks, true);
}

std::string bench_json(const KernelReport& report) {
  nlohmann::ordered_json json{{"device", report.setup.device},
                              {"threads", report.setup.threads},
                              {"instruction_set", report.peaks.instruction_set},
                              {"peak_flops", report.peaks.flops},
                              {"peak_bytes_per_second", report.peaks.bytes_a_second},
                              {"nodes", report.dataset.nodes},
                              {"edges", report.dataset.edges},
                              {"width", report.width}};
  for (const auto& [key, rows] : {std::pair("aggregations", report.aggregations),
                                  {"products", report.products},
                                  {"epoch", report.epoch}}) {
    for (const Measurement& row : rows) {
      json[key].push_back({{"name", row.name},
                           {"seconds", row.seconds},
                           {"floor_seconds", row.floor_seconds(report.peaks)},
                           {"flops", row.flops},
                           {"bytes", row.bytes}});
    }
  }
  return json.dump(2) + '\n';
}

}  // namespace

Command bench_kernels_command(CLI::App& bench) {
  const auto arguments = std::make_shared<BenchArguments>();
  KernelBenchOptions& options = arguments->options;
  CLI::App& parser =
      *bench.add_subcommand("kernels",
                            "Time the CPU's kernels and each step of an epoch\n"
                            "It first measures peak flops and memory bandwidth. Each time stands "
                            "beside its floor: the longer of its flops at the peak rate and its "
                            "bytes at the peak bandwidth, with each operand moved once.");
  parser.add_option("dataset", options.dataset, "A dataset file (default: a stand-in for arxiv)");
  StackOptions defaults;
  record_settings(parser, defaults.settings(), arguments->model.flags);
  add_setting(parser, input_dropout_setting(options.regularisation.input_dropout));
  parser.callback([arguments] {
    arguments->model.read_first({});
    arguments->options.architecture = arguments->model.architecture({}, true);
  });
  add_settings(parser, options.compute.settings());
  // The empty group hides them, since only a CPU is measured.
  for (const char* flag : {"--device", "--gpu-math", "--gpu-kernel", "--gpu-exchange"})
    parser.get_option(flag)->group("");
  add_setting(parser, {"repeats", field::whole(options.repeats, 1, 1000),
                       "How many times to run each, for the median"});
  parser.add_flag(
      "--ablate", options.ablate,
      "Also time plain loops and 1 to 64 source blocks, as in DistGNN's Figures 3 and 4");
  parser.add_flag("--json", arguments->json, "Print JSON");
  finish_help(parser, "halognn bench kernels data.h5 --layers 3 --hidden 256",
              {"model", "hidden", "layers", "json"});
  return {.parser = &parser, .run_on_ranks = [arguments](Console& console, Communicator& ranks) {
            const KernelReport report =
                bench_kernels(ranks, arguments->options, console.notifier());
            console.result(arguments->json ? bench_json(report) : bench_text(report));
          }};
}

}  // namespace halognn
