#include "datasets/given_owners.h"

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/files/pending_output.h"
#include "base/numbers.h"
#include "datasets/input/line_reader.h"
#include "datasets/input/npy.h"
#include "datasets/owner_table.h"
#include "datasets/typed/typed_files.h"

namespace halognn {
namespace {

std::vector<PartId> owners_in_array(const OwnersRequest& request, Count nodes) {
  const NpyArray array(request.file.path, FileBytes(request.file.path));
  array.require_one_each(nodes, "part", "nodes");
  std::vector<PartId> owners;
  for (const Count part : array.integers()) {
    owners.push_back(part_in(request, std::to_string(part), [&] {
      return fmt::format("{}, row {}", request.file.name, owners.size());
    }));
  }
  return owners;
}

std::vector<PartId> owners_in_list(const OwnersRequest& request, Count nodes) {
  std::vector<PartId> owners;
  LineReader lines(request.file);
  for (Fields fields; std::ssize(owners) <= nodes && lines.next_words(fields, '#', " \t,;");)
    owners.push_back(
        part_in(request, fmt::to_string(fmt::join(fields, " ")), [&] { return lines.place(); }));
  if (std::ssize(owners) != nodes) {
    throw InputError(
        "{} lists {} parts than the dataset's {} nodes; give one for each, in its order",
        request.file.name, std::ssize(owners) < nodes ? "fewer" : "more", nodes);
  }
  return owners;
}

// A list starts with one number on a line.
bool is_list(const InputFile& file) {
  if (std::filesystem::is_directory(file.path) || is_typed_table(file.path)) return false;
  LineReader lines(file);
  Fields first;
  return !lines.next_words(first, '#') ||
         (first.size() == 1 &&
          parse_number(first[0].substr(0, first[0].find_last_not_of(",;") + 1)));
}

std::vector<PartId> owners_in(const OwnersRequest& request, const DatasetFile& dataset,
                              const Notify& notify) {
  const Count nodes = dataset.summary().nodes;
  if (lower_case(request.file.path.extension().string()) == ".npy")
    return owners_in_array(request, nodes);
  return is_list(request.file) ? owners_in_list(request, nodes)
                               : owners_in_table(request, dataset, notify);
}

}  // namespace

std::vector<PartId> read_owners(OwnersRequest request, const DatasetFile& dataset,
                                const Notify& notify) {
  // A pipe can be read only once.
  std::optional<ScratchFolder> scratch;
  if (std::filesystem::path& path = request.file.path; std::filesystem::is_other(path)) {
    const std::string bytes(
        std::istreambuf_iterator<char>(std::ifstream(path, std::ios::binary).rdbuf()), {});
    path = scratch.emplace(request.scratch_parent).path() / path.filename();
    OutputFile(path).write(bytes);
  }
  std::vector<PartId> owners = owners_in(request, dataset, notify);
  std::vector<bool> used(request.parts.value_or(std::ranges::max(owners) + 1));
  for (const PartId part : owners) used[part] = true;
  const Count unused = std::find(used.begin(), used.end(), false) - used.begin();
  if (unused == std::ssize(used)) return owners;
  const std::string gap = fmt::format("{} gives no node to part {}", request.file.name, unused);
  if (!request.parts)
    throw InputError(
        "{}; number the parts from 0 without gaps, or pass --parts {} to keep it empty", gap,
        used.size());
  notify(fmt::format("warning: {}; parts count from 0", gap));
  return owners;
}

}  // namespace halognn
