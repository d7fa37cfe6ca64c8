// halognn predict
#include "predict/predict.h"

#include <fmt/format.h>

#include "cli/command.h"

namespace halognn {
namespace {

void add_output_forms(CLI::App& parser, PredictOptions& options) {
  constexpr const char* group = "What to write";
  add_settings(
      parser,
      grouped(
          group,
          {{"probabilities", field::choice(options.form.probabilities, probabilities_names),
            "Add a column of probabilities for the positive one of two classes, or for all"},
           {"threshold", field::number(options.form.threshold, zero_to_one),
            "Predict the positive class, or each of several labels, from this probability on"},
           {"raw-ids", field::on_off(options.form.raw_ids),
            "Put no apostrophe before text that a spreadsheet could run\n"
            "Otherwise an id or a class that starts with `=`, `+`, `-` or `@` gets one, unless it "
            "is a number or a plain name such as `@ann`."}}));
  parser
      .add_option("--logits", options.logits,
                  "Also write the last layer's output to this .csv or .npy file\n"
                  "A table has the ids, and an array has float32 rows in the dataset's order. A "
                  "regression's logits are its predictions in standard deviations from the mean.")
      ->type_name("PATH")
      ->group(group);
  parser
      .add_option("--embeddings", options.embeddings,
                  "Also write the last hidden layer's output, in the same way\n"
                  "With types of node it covers all of them, type after type.")
      ->type_name("PATH")
      ->group(group);
}

void add_pair_flags(CLI::App& parser, PredictOptions& options) {
  TableOptions& tables = options.pairs.tables;
  CLI::Option* pairs =
      parser
          .add_option(
              "--pairs", tables.edges,
              "Score the pairs of nodes in this table\n"
              "It is read as a table of edges is. A model that reads edge features cannot do "
              "this: add the pairs to its edge table with blank labels, and import that.")
          ->type_name("PATH")
          ->allow_extra_args(false);
  for (CLI::Option* flag :
       {parser.add_option("--source-column", tables.source_column,
                          "The column of each pair's source"),
        parser.add_option("--target-column", tables.target_column,
                          "The column of each pair's target"),
        parser.add_flag("--no-header", options.pairs.no_header, "The table's first row is data"),
        parser.add_option("--encoding", options.pairs.encoding, "The table's encoding")})
    flag->needs(pairs)->group("The table of pairs");
  add_setting(parser,
              {"top", field::whole(options.top, 1, max_nodes),
               "Write this many of each node's best new links\n"
               "It needs the `dot` decoder, and searches on the CPUs whatever the device. Its "
               "time grows with the sources times the candidates."})
      ->excludes(pairs);
}

}  // namespace

Command predict_command(CLI::App& app) {
  const auto options = std::make_shared<PredictOptions>();
  CLI::App& parser =
      *app.add_subcommand("predict", "Write a model's predictions for nodes or for pairs of them");
  add_output(parser, options->output, options->replace,
             "The CSV file to write, or - for standard output");
  add_output_forms(parser, *options);
  add_pair_flags(parser, *options);
  add_model_and_data(parser, *options);
  finish_help(parser, "halognn predict run data.h5 -o classes.csv",
              {"output", "top", "pairs", "threshold"});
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
