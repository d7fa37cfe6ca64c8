// An array that grows at its end and is read in stretches. The MemoryBudget may put it on disk.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <stdexcept>
#include <type_traits>
#include <vector>

#include "base/files/scratch_file.h"
#include "base/memory/blocks.h"

namespace halognn {

class SpoolPage {
 public:
  explicit SpoolPage(std::span<const std::byte> bytes);
  SpoolPage(SpoolPage&&) = default;
  SpoolPage& operator=(SpoolPage&&) = delete;
  ~SpoolPage() { release(); }

  void read(Count offset, std::span<std::byte> bytes) const;
  void release();

 private:
  std::shared_ptr<ScratchFile> file_;  // Null if the bytes are held.
  Count slot_ = 0;
  std::vector<std::byte> held_;
};

// One thread at a time may change any of a process's spools.
template <class T>
class Spool {
  static_assert(std::is_trivially_copyable_v<T>);

 public:
  Spool() = default;
  explicit Spool(std::span<const T> values) { append(values); }
  explicit Spool(const Blocks<std::vector<T>>& blocks) {
    blocks([&](const std::vector<T>& block) { append(block); });
  }

  [[nodiscard]] Count size() const { return std::ssize(pages_) * page_values + std::ssize(tail_); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  void push_back(const T& value) {
    tail_.push_back(value);
    if (std::ssize(tail_) == page_values) end_page();
  }

  void append(std::span<const T> values) {
    while (!values.empty()) {
      const auto taken =
          values.first(std::min(page_values - std::ssize(tail_), std::ssize(values)));
      // Doubling could take it past a page.
      if (tail_.size() + taken.size() > page_values / 2) tail_.reserve(page_values);
      tail_.insert(tail_.end(), taken.begin(), taken.end());
      if (std::ssize(tail_) == page_values) end_page();
      values = values.subspan(taken.size());
    }
  }

  [[nodiscard]] std::vector<T> read(Count first, Count count) const {
    if (first < released_pages_ * page_values || first + count > size())
      throw std::out_of_range("a read passes a spool's end");
    std::vector<T> values(count);
    for (std::span<T> rest = values; !rest.empty();) {
      const Count page = first / page_values;
      const Count offset = first % page_values;
      const auto piece = rest.first(std::min(page_values - offset, std::ssize(rest)));
      if (page < std::ssize(pages_)) {
        pages_[page].read(offset * Count{sizeof(T)}, std::as_writable_bytes(piece));
      } else {
        std::copy_n(tail_.begin() + offset, piece.size(), piece.begin());
      }
      first += std::ssize(piece);
      rest = rest.subspan(piece.size());
    }
    return values;
  }
  [[nodiscard]] std::vector<T> read_all() const { return read(0, size()); }

  // They refer to this spool. Each has whole rows.
  [[nodiscard]] Blocks<std::vector<T>> blocks(Count columns = 1) const {
    return [this, step = rows_per_block(columns) * columns](const auto& visit) {
      for (Count first = 0; first < size(); first += step)
        visit(read(first, std::min(step, size() - first)));
    };
  }

  // Frees the values before `end`, which must not be read again.
  void release_before(Count end) {
    for (; released_pages_ < std::min(end / page_values, std::ssize(pages_)); ++released_pages_)
      pages_[released_pages_].release();
  }

  // Calls visit(index, value) on each.
  template <class Visit>
  void for_each(Visit visit) const {
    Count index = 0;
    blocks()([&](const std::vector<T>& values) {
      for (const T& value : values) visit(index++, value);
    });
  }

  // Calls change(value) on each.
  template <class Change>
  void update(Change change) {
    Spool changed;
    blocks()([&](std::vector<T> values) {
      for (T& value : values) change(value);
      changed.append(values);
      release_before(changed.size());
    });
    *this = std::move(changed);
  }

 private:
  static constexpr Count page_values = ScratchFile::slot_bytes / Count{sizeof(T)};

  void end_page() {
    pages_.emplace_back(std::as_bytes(std::span(tail_)));
    tail_.clear();
  }

  std::vector<SpoolPage> pages_;
  Count released_pages_ = 0;
  std::vector<T> tail_;
};

}  // namespace halognn
