// halognn predict
#include "train/predict.h"

#include <fmt/format.h>

#include "cli/command.h"

namespace halognn {

Command predict_command(CLI::App& app) {
  const auto options = std::make_shared<PredictOptions>();
  CLI::App& parser =
      *app.add_subcommand("predict", "Write every node's class, alone or under mpirun");
  add_example(parser, "halognn predict run data.h5 -o classes.csv --logits logits.npy");
  parser.add_option("run", options->run, "The folder that 'train' wrote")->required();
  parser.add_option("data", options->source, "A dataset or a folder of shards")->required();
  add_output(parser, options->output, options->replace, "The CSV file to write");
  parser.add_option("--logits", options->logits, "Also write all logits to this .npy file");
  parser.add_option("--embeddings", options->embeddings,
                    "Also write the last hidden layer to this .npy file");
  parser.add_flag("--raw-ids", options->raw_ids,
                  "Put no apostrophe before text that starts with = + - or @");
  add_compute(parser, options->compute);
  return {.parser = &parser,
          .run_on_ranks =
              [options](Console& console, Communicator& ranks) {
                const Count nodes = predict(ranks, *options, console.notifier());
                console.result(
                    fmt::format("wrote {} predictions to {}\n", nodes, options->output.string()));
              },
          .device = &options->compute.device};
}

}  // namespace halognn
