#include "datasets/input/csv_reader.h"

#include <csv.h>

#include "base/error.h"

namespace halognn {
namespace {

constexpr unsigned char lenient = CSV_REPALL_NL;
constexpr unsigned char strict = lenient | CSV_STRICT | CSV_STRICT_FINI;

void free_parser(csv_parser* parser) {
  csv_free(parser);
  delete parser;
}

Count count_line_ends(std::string_view text) {
  Count ends = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && text.substr(at, 2) != "\r\n")) ++ends;
  }
  return ends;
}

}  // namespace

CsvParser::CsvParser(char separator, Count first_line, std::string name)
    : parser_(new csv_parser, free_parser),
      name_(std::move(name)),
      separator_(separator),
      line_(first_line) {
  csv_init(parser_.get(), name_.empty() ? lenient : strict);
  csv_set_delim(parser_.get(), separator);
  csv_set_blk_size(parser_.get(), 1 << 14);  // Its buffer grows by this, and does not double.
}

void CsvParser::end_cell(void* text, std::size_t size, void* self) noexcept {
  CsvParser& parser = *static_cast<CsvParser*>(self);
  if (size == 0 && parser.separator_ == ' ') return;
  const std::string_view cell(static_cast<const char*>(text), size);
  if (parser.has_quotes_) parser.lines_within_row_ += count_line_ends(cell);
  Rows& rows = parser.open_;
  rows.bytes_.insert(rows.bytes_.end(), cell.begin(), cell.end());
  rows.starts_.push_back(static_cast<std::uint32_t>(rows.bytes_.size()));
}

void CsvParser::end_row(int terminator, void* self) noexcept {
  CsvParser& parser = *static_cast<CsvParser*>(self);
  Rows& rows = parser.open_;
  const auto cells = static_cast<std::uint32_t>(rows.starts_.size() - 1);
  const bool follows_return = std::exchange(parser.after_carriage_return_, terminator == '\r');
  if (follows_return && terminator == '\n' && cells == rows.first_cells_.back()) return;
  rows.first_cells_.push_back(cells);
  rows.lines_.push_back(parser.line_);
  parser.line_ += 1 + std::exchange(parser.lines_within_row_, 0);
}

void CsvParser::reject(std::string_view problem) const {
  throw InputError(
      "{}, line {}: {}; put a cell that holds quotes in quotes, and write its own as \"\", not as "
      "\\\"",
      name_, line_ + lines_within_row_, problem);
}

void CsvParser::feed(std::string_view text) {
  has_quotes_ |= text.find('"') != std::string_view::npos;
  const auto take = [&](std::size_t bytes) {
    text.remove_prefix(csv_parse(parser_.get(), text.data(), bytes, end_cell, end_row, this));
  };
  for (take(text.size()); !text.empty(); take(text.size())) {
    if (csv_error(parser_.get()) != CSV_EPARSE) throw std::bad_alloc();
    if (parser_->quoted != 0) reject("a quoted cell goes on after its closing quote");
    // A quote within an unquoted cell, as in 5" disk, can only be itself.
    csv_set_opts(parser_.get(), lenient);
    take(1);
    csv_set_opts(parser_.get(), strict);
  }
}

void CsvParser::parse(std::string_view text, Rows& rows) {
  if (!text.empty()) {
    feed(text);
  } else if (csv_fini(parser_.get(), end_cell, end_row, this) != 0) {
    reject("a quote opens and never closes");
  }
  const std::uint32_t first_open = open_.first_cells_.back();
  const std::uint32_t first_byte = open_.starts_[first_open];
  const std::size_t unfinished =
      parser_->entry_pos + (open_.bytes_.size() - first_byte) + (open_.starts_.size() - first_open);
  if (unfinished > longest_record_bytes)
    reject(fmt::format("the row is longer than {} bytes", longest_record_bytes));

  rows.first_cells_.resize(1);
  rows.lines_.clear();
  if (open_.size() == 0) return;
  rows.bytes_.assign(open_.bytes_.begin() + first_byte, open_.bytes_.end());
  rows.starts_.assign(open_.starts_.begin() + first_open, open_.starts_.end());
  for (std::uint32_t& start : rows.starts_) start -= first_byte;
  std::swap(rows, open_);
}

CsvReader::CsvReader(TextStream text, char separator, Count first_line)
    : text_(std::move(text)),
      parser_(separator, first_line, text_.name()),
      worker_([this] { read_ahead(); }) {}

CsvReader::~CsvReader() {
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  changed_.notify_one();
  worker_.join();
}

void CsvReader::read_ahead() {
  for (bool last = false; !last; changed_.notify_one()) {
    Slot& slot = slots_[filled_ % depth];
    {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return closing_ || filled_ - released_ < depth; });
      if (closing_) return;
    }
    try {
      const std::string_view block = text_.take();
      parser_.parse(block, slot.rows);
      slot.last = block.empty();
    } catch (...) {
      slot.failure = std::current_exception();
    }
    last = slot.last || slot.failure;
    const std::lock_guard lock(mutex_);
    ++filled_;
  }
}

const Rows* CsvReader::next() {
  if (ended_) return nullptr;
  std::unique_lock lock(mutex_);
  released_ = taken_;
  changed_.notify_one();
  changed_.wait(lock, [&] { return filled_ > taken_; });
  const Slot& slot = slots_[taken_++ % depth];
  ended_ = slot.last || slot.failure;
  if (slot.failure) std::rethrow_exception(slot.failure);
  return &slot.rows;
}

}  // namespace halognn
