#include "datasets/tables/table.h"

#include <numeric>

#include "base/error.h"
#include "datasets/tables/body_reader.h"

namespace halognn {
namespace {

// Spreadsheets pad a header with empty cells.
ColumnNames without_padding(ColumnNames cells) {
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool is_number_row(const ColumnNames& cells) { return std::ranges::all_of(cells, is_number_cell); }

}  // namespace

std::string Batch::place(Count row) const { return fmt::format("{} {}", origin(), line(row)); }

void Batch::require_ids(std::span<const Count> columns) const {
  for (const Count column : columns) {
    if (typed_ != nullptr && places_[column] >= 0) typed_->require_ids(places_[column]);
  }
}

Table::Table(TableRequest request, const Notify& notify)
    : request_(std::move(request)),
      notify_(notify),
      shards_(request_.paths, request_.scratch_parent, notify),
      typed_files_(request_.wants_index) {
  first_ = open_next();
  if (!first_)
    throw InputError("{} holds no rows; give a table with a header", request_.paths[0].name);
  name_ = first_->file->file.name;
  title_ = first_->layout.title;
  separator_ = first_->layout.separator;
  if (const std::optional<TypedReader>& typed = first_->typed) {
    columns_ = first_->layout.cells;
    typed_columns_ = typed->columns();
    index_ = typed->index();
    if (request_.numbered && std::ranges::any_of(columns_, is_column_number)) {
      throw InputError(
          "{} has columns that are named by numbers, so a number may be a name or a place; give "
          "the columns other names",
          name_);
    }
  } else {
    decide_on_header();
  }
  own_columns_ = std::ssize(columns_);
  if (index_ == own_columns_) columns_.emplace_back(row_index_name);
  places_.resize(own_columns_);
  std::iota(places_.begin(), places_.end(), 0);
  for (const std::string& key : shards_.folder_keys()) {
    const auto is_key = [&](const std::string& name) { return folded(name) == folded(key); };
    if (std::ranges::none_of(columns_, is_key)) columns_.push_back(key);
  }
}

std::string Table::given_type(Count column) const {
  return column < std::ssize(typed_columns_) ? typed_columns_[column].given_type : "";
}

bool Table::can_be_read(Count column) const {
  return column >= std::ssize(typed_columns_) ||
         typed_columns_[column].type.value != ValueType::other;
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
  const bool only_numbers = is_number_row(columns_);
  const FirstRow first_row = request_.no_header ? FirstRow::like_the_rest : layout.first_row;
  if (request_.numbered && !layout.recognised && first_row == FirstRow::perhaps_names) {
    throw InputError(
        "{}, line {}: the row that starts with {} may be a header; if so give the columns by name, "
        "and if not pass --no-header",
        name_, layout.line, quote(columns_[0]));
  }
  skips_first_row_ = layout.recognised || first_row == FirstRow::names ||
                     !(request_.no_header || request_.numbered || only_numbers);
  has_header_ = skips_first_row_ && !only_numbers;
  if (skips_first_row_ && (request_.numbered || only_numbers))
    notify_(fmt::format("{}: line {} is a header, and is skipped", name_, layout.line));
  if (has_header_) return;
  if (!skips_first_row_ && !request_.no_header && !request_.numbered)
    notify_(fmt::format("{}: line {} holds only numbers, so it is a row", name_, layout.line));
  columns_ = layout.cells;
  for (std::size_t at = 0; at < columns_.size(); ++at) columns_[at] = std::to_string(at + 1);
}

std::optional<Table::Shard> Table::open_next() {
  while (opened_ < shards_.files().size()) {
    const ShardFile& file = shards_.files()[opened_++];
    if (is_typed_table(file.file.path)) return open_typed(file);
    if (auto shard = open_text(file)) return shard;
  }
  return std::nullopt;
}

Table::Shard Table::open_typed(const ShardFile& file) {
  TypedReader typed = typed_files_.open(file.file);
  Layout layout{.recognised = true, .first_row = FirstRow::names};
  for (const TypedColumn& column : typed.columns()) layout.cells.push_back(column.name);
  if (typed.index() == std::ssize(layout.cells) - 1 && layout.cells.back().empty())
    layout.cells.pop_back();
  return {&file, std::move(layout), std::nullopt, std::move(typed)};
}

std::optional<Table::Shard> Table::open_text(const ShardFile& file) {
  const bool is_later = own_columns_ > 0;
  const HeaderTest is_header = [&](const ColumnNames& cells) {
    const bool repeats =
        is_later && has_header_ && std::ssize(cells) >= own_columns_ &&
        std::equal(columns_.begin(), columns_.begin() + own_columns_, cells.begin());
    return !(request_.numbered && request_.no_header) && !is_number_row(cells) &&
           (repeats || request_.is_header(cells));
  };
  TextStream text(file.file);
  const std::string_view head = text.peek();
  Layout layout = find_layout(head, text.is_last_block(),
                              {is_header, request_.numbered, separator_, own_columns_});
  if (layout.cells.empty() && !text.is_last_block()) {
    throw InputError(
        "{}: no row ends within its first {} bytes; check its quotes, or save the features as .npy",
        text.name(), TextStream::block_bytes);
  }
  if (file.seems_prose && !(layout.recognised && layout.separator != ' ')) {
    notify_(fmt::format("passed over {}, which holds no table", text.name()));
    return std::nullopt;
  }
  if (layout.cells.empty()) return std::nullopt;
  if (file.needs_header && !layout.recognised) {
    throw InputError(
        "{} has no header, and is not named as the table's files are; end its name in .csv if it "
        "is one, or else name the table's files alone",
        text.name());
  }
  if (!layout.title.empty()) {
    notify_(fmt::format("{}: skipped what is above line {}, starting with {}", text.name(),
                        layout.line, quote(layout.title)));
  }
  text.skip(layout.offset);
  return Shard{&file, std::move(layout), std::move(text)};
}

std::vector<Count> Table::places_under(const Shard& shard) const {
  std::multimap<std::string, Count> own;  // Repeated names pair in order.
  for (const std::string& name : without_padding(shard.layout.cells))
    own.emplace(lower_case(name), std::ssize(own));
  std::vector<Count> places;
  for (Count column = 0; column < own_columns_; ++column) {
    const auto [found, end] = own.equal_range(lower_case(columns_[column]));
    if (found == end) break;
    places.push_back(found->second);
    own.erase(found);
  }
  return own.empty() && std::ssize(places) == own_columns_ ? places : std::vector<Count>{};
}

bool Table::continue_with(const Shard& shard, Batch& batch) {
  const Layout& layout = shard.layout;
  const bool headed =
      layout.recognised || (layout.first_row == FirstRow::names && !request_.no_header);
  if (headed && !skips_first_row_) {
    throw InputError("{}, line {}: this is a header, and {} has none; give every shard one",
                     batch.file_, layout.line, name_);
  }
  if (!headed && has_header_ && layout.first_row == FirstRow::perhaps_names) {
    throw InputError(
        "{}, line {}: the row that starts with {} may be a header; give the file that of {}",
        batch.file_, layout.line, quote(layout.cells[0]), name_);
  }
  if (headed && has_header_) batch.places_ = places_under(shard);
  const bool fits = std::ssize(layout.cells) >= own_columns_ &&
                    std::ssize(without_padding(layout.cells)) <= own_columns_;
  if (batch.places_.empty() || !fits) {
    throw InputError(
        "{}{}: its columns are not those of {}; give shards of one table, and join tables that "
        "describe the same nodes by their ids first",
        batch.file_, shard.typed ? "" : fmt::format(", line {}", layout.line), name_);
  }
  if (!headed && has_header_)
    notify_(fmt::format("{} has no header, so it takes that of {}", batch.file_, name_));
  // A file that is only a header serves those after it.
  if (headed && !layout.has_more_rows) {
    places_ = batch.places_;
    separator_ = layout.separator;
  }
  return headed;
}

void Table::add_further_columns(const Shard& shard, Batch& batch) const {
  const std::map<std::string, std::string>& values = shard.file->folder_values;
  for (Count column = own_columns_; column < std::ssize(columns_); ++column) {
    if (column == index_ && shard.typed && shard.typed->index() == column) {
      batch.places_.push_back(column);
      continue;
    }
    const auto value = values.find(columns_[column]);
    batch.places_.push_back(~std::ssize(batch.folder_values_));
    batch.folder_values_.push_back(value == values.end() ? "" : value->second);
  }
}

// Arrow gives the type null to a column that has no values in a file.
void Table::learn_types(const TypedReader& typed, const Batch& batch) {
  for (Count column = 0; column < std::min(own_columns_, std::ssize(typed_columns_)); ++column) {
    if (typed_columns_[column].given_type == "null")
      typed_columns_[column] = typed.columns()[batch.places_[column]];
  }
}

void Table::read(const BatchVisitor& visit, const FooterTest& is_data) {
  bool is_first = true;
  for (auto shard = std::exchange(first_, std::nullopt); shard; shard = open_next()) {
    Batch batch;
    batch.file_ = shard->file->file.name;
    batch.separator_ = shard->layout.separator;
    batch.places_ = places_;
    const bool headed =
        std::exchange(is_first, false) ? skips_first_row_ : continue_with(*shard, batch);
    add_further_columns(*shard, batch);
    if (std::optional<TypedReader>& typed = shard->typed) {
      learn_types(*typed, batch);
      for (batch.typed_ = &*typed; typed->next();) visit(batch);
    } else if (std::optional<TextStream>& text = shard->text) {
      BodyReader(std::move(batch), headed ? without_padding(shard->layout.cells) : ColumnNames{},
                 own_columns_, visit)
          .read(std::move(*text), shard->layout.line, is_data, notify_);
    }
  }
}

}  // namespace halognn
