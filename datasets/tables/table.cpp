#include "datasets/tables/table.h"

#include <cstring>
#include <numeric>

#include "base/error.h"
#include "datasets/input/numbers.h"
#include "datasets/tables/stray_rows.h"
#include "graph/dataset.h"

namespace halognn {
namespace {

// Spreadsheets pad a header with empty cells.
ColumnNames without_padding(ColumnNames cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool is_number_row(const ColumnNames& cells) {
  return std::ranges::all_of(
      cells, [](const std::string& cell) { return parse_number(cell) || parse_number(cell, ','); });
}

std::vector<std::string> shards_in(const Source& source, const Notify& notify) {
  if (source.has({".xlsx", ".xls", ".ods", ".parquet"}) && !source.has({".csv", ".tsv"}))
    throw InputError("{} is a spreadsheet or Parquet, and not text; save it as CSV", source.name());
  if (!source.unlisted_folder().empty())
    throw InputError("{} is too deep in {}, or cannot be read; move it, or name the table's files",
                     source.unlisted_folder(), source.name());
  std::vector<std::string> members = source.members();
  if (source.kind() != Source::Kind::file && source.has({".csv", ".tsv"}))
    members = source.matching({".csv", ".tsv"});
  if (const auto others = source.members().size() - members.size(); others > 0)
    notify(fmt::format("warning: {} file(s) in {} are not .csv or .tsv, and are not read", others,
                       source.name()));
  if (members.empty()) throw InputError("{} holds no files; give a table's files", source.name());
  std::ranges::sort(members, [](const std::string& left, const std::string& right) {
    return strverscmp(left.c_str(), right.c_str()) < 0;
  });
  return members;
}

}  // namespace

std::string Batch::place(Count row) const { return fmt::format("{}, line {}", file_, line(row)); }

Table::Table(TableRequest request, const Notify& notify)
    : request_(std::move(request)), notify_(notify) {
  for (const InputFile& path : request_.paths) {
    Source& source = sources_.emplace_back(path, request_.scratch_parent);
    const std::vector<std::string> shards = shards_in(source, notify);
    source.unpack(shards);
    for (const std::string& member : shards) unopened_.emplace_back(&source, member);
  }
  first_ = open_next();
  if (!first_) throw InputError("{} holds no rows; give a table with a header", sources_[0].name());
  name_ = first_->text.name();
  decide_on_header();
}

void Table::decide_on_header() {
  const Layout& layout = first_->layout;
  columns_ = without_padding(layout.cells);
  if (layout.recognised && request_.no_header) {
    throw InputError(
        "{}, line {}: this is a header, but --no-header covers both tables; leave it out, and give "
        "the other's columns by number, as in --source-column 1 --target-column 2",
        name_, layout.line);
  }
  const bool told = request_.no_header || request_.numbered;
  has_header_ = layout.recognised || !(told || is_number_row(columns_));
  if (has_header_) return;
  if (!told) {
    notify_(fmt::format("{}: line {} holds only numbers, so it is a row{}", name_, layout.line,
                        columns_ == numbered_names(std::ssize(columns_))
                            ? "; if it is pandas's header, delete it"
                            : " and not a header"));
  }
  columns_ = layout.cells;
  for (std::size_t at = 0; at < columns_.size(); ++at) columns_[at] = std::to_string(at + 1);
}

std::optional<Table::Shard> Table::open_next() {
  const HeaderTest is_header = [&](const ColumnNames& cells) {
    return !request_.numbered && request_.is_header(cells) && !is_number_row(cells);
  };
  while (!unopened_.empty()) {
    const auto [source, member] = unopened_.front();
    unopened_.pop_front();
    if (std::filesystem::path(member).parent_path().string().find('=') != std::string::npos)
      notify_(fmt::format("warning: {}: a column that only the folder's name holds is not read",
                          source->name_of(member)));
    TextStream text(source->file(member));
    const std::string_view head = text.peek();
    const bool is_whole = head.size() + byte_order_mark.size() < TextStream::block_bytes;
    Layout layout = find_layout(head, is_whole, is_header);
    if (layout.cells.empty() && !is_whole) {
      throw InputError(
          "{}: no row ends within its first {} bytes; check its quotes, or save the features as "
          ".npy",
          text.name(), TextStream::block_bytes);
    }
    if (layout.cells.empty()) continue;
    if (!layout.title.empty()) {
      notify_(fmt::format("{}: skipped what is above line {}, starting with {}", text.name(),
                          layout.line, quote(layout.title)));
    }
    text.skip(layout.offset);
    return Shard{std::move(text), std::move(layout)};
  }
  return std::nullopt;
}

bool Table::continue_with(const Shard& shard, Batch& batch) const {
  if (!has_header_ && shard.layout.recognised) {
    throw InputError("{}, line {}: this is a header, and {} has none; give every shard one",
                     batch.file_, shard.layout.line, name_);
  }
  if (!has_header_) return false;
  if (!shard.layout.recognised) {
    notify_(fmt::format("{} has no header, so it takes that of {}", batch.file_, name_));
    return false;
  }
  ColumnNames own = without_padding(shard.layout.cells);
  for (std::string& name : own) name = lower_case(name);
  bool same = own.size() == columns_.size();
  for (std::size_t column = 0; same && column < columns_.size(); ++column) {
    const auto found = std::ranges::find(own, lower_case(columns_[column]));
    same = found != own.end();
    batch.places_[column] = found - own.begin();
    if (same) *found = std::string(1, '\0');  // No column has this name, so repeats pair in order.
  }
  if (!same) {
    throw InputError("{}, line {}: its columns are not those of {}; give shards of one table",
                     batch.file_, shard.layout.line, name_);
  }
  return true;
}

void Table::keep_rows(const ColumnNames& header, Count first_row, Batch& batch) const {
  const Rows& rows = *batch.rows_;
  const Count columns = std::ssize(columns_);
  batch.kept_.clear();
  for (Count row = first_row; row < rows.size(); ++row) {
    Count filled = rows.width(row);
    while (filled > 0 && rows.cell(row, filled - 1).empty()) --filled;
    if (filled == 0) continue;
    if (is_decoration(rows, row, batch.separator_) ||
        repeats_header(rows, row, header, batch.file_)) {
      if (batch.skipped_++ == 0) batch.first_skipped_line_ = rows.line(row);
      continue;
    }
    if (filled > columns || rows.width(row) < columns) {
      throw InputError(
          "{}, line {}: the row that starts with {} has {} cells for {} columns; give each column "
          "one, and put a cell that holds {:?} in quotes{}",
          batch.file_, rows.line(row), quote(rows.cell(row, 0)), rows.width(row), columns,
          batch.separator_,
          first_row == 1 && row == 1 && filled == columns + 1
              ? " (R's write.table needs row.names=FALSE)"
              : "");
    }
    batch.kept_.push_back(row);
  }
}

void Table::read(const std::function<void(const Batch&)>& visit) {
  bool is_first = true;
  for (auto shard = std::exchange(first_, std::nullopt); shard; shard = open_next()) {
    Batch batch;
    batch.file_ = shard->text.name();
    batch.separator_ = shard->layout.separator;
    batch.places_.resize(columns_.size());
    std::iota(batch.places_.begin(), batch.places_.end(), 0);
    const bool headed = std::exchange(is_first, false) ? has_header_ : continue_with(*shard, batch);
    const ColumnNames header = headed ? without_padding(shard->layout.cells) : ColumnNames{};
    CsvReader reader(std::move(shard->text), batch.separator_, shard->layout.line);
    Count first_row = headed ? 1 : 0;
    std::string total;
    while ((batch.rows_ = reader.next()) != nullptr) {
      if (batch.rows_->size() == 0) continue;
      keep_rows(header, std::exchange(first_row, 0), batch);
      visit(batch);
      if (const Count last = batch.size() - 1; last >= 0)
        total = names_a_total(batch.rows_->cell(batch.kept_[last], 0)) ? batch.place(last) : "";
    }
    if (batch.skipped_ > 0) {
      notify_(fmt::format(
          "{}: skipped {} comment(s), rule(s) or repeated header(s), the first on line {}",
          batch.file_, batch.skipped_, batch.first_skipped_line_));
    }
    if (!total.empty())
      notify_(fmt::format("warning: {} is read as data; if it is a total, delete it", total));
  }
}

}  // namespace halognn
