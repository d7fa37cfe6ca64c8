// halognn predict
#include "predict/predict.h"

#include <fmt/format.h>

#include "cli/command.h"

namespace halognn {

Command predict_command(CLI::App& app) {
  const auto options = std::make_shared<PredictOptions>();
  CLI::App& parser =
      *app.add_subcommand("predict", "Write predictions for nodes or pairs, alone or under mpirun");
  add_example(parser, "halognn predict run data.h5 -o classes.csv --logits logits.npy");
  add_output(parser, options->output, options->replace,
             "The CSV file to write, or - for standard output");
  constexpr NumberRange shares{"from 0 to 1",
                               [](double value) { return value >= 0 && value <= 1; }};
  add_settings(parser,
               {{"probabilities", field::choice(options->form.probabilities, probabilities_names),
                 "Add a column for the positive one of two classes, or for all"},
                {"threshold", field::number(options->form.threshold, shares),
                 "Predict the positive class, or a label, from this probability on"}});
  TableOptions& tables = options->pairs.tables;
  CLI::Option* pairs =
      parser.add_option("--pairs", tables.edges, "A table of the sources and targets to score")
          ->allow_extra_args(false);
  parser.add_option("--source-column", tables.source_column, "Of that table")->needs(pairs);
  parser.add_option("--target-column", tables.target_column, "Of that table")->needs(pairs);
  parser.add_flag("--no-header", options->pairs.no_header, "Its first row is data")->needs(pairs);
  parser.add_option("--encoding", options->pairs.encoding, "Of its text")->needs(pairs);
  add_setting(parser, {"top", field::whole(options->top, 1, max_nodes),
                       "Write this many of each node's best new links"})
      ->excludes(pairs);
  parser.add_option("--logits", options->logits, "Also write all logits to this .npy or .csv file");
  parser.add_option("--embeddings", options->embeddings,
                    "Also write the last hidden layer to this .npy or .csv file");
  parser.add_flag("--raw-ids", options->form.raw_ids,
                  "Put no apostrophe before text that a spreadsheet could run");
  add_model_and_data(parser, *options);
  return {.parser = &parser,
          .run_on_ranks =
              [options](Console& console, Communicator& ranks) {
                if (options->output == "/dev/stdout") options->output = "-";
                options->standard_output = [&](std::string_view text) { console.data(text); };
                const Count rows = predict(ranks, *options, console.notifier());
                if (options->output == "-") return;
                console.result(
                    fmt::format("wrote {} predictions to {}\n", rows, options->output.string()));
              },
          .device = &options->compute.device};
}

}  // namespace halognn
