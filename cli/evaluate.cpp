// halognn evaluate
#include "predict/evaluate.h"

#include "cli/command.h"
#include "cli/score_report.h"

namespace halognn {

Command evaluate_command(CLI::App& app) {
  struct Arguments : ApplyOptions {
    bool json = false;
  };
  const auto options = std::make_shared<Arguments>();
  CLI::App& parser =
      *app.add_subcommand("evaluate",
                          "Score a saved model on a labelled dataset\n"
                          "It scores each split. Without a split, it scores `all` labelled "
                          "examples, and separately the `unseen` nodes, from which the model "
                          "did not learn. A class that the model lacks counts as wrong.");
  add_model_and_data(parser, *options);
  parser.add_flag(
      "--json", options->json,
      "Print JSON\nIt has `scores` and `baseline`, as the `summary.json` of a run does.");
  finish_help(parser, "halognn evaluate run data.h5 --json", {"json"});
  return {.parser = &parser,
          .run_on_ranks =
              [options](Console& console, Communicator& ranks) {
                const ModelScores scores = evaluate_model(ranks, *options, console.notifier());
                console.result(options->json ? to_json_text(scores) : to_text(scores));
              },
          .device = &options->compute.device};
}

}  // namespace halognn
