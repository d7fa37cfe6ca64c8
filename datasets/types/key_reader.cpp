#include "datasets/types/key_reader.h"

#include "base/error.h"
#include "base/numbers.h"
#include "datasets/input/marks.h"

namespace halognn {

void KeyReader::read(GlobalId source, const StoredRow& row, std::string_view id) {
  const auto place = [&] { return row.place_in(column_); };
  GlobalId target = targets_.ids.find(id);
  if (target == IdIndex::absent && is_missing(trimmed(id))) {
    if (blanks_++ == 0) first_blank_ = fmt::format("{}: {}", place(), quote(id));
    if (first_doubtful_.empty() && !is_surely_missing(trimmed(id)))
      first_doubtful_ = fmt::format("{}: {}", place(), quote(id));
    return;
  }
  has_words_ = has_words_ || !parse_number(id);
  if (target == IdIndex::absent) target = unknown_.meet(id, place);
  if (target != IdIndex::absent) edges_.add(source, target);
}

void KeyReader::finish(const Notify& notify) const {
  if (targets_.file.empty() && has_words_ && !first_doubtful_.empty()) {
    throw InputError(
        "{} may be an id, or mean none; leave such cells empty, or give the key's target a table "
        "of its ids",
        first_doubtful_);
  }
  unknown_.finish(edges_, notify);
  if (blanks_ > 0)
    notify(fmt::format("{} row(s) have a blank key, and so no such edge; the first is at {}",
                       blanks_, first_blank_));
}

}  // namespace halognn
