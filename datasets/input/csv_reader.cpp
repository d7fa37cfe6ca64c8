#include "datasets/input/csv_reader.h"

#include <algorithm>
#include <utility>

#include "base/error.h"

namespace halognn {
namespace {

bool is_padding(char byte) { return byte == ' ' || byte == '\t'; }

Count count_line_ends(std::string_view text) {
  Count ends = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\n' || (text[at] == '\r' && text.substr(at, 2) != "\r\n")) ++ends;
  }
  return ends;
}

}  // namespace

void Rows::append(const Rows& from, Count row) {
  for (Count column = 0; column < from.width(row); ++column) {
    const std::string_view text = from.cell(row, column);
    bytes_.insert(bytes_.end(), text.begin(), text.end());
    starts_.push_back(narrow<std::uint32_t>(bytes_.size()));
  }
  first_cells_.push_back(narrow<std::uint32_t>(starts_.size() - 1));
  lines_.push_back(from.line(row));
  quoted_.push_back(from.quoted_[row]);
}

CsvParser::CsvParser(char separator, Count first_line, std::string name)
    : name_(std::move(name)), separator_(separator), line_(first_line) {}

void CsvParser::start_cell(std::string_view& text) {
  const char byte = text.front();
  if (byte == '"') {
    row_starts_with_quote_ |= state_ == State::before_row;
    state_ = State::in_quotes;
  } else if (state_ == State::before_row && (byte == '\n' || byte == '\r')) {
    end_row(byte);
  } else if (byte == separator_ || !is_padding(byte)) {
    state_ = State::in_plain_cell;
    return take_plain(text);
  }
  text.remove_prefix(1);
}

// A quote within an unquoted cell, as in 5" disk, can only be itself.
void CsvParser::take_plain(std::string_view& text) {
  const auto* end =
      std::find_if(text.begin(), text.end(), [this](char byte) { return ends_cell(byte); });
  open_.bytes_.insert(open_.bytes_.end(), text.begin(), end);
  if (end != text.end()) end_cell(*end++);
  text = {end, text.end()};
}

void CsvParser::take_quoted(std::string_view& text) {
  const std::size_t quote = text.find('"');
  const std::string_view taken = quote == std::string_view::npos ? text : text.substr(0, quote + 1);
  open_.bytes_.insert(open_.bytes_.end(), taken.begin(), taken.end());
  text.remove_prefix(taken.size());
  if (quote == std::string_view::npos) return;
  quote_at_ = open_.bytes_.size() - open_.starts_.back() - 1;
  state_ = State::after_quote;
}

void CsvParser::take_after_quote(std::string_view& text) {
  const char byte = text.front();
  text.remove_prefix(1);
  if (ends_cell(byte)) return end_cell(byte);
  const std::size_t size = open_.bytes_.size() - open_.starts_.back();
  if (byte == '"' && quote_at_ + 1 == size) {
    state_ = State::in_quotes;  // Two stand for one.
    return;
  }
  open_.bytes_.push_back(byte);
  if (is_padding(byte)) return;
  if (!name_.empty()) reject("a quoted cell goes on after its closing quote");
  quote_at_ = size;
  if (byte != '"') state_ = State::in_quotes;
}

void CsvParser::end_cell(char terminator) {
  std::vector<char>& bytes = open_.bytes_;
  const std::size_t start = open_.starts_.back();
  if (state_ == State::after_quote) {
    bytes.resize(start + quote_at_);
    lines_within_row_ += count_line_ends({bytes.data() + start, quote_at_});
  }
  while (state_ == State::in_plain_cell && bytes.size() > start && is_padding(bytes.back()))
    bytes.pop_back();
  if (bytes.size() > start || separator_ != ' ' || state_ == State::after_quote)
    open_.starts_.push_back(static_cast<std::uint32_t>(bytes.size()));
  state_ = State::before_cell;
  if (terminator != separator_) end_row(terminator);
}

void CsvParser::end_row(char terminator) {
  state_ = State::before_row;
  Rows& rows = open_;
  const auto cells = static_cast<std::uint32_t>(rows.starts_.size() - 1);
  const bool follows_return = std::exchange(after_carriage_return_, terminator == '\r');
  if (follows_return && terminator == '\n' && cells == rows.first_cells_.back()) return;
  rows.first_cells_.push_back(cells);
  rows.lines_.push_back(line_);
  rows.quoted_.push_back(std::exchange(row_starts_with_quote_, false) ? 1 : 0);
  line_ += 1 + std::exchange(lines_within_row_, 0);
}

void CsvParser::reject(std::string_view problem) const {
  throw InputError(
      "{}, line {}: {}; put a cell that holds quotes in quotes, and write its own as \"\", not as "
      "\\\"",
      name_, line_ + lines_within_row_, problem);
}

void CsvParser::parse(std::string_view text, Rows& rows) {
  if (text.empty() && state_ == State::in_quotes && !name_.empty())
    reject("a quote opens and never closes");
  if (text.empty() && state_ != State::before_row) end_cell('\n');
  while (!text.empty()) {
    switch (state_) {
      case State::in_plain_cell:
        take_plain(text);
        break;
      case State::in_quotes:
        take_quoted(text);
        break;
      case State::after_quote:
        take_after_quote(text);
        break;
      default:
        start_cell(text);
    }
  }
  const std::uint32_t first_open = open_.first_cells_.back();
  const std::uint32_t first_byte = open_.starts_[first_open];
  const std::size_t unfinished =
      (open_.bytes_.size() - first_byte) + (open_.starts_.size() - first_open);
  if (unfinished > longest_record_bytes)
    reject(fmt::format("the row is longer than {} bytes", longest_record_bytes));
  if (open_.starts_.size() - first_open > most_fields)
    reject(fmt::format("the row has more than {} cells", most_fields));
  if (open_.bytes_.size() - open_.starts_.back() > longest_cell_bytes)
    reject(fmt::format("a cell is longer than {} bytes", longest_cell_bytes));

  rows.first_cells_.resize(1);
  rows.lines_.clear();
  rows.quoted_.clear();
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
