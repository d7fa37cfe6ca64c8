#include "datasets/columns/identifiers.h"

#include "base/fingerprint.h"
#include "base/numbers.h"
#include "base/text.h"

namespace halognn {

bool names_an_id(std::string_view column) {
  column = column.substr(0, column.find(':', 1));  // Neo4j appends the type.
  const auto is_letter = [](char byte) {
    return std::isalpha(static_cast<unsigned char>(byte)) != 0;
  };
  const auto is_capital = [](char byte) { return byte >= 'A' && byte <= 'Z'; };
  std::size_t start = column.size();
  while (start > 0 && is_letter(column[start - 1]) &&
         (start == column.size() || !is_capital(column[start]) || is_capital(column[start - 1])))
    --start;
  const std::string word = lower_case(column.substr(start));
  const auto ends_so = [&](const char* ending) { return word.ends_with(ending); };
  return word.ends_with("id") &&
         !is_one_of(word, {"aid", "bid", "grid", "kid", "lid", "mid", "raid", "void"}) &&
         std::ranges::none_of(
             std::array{"paid", "valid", "acid", "fluid", "liquid", "solid", "lipid", "covid",
                        "hybrid", "rapid", "humid", "thyroid", "centroid"},
             ends_so);
}

void IdWatch::see(const Cell& value) {
  if (!counts_ && kept() == most_) return;
  const std::string cell = value.text();
  if (counts_) {
    const double number = parse_number(cell).value_or(-1);
    if (rows_ == 0) first_ = number == 0 ? 0 : 1;
    counts_ = number == static_cast<double>(first_ + rows_++);
  }
  if (kept() < most_ && parse_number(cell) >= 0) hashes_.push_back(Fingerprint().add(cell).value());
}

bool IdWatch::counts_rows() const {
  // Fewer rows than this may count by chance.
  constexpr Count fewest_telling_rows = 8;
  return counts_ && rows_ >= fewest_telling_rows;
}

Count IdWatch::distinct() const {
  std::vector<std::uint64_t> sorted = hashes_;
  std::ranges::sort(sorted);
  return std::unique(sorted.begin(), sorted.end()) - sorted.begin();
}

}  // namespace halognn
