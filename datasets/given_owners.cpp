#include "datasets/given_owners.h"

#include <fmt/ranges.h>

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/input/line_reader.h"
#include "datasets/input/npy.h"

namespace halognn {

std::vector<PartId> read_owners(const std::filesystem::path& path, Count nodes, Count parts,
                                const Notify& notify) {
  std::vector<PartId> owners;
  const auto add = [&](Count part, const auto& place) {
    if (part < 0 || part >= parts)
      throw InputError("{}: {} is not a part; number them from 0 to {}, or raise --parts", place(),
                       part, parts - 1);
    owners.push_back(narrow<PartId>(part));
  };
  if (lower_case(path.extension().string()) == ".npy") {
    const NpyArray array(path, FileBytes(path));
    array.require_one_each(nodes, "part", "nodes");
    for (const Count part : array.integers())
      add(part, [&] { return fmt::format("{}, row {}", path.string(), owners.size()); });
  } else {
    LineReader lines({path});
    for (Fields fields; std::ssize(owners) <= nodes && lines.next_words(fields, '#', " \t,;");) {
      const double part = parse_number(fields[0]).value_or(0.5);
      if (fields.size() != 1 || part != std::trunc(part) || !(std::abs(part) < 1e9)) {
        throw InputError(
            "{}: {} is not one whole number; give only each node's part, in the dataset's order, "
            "and start other lines with #",
            lines.place(), quote(fmt::to_string(fmt::join(fields, " "))));
      }
      add(static_cast<Count>(part), [&] { return lines.place(); });
    }
  }
  if (std::ssize(owners) != nodes) {
    throw InputError(
        "{} lists {} parts than the dataset's {} nodes; give one for each, in its order",
        path.string(), std::ssize(owners) < nodes ? "fewer" : "more", nodes);
  }
  std::vector<bool> used(parts);
  for (const PartId part : owners) used[part] = true;
  if (const auto unused = std::find(used.begin(), used.end(), false); unused != used.end())
    notify(fmt::format("warning: {} gives no node to part {}; parts count from 0", path.string(),
                       unused - used.begin()));
  return owners;
}

}  // namespace halognn
