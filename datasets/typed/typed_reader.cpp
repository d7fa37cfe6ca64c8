#include "datasets/typed/typed_reader.h"

#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/shallow_json.h"

namespace halognn {
namespace {

constexpr Count most_batch_rows = 1 << 20;

// These two never leave early, so that they vectorise.
bool is_plain_ascii(const std::vector<char>& bytes) {
  signed char lowest = 1;
  for (const char byte : bytes) lowest = std::min(lowest, static_cast<signed char>(byte));
  return lowest > 0;
}

bool rises_from_zero(const std::vector<Count>& ends) {
  auto signs = static_cast<std::uint64_t>(ends[0]);
  for (std::size_t at = 1; at < ends.size(); ++at) {
    const auto end = static_cast<std::uint64_t>(ends[at]);
    signs |= end | (end - static_cast<std::uint64_t>(ends[at - 1]));
  }
  return signs >> 63 == 0;
}

ValueType value_type_in(const nlohmann::json& name) {
  const auto* found = std::ranges::find(value_type_names, name.get<std::string>());
  return found == value_type_names.end() ? ValueType::other
                                         : static_cast<ValueType>(found - value_type_names.begin());
}

TypedColumn typed_column_in(const nlohmann::json& column) {
  return {column.at("name"),
          {value_type_in(column.at("values")), column.at("list"), column.at("category")},
          column.at("given")};
}

}  // namespace

void TypedReader::require(bool is_sound) const {
  if (!is_sound) throw InputError("{} was cut short or damaged on its way from Python", name_);
}

// It grows only as its bytes arrive, whatever size it claims.
template <class Item>
void TypedReader::read_buffer(std::vector<Item>& items) {
  constexpr Count step = 1 << 20;
  Count bytes = 0;
  require(std::fread(&bytes, sizeof bytes, 1, stream_.get()) == 1 && bytes >= 0 &&
          bytes % Count{sizeof(Item)} == 0);
  const Count size = bytes / Count{sizeof(Item)};
  items.resize(std::min(size, std::ssize(items)));
  for (Count done = 0; done < size; done += step) {
    const auto count = narrow<std::size_t>(std::min(step, size - done));
    items.resize(std::max<std::size_t>(items.size(), done + count));
    require(std::fread(&items[done], sizeof(Item), count, stream_.get()) == count);
  }
}

template <class Use>
void TypedReader::read_message(const Use& use) try {
  std::vector<char> text;
  read_buffer(text);
  const nlohmann::json message = parse_shallow_json({text.data(), text.size()});
  if (message.contains("error"))
    throw InputError("{} {}", name_, message.at("error").get<std::string>());
  use(message);
} catch (const nlohmann::json::exception&) {
  require(false);
}

TypedReader::TypedReader(std::shared_ptr<std::FILE> stream, std::string name)
    : stream_(std::move(stream)), name_(std::move(name)) {
  read_message([&](const nlohmann::json& header) {
    for (const nlohmann::json& column : header.at("columns"))
      columns_.push_back(typed_column_in(column));
    if (!header.at("index").is_null()) index_ = header.at("index");
  });
  require(!index_ || (*index_ >= 0 && *index_ < std::ssize(columns_)));
  if (columns_.empty()) throw InputError("{} has no columns; give a table with some", name_);
  values_.resize(columns_.size());
}

bool TypedReader::next() {
  first_row_ += rows_;
  read_message([&](const nlohmann::json& batch) {
    batch.at("rows").get_to(rows_);
    for (std::size_t at = 0; at < columns_.size() && rows_ != 0; ++at)
      columns_[at].type.value = value_type_in(batch.at("values").at(at));
  });
  require(rows_ >= 0 && rows_ <= most_batch_rows);
  for (Count column = 0; column < std::ssize(columns_) && rows_ > 0; ++column) {
    Values& values = values_[column];
    read_buffer(values.nulls);
    read_buffer(values.ends);
    read_buffer(values.bytes);
    values.text_ends.clear();
    check(column);
    values.is_own_text =
        values.is_readable && values.nulls.empty() && Cell{.type = columns_[column].type}.is_text();
  }
  return rows_ > 0;
}

void TypedReader::check(Count column) {
  const CellType type = columns_[column].type;
  Values& values = values_[column];
  values.spoilt_row.reset();
  values.is_readable = type.value != ValueType::other;
  if (!values.is_readable) return;
  require(values.nulls.empty() || std::ssize(values.nulls) == rows_);
  if (!type.is_list && !type.has_text())
    return require(values.ends.empty() && std::ssize(values.bytes) == rows_ * type.width());
  require(std::ssize(values.ends) == rows_ && rises_from_zero(values.ends) &&
          values.ends.back() == std::ssize(values.bytes));
  if (!type.is_list && is_plain_ascii(values.bytes)) return;
  for (Count row = 0; row < rows_ && !values.spoilt_row; ++row) {
    const std::string_view bytes = cell(row, column).bytes;
    require(type.has_text() ? !type.is_list || bytes.empty() || bytes.back() == '\0'
                            : std::ssize(bytes) % type.width() == 0);
    if (type.has_text() && (!is_utf8(bytes) || (!type.is_list && contains(bytes, {"\0", 1}))))
      values.spoilt_row = row;
  }
  values.is_readable = !values.spoilt_row;
}

void TypedReader::reject(Count row, Count column, std::string_view problem) const {
  throw InputError("{}, row {}, column {}: it {}", name_, number_of(row),
                   quote(columns_[column].name), problem);
}

void TypedReader::refuse_unreadable(Count column) const {
  if (const std::optional<Count> row = values_[column].spoilt_row)
    reject(*row, column,
           "holds a NUL, or bytes that are not UTF-8; correct it, or pass --ignore-columns");
  throw InputError("{}: column {} has the type {}, which is not read; convert it, or use another",
                   name_, quote(columns_[column].name), quote(columns_[column].given_type));
}

void TypedReader::spell(Count column) const {
  constexpr Count longest_integer = 20;
  const Values& values = values_[column];
  const CellType type = columns_[column].type;
  std::string& texts = values.texts;
  values.text_ends.resize(rows_);
  if (type.value != ValueType::int64 || type.is_list || !values.nulls.empty()) {
    texts.clear();
    for (Count row = 0; row < rows_; ++row)
      values.text_ends[row] = std::ssize(texts.append(cell(row, column).text()));
    return;
  }
  // Most ids are such, and this spares a string for each.
  texts.resize(rows_ * longest_integer);
  char* next = texts.data();
  for (Count row = 0; row < rows_; ++row) {
    std::int64_t number = 0;
    std::memcpy(&number, &values.bytes[row * type.width()], sizeof number);
    next = std::to_chars(next, next + longest_integer, number).ptr;
    values.text_ends[row] = next - texts.data();
  }
}

void TypedReader::require_ids(Count column) const {
  const CellType type = columns_[column].type;
  if (type.is_list) reject(0, column, "is a list, and so no id; give each id a row of its own");
  const double exact = type.value == ValueType::float32 ? 0x1p24 : 0x1p53;
  for (Count row = 0; row < rows_ && type.has_floats(); ++row) {
    if (const Cell id = cell(row, column); id.is_text() || std::abs(id.number()) < exact) continue;
    reject(
        row, column,
        fmt::format("is a {} as large as {}, so ids may have merged; load them as integers or "
                    "strings",
                    value_type_names.at(static_cast<std::size_t>(type.value)), text(row, column)));
  }
}

}  // namespace halognn
