#include "datasets/fetch/fetch.h"

#include <cstdlib>

#include "base/error.h"
#include "base/files/folder_lock.h"
#include "base/files/pending_output.h"
#include "base/random.h"
#include "datasets/fetch/catalogue.h"
#include "datasets/import.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

fs::path default_cache() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != 0)
    return fs::path(cache) / "halognn";
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != 0)
    return fs::path(home) / ".cache/halognn";
  throw InputError("HOME is not set, so there is no cache folder; name one with --cache");
}

void require_size(const CatalogueEntry& entry, const RawDataset& raw, const fs::path& file,
                  bool any_size, const Notify& notify) {
  const Count nodes = raw.dataset.nodes.size();
  if (nodes == entry.nodes && raw.edges.size() == entry.edges) return;
  const std::string difference =
      fmt::format("{} has {} nodes and {} edges, but {} should have {} and {}", file.string(),
                  nodes, raw.edges.size(), entry.name, entry.nodes, entry.edges);
  // Sources differ on whether the Proteins count includes the mirrored edges.
  const bool only_doubtful = entry.speed_only && nodes == entry.nodes;
  if (!any_size && !only_doubtful)
    throw InputError("{}; pass --any-size to accept it, or delete it to download it again",
                     difference);
  notify("warning: " + difference);
}

// The sizes are DistGNN's: 256 classes, and the first nodes for training, test and validation.
void add_random_task(Dataset& dataset, const CatalogueEntry& entry, std::uint64_t seed) {
  constexpr Count classes = 256;
  constexpr std::array<std::pair<Split, Count>, 3> sizes{
      {{Split::train, 1'000'000}, {Split::test, 500'000}, {Split::valid, 5'000}}};
  NodeData& nodes = dataset.nodes;
  Random random(seed);
  for (std::int32_t& label : nodes.labels) label = narrow<std::int32_t>(random.below(classes));
  dataset.class_names = numbered_names(classes);
  Count row = 0;
  for (const auto& [split, size] : sizes) {
    const Count end = std::min(row + divide_up(size * nodes.size(), entry.nodes), nodes.size());
    for (; row < end; ++row) nodes.add_to(split, row);
  }
}

const CatalogueEntry& entry_for(const FetchOptions& options) {
  return *std::ranges::find(catalogue(), options.name, &CatalogueEntry::name);
}

// More than the edges take as plain text, and the features as floats or as compressed text.
Count most_bytes_of(const CatalogueEntry& entry) {
  return (Count{16} << 20) + 48 * entry.edges + 6 * entry.nodes * entry.features;
}

}  // namespace

fs::path cached_file(const FetchOptions& options) {
  const CatalogueEntry& entry = entry_for(options);
  return (options.cache.empty() ? default_cache() : options.cache) / entry.name / entry.file_name();
}

Dataset fetch_dataset(const FetchOptions& options, const DownloadProgress& progress,
                      const Notify& notify) {
  const CatalogueEntry& entry = entry_for(options);
  ImportOptions import = options.import;
  import.source = cached_file(options);
  const fs::path folder = import.source.parent_path();
  import.drop_weights = true;
  import.labels.as_given = true;
  if (entry.speed_only) import.random_features = entry.features;
  if (!entry.has_split && import.split.empty()) import.split = {0.6, 0.2, 0.2};

  require_node_memory(entry.nodes, std::string(entry.name));  // Before a download of hours.
  if (fs::exists(import.source)) {
    notify(fmt::format("using {}", import.source.string()));
  } else {
    const std::string address = options.mirror.empty()
                                    ? std::string(entry.address)
                                    : address_under(options.mirror, entry.file_name());
    const ScratchFolder can_write(folder);
    const FolderLock lock(folder);
    notify(fmt::format("downloading {} to {}", without_secrets(address), folder.string()));
    download(address, import.source,
             options.any_size ? std::nullopt : std::optional(most_bytes_of(entry)), progress,
             notify);
  }
  RawDataset raw;
  try {
    raw = read_raw_dataset(import, notify);
  } catch (const InputError& error) {
    throw InputError("{} (if it is damaged, delete {} to download it again)", error.what(),
                     import.source.string());
  }
  require_size(entry, raw, import.source, options.any_size, notify);
  if (entry.speed_only) {
    add_random_task(raw.dataset, entry, import.seed);
    notify("this graph has no features or labels; it gets random ones, which measure speed alone");
  }
  if (!entry.has_split)
    notify(
        "the file has no split, so one is drawn; scores on it do not compare with published ones");
  return finish_dataset(std::move(raw), import, notify);
}

}  // namespace halognn
