// Downloads a dataset of the catalogue, unless the cache has it, and imports it.
#pragma once

#include "datasets/fetch/download.h"
#include "datasets/import_options.h"
#include "graph/dataset.h"

namespace halognn {

struct FetchOptions {
  std::string name;
  std::filesystem::path cache;  // Empty for the user's own.
  std::string mirror;           // An address under which the files lie by their own names.
  bool any_size = false;
  ImportOptions import;
};

// CACHE/NAME/FILE. A file that is already there is used, so a user without a network can put it
// there.
std::filesystem::path cached_file(const FetchOptions& options);

Dataset fetch_dataset(const FetchOptions& options, const DownloadProgress& progress,
                      const Notify& notify);

}  // namespace halognn
