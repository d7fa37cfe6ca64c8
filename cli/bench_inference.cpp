// halognn bench inference
#include <nlohmann/json.hpp>

#include "base/byte_size.h"
#include "base/files/pending_output.h"
#include "bench/inference.h"
#include "cli/command.h"
#include "train/run_folder.h"

namespace halognn {
namespace {

struct InferenceArguments {
  InferenceOptions options;
  std::filesystem::path output;
  bool replace = false;
  bool json = false;
};

std::string inference_text(const InferenceReport& report) {
  std::string text = fmt::format("{} nodes, {} edges\n\n{:>6} {:>8} {:>11}  {}\n", report.nodes,
                                 report.edges, "tenant", "load s", "memory", "device");
  for (std::size_t rank = 0; rank < report.tenants.size(); ++rank) {
    const TenantFacts& facts = report.tenants[rank];
    text += fmt::format("{:>6} {:>8.2f} {:>11}  {} ({} thread(s) here)\n", rank, facts.load_seconds,
                        format_bytes(facts.peak_device_bytes), report.setups[rank].device,
                        report.setups[rank].threads);
  }
  text +=
      "\nat once tenant  runs median ms    p95 ms    p99 ms vertices/s slowdown up GB/s down GB/s "
      "output\n";
  for (const std::vector<TenantTimes>& round : report.rounds) {
    for (std::size_t rank = 0; rank < round.size(); ++rank) {
      const TenantTimes& times = round[rank];
      const TenantFacts& facts = report.tenants[rank];
      text += fmt::format(
          "{:>7} {:>6} {:>5} {:>9.2f} {:>9.2f} {:>9.2f} {:>10.0f} {:>8.2f} {:>7.2f} {:>9.2f} {}\n",
          round.size(), rank, times.runs, 1000 * times.median_seconds, 1000 * times.p95_seconds,
          1000 * times.p99_seconds, times.vertices_a_second,
          times.median_seconds / facts.alone.median_seconds, times.upload_bytes_a_second / 1e9,
          times.download_bytes_a_second / 1e9, times.error <= facts.tolerance ? "right" : "WRONG");
    }
  }
  return text;
}

nlohmann::ordered_json times_json(const TenantTimes& times, const TenantFacts& facts) {
  return {{"runs", times.runs},
          {"median_seconds", times.median_seconds},
          {"p95_seconds", times.p95_seconds},
          {"p99_seconds", times.p99_seconds},
          {"vertices_per_second", times.vertices_a_second},
          {"slowdown", times.median_seconds / facts.alone.median_seconds},
          {"upload_bytes_per_second", times.upload_bytes_a_second},
          {"download_bytes_per_second", times.download_bytes_a_second},
          {"error", times.error},
          {"correct", times.error <= facts.tolerance}};
}

std::string inference_json(const InferenceReport& report) {
  nlohmann::ordered_json json{
      {"nodes", report.nodes}, {"edges", report.edges}, {"correct", !report.first_wrong()}};
  for (std::size_t rank = 0; rank < report.tenants.size(); ++rank) {
    const TenantFacts& facts = report.tenants[rank];
    json["tenants"].push_back({{"device", report.setups[rank].device},
                               {"threads", report.setups[rank].threads},
                               {"load_seconds", facts.load_seconds},
                               {"peak_device_bytes", facts.peak_device_bytes},
                               {"available_device_bytes", facts.available_device_bytes},
                               {"tolerance", facts.tolerance},
                               {"alone", times_json(facts.alone, facts)}});
  }
  for (const std::vector<TenantTimes>& round : report.rounds) {
    nlohmann::ordered_json each;
    for (std::size_t rank = 0; rank < round.size(); ++rank)
      each.push_back(times_json(round[rank], report.tenants[rank]));
    json["rounds"].push_back({{"tenants", round.size()}, {"per_tenant", each}});
  }
  return json.dump(2) + '\n';
}

void run_inference(const InferenceArguments& arguments, Console& console, Communicator& ranks) {
  std::unique_ptr<PendingOutput> output;
  ranks.on_root([&] {
    if (!arguments.output.empty())
      output = std::make_unique<PendingOutput>(
          arguments.output, PendingOutput::Kind::file, arguments.replace,
          Inputs{model_path(arguments.options.run), arguments.options.dataset});
  });
  const InferenceReport report = bench_inference(ranks, arguments.options, console.notifier());
  ranks.on_root([&] {
    console.result(arguments.json ? inference_json(report) : inference_text(report));
    if (output) {
      OutputFile(output->path()).write(inference_json(report));
      output->commit();
    }
    if (const auto wrong = report.first_wrong()) {
      throw std::runtime_error(
          fmt::format("tenant {}'s output is wrong: it differs from the CPU's by {:.2g} of the "
                      "largest logit, and --tolerance is {:g}",
                      wrong->first, wrong->second, report.tenants[wrong->first].tolerance));
    }
  });
}

}  // namespace

Command bench_inference_command(CLI::App& bench) {
  const auto arguments = std::make_shared<InferenceArguments>();
  InferenceOptions& options = arguments->options;
  CLI::App& parser = *bench.add_subcommand(
      "inference",
      "Time a model's predictions on a device, alone and shared\n"
      "Each rank is a tenant, which loads the model and the whole graph. Each first runs alone, "
      "and then several run at once, after the method of Zhang et al. 2025. The table gives each "
      "tenant's latency, its slowdown over running alone, its transfer rates, and whether its "
      "output was right.");
  parser.add_option("run", options.run, "The folder that 'train' wrote")->required();
  parser.add_option("data", options.dataset, "A dataset")->required();
  add_output(parser, arguments->output, arguments->replace, "Also write the JSON to this file");
  parser.get_option("--output")->required(false);
  const auto read_tenants = [&options](const std::string& list) {
    for (const std::string_view text : pieces_of(list, ','))
      options.tenants.push_back(whole_in(text, 1, 1 << 20));
  };
  add_list_setting(parser,
                   {"tenants",
                    {"INT,...", read_tenants},
                    "How many run at once in each round (default: 1,2,4 and so on, then all)"});
  add_settings(
      parser,
      {{"seconds", field::number(options.seconds, not_negative),
        "The length of each round, in seconds"},
       {"tolerance", field::number(options.tolerance, not_negative),
        "The largest error of a right output (default: 0.0001, or 0.05 with 16 bits or TF32)\n"
        "It is relative to the largest logit of a float32 pass on the CPU, or to 1 if that is "
        "more. A wrong output gives exit status 1."}});
  add_settings(parser, options.compute.settings());
  parser.add_flag("--json", arguments->json, "Print JSON");
  finish_help(parser,
              "mpirun -np 4 --bind-to none halognn bench inference run data.h5 -o result.json",
              {"output", "seconds", "device"});
  return {.parser = &parser,
          .run_on_ranks = [arguments](
                              Console& console,
                              Communicator& ranks) { run_inference(*arguments, console, ranks); },
          .device = &options.compute.device};
}

}  // namespace halognn
