#include "cli/dataset_output.h"

#include "base/files/pending_output.h"
#include "base/memory/budget.h"
#include "cli/reports.h"
#include "graph/dataset_file.h"

namespace halognn {

void DatasetOutput::add_flags(CLI::App& parser, ImportOptions& options) {
  add_output(parser, path, replace, "The dataset to write, such as data.h5");
  parser.add_flag("--undirected", options.undirected,
                  "Make each edge run both ways, and merge repeats\n"
                  "Repeats in one direction add their weights, and both directions then get the "
                  "larger sum. Edges that differ in type or in features are not merged.");
  const auto set_split = [&options](const std::string& text) {
    options.split = numbers_in(text, not_negative);
    const double total = std::accumulate(options.split.begin(), options.split.end(), 0.0);
    if (options.split.size() != 3 || total > 1 + 1e-6 || options.split[0] == 0) {
      throw InputError(
          "give a training, a validation and a test share that add up to 1 at most, such as "
          "0.6,0.2,0.2");
    }
  };
  add_setting(parser,
              {"split",
               {"FLOAT,...", set_split},
               "Shares of the examples for training, validation and testing, such as 0.6,0.2,0.2\n"
               "It replaces the data's own split. Each class is divided by a hash of the seed and "
               "the ids, so few examples change their split when a table grows. An edge stays with "
               "its reverses and repeats."});
  add_memory(parser, memory_bytes);
  add_seed(parser, options.seed, "Fixes a drawn split and random features");
}

void DatasetOutput::write(Console& console, const Inputs& inputs,
                          const std::function<Dataset(const std::filesystem::path&)>& make) const {
  PendingOutput output(path, PendingOutput::Kind::file, replace, inputs);
  const MemoryBudget budget(memory_bytes, output.path().parent_path());
  const DatasetSummary summary = write_dataset(output.path(), make(output.path().parent_path()));
  output.commit();
  console.result(to_text(summary));
  for (const std::string& advice : advice_on(summary)) console.note(advice);
}

}  // namespace halognn
