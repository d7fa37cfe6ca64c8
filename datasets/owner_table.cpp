#include "datasets/owner_table.h"

#include <cmath>

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/ids/id_index.h"
#include "datasets/tables/table.h"

namespace halognn {
namespace {

constexpr PartId no_owner = UINT16_MAX;

struct OwnerColumns {
  std::vector<Count> id;
  std::vector<Count> part;
  std::vector<Count> type;
  bool is_id_named = !id.empty();
};

OwnerColumns owner_columns_named(const ColumnNames& names) {
  const auto columns_of = [&](const ColumnRole& role) {
    std::vector<Count> found;
    for (Count at = 0; at < std::ssize(names); ++at) {
      if (role.is_usual(names[at])) found.push_back(at);
    }
    return found;
  };
  return {columns_of(id_role("")),
          columns_of({.usual = {{"part", "partition", "partid", "partitionid", "owner", "shard"}}}),
          columns_of({.usual = {{"type", "nodetype"}}})};
}

// A column without a usual name counts if no other could be meant.
OwnerColumns owner_columns_of(const Table& table) {
  const ColumnNames& names = table.columns();
  OwnerColumns columns = owner_columns_named(names);
  if (columns.id.empty() && (table.has_header() ? is_row_index(names[0]) : names.size() == 2) &&
      names.size() <= 2)
    columns.id = {0};
  std::vector<Count> others;
  for (Count at = 0; at < std::ssize(names); ++at) {
    const auto is_among = [&](const std::vector<Count>& taken) {
      return std::ranges::count(taken, at) > 0;
    };
    if (!is_among(columns.id) && !is_among(columns.part) && !is_among(columns.type))
      others.push_back(at);
  }
  if (others.size() > 1) std::erase_if(others, [&](Count at) { return is_row_index(names[at]); });
  if (others.size() == 1 && columns.id.empty() != columns.part.empty())
    (columns.id.empty() ? columns.id : columns.part) = others;
  if (columns.id.size() == 1 && columns.part.size() == 1) return columns;
  throw InputError("{}: {}", table.name(),
                   names.size() == 1
                       ? "its one column has a header; remove that, or add a column named id"
                       : "it is not clear which columns have the ids and the parts; give it a "
                         "header that names one id and one part");
}

std::unique_ptr<Table> open_owner_table(const OwnersRequest& request, const Notify& notify) {
  const HeaderTest is_header = [](const ColumnNames& cells) {
    const OwnerColumns columns = owner_columns_named(cells);
    return cells.size() > 1 && !(columns.id.empty() && columns.part.empty()) &&
           !parse_number(cells.back());
  };
  TableRequest wanted{.paths = {request.file},
                      .scratch_parent = request.scratch_parent,
                      .is_header = is_header,
                      .wants_index = true};
  auto table = std::make_unique<Table>(wanted, notify);
  // Only pandas names a column of parts by a number, so any other such first row is data.
  if (!table->has_header() || is_typed_table(request.file.path) ||
      is_row_index(table->columns()[0]) || !parse_number(table->columns().back()))
    return table;
  wanted.no_header = wanted.numbered = true;
  return std::make_unique<Table>(wanted, notify);
}

class OwnerReader {
 public:
  OwnerReader(const OwnersRequest& request, const DatasetFile& dataset, OwnerColumns columns)
      : request_(request),
        dataset_(dataset),
        columns_(std::move(columns)),
        nodes_(dataset.read_node_data()),
        has_types_(!nodes_.types.empty() && columns_.type.size() == 1),
        owners_(nodes_.size(), no_owner) {
    for (GlobalId row = 0; row < nodes_.size(); ++row) ids_.insert(nodes_.scoped_id_of(row, row));
  }

  std::vector<PartId> read(Table& table) && {
    table.read(
        [&](const Batch& batch) {
          batch.require_ids(columns_.id);
          for (Count at = 0; at < batch.size(); ++at) add(batch, at);
        },
        [&](std::string_view text) { return ids_.find(text) != IdIndex::absent; });
    if (const GlobalId row = std::ranges::find(owners_, no_owner) - owners_.begin();
        row < nodes_.size())
      throw InputError("{} gives no part to {} node(s), such as {}; add a row for each",
                       table.name(), std::ranges::count(owners_, no_owner),
                       quote(nodes_.scoped_id_of(row, row)));
    if (!columns_.is_id_named && counts_up_ && !is_in_order_)
      throw InputError(
          "{} has a column that counts from 0, which may hold the nodes' ids or their places in "
          "{}; name it id if it has the ids, "
          "or else save the parts alone, without a header",
          table.name(), dataset_.path().string());
    return std::move(owners_);
  }

 private:
  [[nodiscard]] GlobalId row_of(const Batch& batch, Count at, std::string_view id) const {
    return ids_.find(has_types_ ? scoped_id(batch.cell(at, columns_.type[0]), id)
                                : std::string(id));
  }

  void add(const Batch& batch, Count at) {
    const std::string_view id = batch.cell(at, columns_.id[0]);
    GlobalId row = row_of(batch, at, id);
    // An array of ids and parts is often saved as floats.
    const double number = parse_number(id).value_or(NAN);
    if (row == IdIndex::absent && number == std::trunc(number) && std::abs(number) < 1e15 &&
        id.find('.') != std::string_view::npos)
      row = row_of(batch, at, fmt::format("{:.0f}", number));
    if (row == IdIndex::absent)
      throw InputError("{}: {} has no node {}{}", batch.place(at), dataset_.path().string(),
                       quote(id),
                       has_types_             ? fmt::format(" of type {}; correct one or the other",
                                                            quote(batch.cell(at, columns_.type[0])))
                       : nodes_.types.empty() ? "; correct the id, or remove the row"
                                              : "; add a column named type, with each node's type");
    counts_up_ &= number == static_cast<double>(rows_read_);
    is_in_order_ &= row == rows_read_++;
    const PartId part =
        part_in(request_, batch.cell(at, columns_.part[0]), [&] { return batch.place(at); });
    if (const PartId earlier = std::exchange(owners_[row], part);
        earlier != no_owner && earlier != part)
      throw InputError(
          "{}: node {} is in part {}, and an earlier row has it in part {}; give each node one "
          "part",
          batch.place(at), quote(id), part, earlier);
  }

  const OwnersRequest& request_;
  const DatasetFile& dataset_;
  OwnerColumns columns_;
  NodeData nodes_;
  bool has_types_;
  IdIndex ids_;
  std::vector<PartId> owners_;
  Count rows_read_ = 0;
  bool counts_up_ = true;
  bool is_in_order_ = true;
};

}  // namespace

PartId part_in(const OwnersRequest& request, std::string_view text,
               const std::function<std::string()>& place) {
  const double part = parse_number(text).value_or(-1);
  const Count parts = request.parts.value_or(request.most_parts);
  if (part >= 0 && part < static_cast<double>(parts) && part == std::trunc(part))
    return static_cast<PartId>(part);
  throw InputError("{}: {} is not a part; number them from 0 to {}{}", place(), quote(text),
                   parts - 1, request.parts ? ", or raise --parts" : " at most");
}

std::vector<PartId> owners_in_table(const OwnersRequest& request, const DatasetFile& dataset,
                                    const Notify& notify) {
  const std::unique_ptr<Table> table = open_owner_table(request, notify);
  const OwnerColumns columns = owner_columns_of(*table);
  notify(fmt::format("{}: column {} has the ids, and {} the parts", table->name(),
                     quote(table->columns()[columns.id[0]]),
                     quote(table->columns()[columns.part[0]])));
  return OwnerReader(request, dataset, columns).read(*table);
}

}  // namespace halognn
