// What 'import' and 'fetch' share: their last steps' flags, and writing and describing the result.
#pragma once

#include "base/files/pending_output.h"
#include "cli/command.h"
#include "datasets/import_options.h"
#include "graph/dataset.h"

namespace halognn {

struct DatasetOutput {
  std::filesystem::path path;
  bool replace = false;
  std::optional<Count> memory_bytes;

  void add_flags(CLI::App& parser, ImportOptions& options);
  // `make` gets a folder for its temporary files.
  void write(Console& console, const Inputs& inputs,
             const std::function<Dataset(const std::filesystem::path&)>& make) const;
};

}  // namespace halognn
