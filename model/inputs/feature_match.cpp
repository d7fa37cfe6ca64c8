#include "model/inputs/feature_match.h"

#include <map>
#include <set>

#include "base/error.h"

namespace halognn {
namespace {

std::string column_of(const std::string& name) {
  return is_category(name) ? name.substr(0, name.find('=')) : name;
}

// Names match in any case, but for a category of one letter and names that only case tells apart.
class MatchingKeys {
 public:
  explicit MatchingKeys(const std::vector<std::string>& wanted) {
    for (const std::string& name : wanted) spellings_[folded(name)].insert(name);
  }

  std::string operator()(const std::string& name) const {
    if (name.size() > 1 && name[name.size() - 2] == '=')
      return folded(column_of(name)) + name.substr(name.size() - 2);
    const auto found = spellings_.find(folded(name));
    return found != spellings_.end() && found->second.size() > 1 ? name : folded(name);
  }

 private:
  std::map<std::string, std::set<std::string>> spellings_;
};

Features rearranged(const DenseMatrix& all, const std::vector<Count>& columns) {
  DenseMatrix chosen{std::ssize(columns)};
  chosen.values.reserve(all.values.size() / all.columns * columns.size());
  for (Count first = 0; first < std::ssize(all.values); first += all.columns) {
    for (const Count column : columns)
      chosen.values.push_back(column == FeatureMatch::zeros ? 0 : all.values[first + column]);
  }
  return chosen;
}

Features rearranged(const SparseMatrix& all, const std::vector<Count>& columns) {
  std::vector<std::int32_t> places(all.columns, -1);
  for (std::int32_t place = 0; place < std::ssize(columns); ++place) {
    if (columns[place] != FeatureMatch::zeros) places[columns[place]] = place;
  }
  SparseMatrix chosen{.columns = std::ssize(columns)};
  std::vector<std::pair<std::int32_t, float>> entries;
  for (Count row = 0; row < all.rows(); ++row) {
    entries.clear();
    for (Count at = all.offsets[row]; at < all.offsets[row + 1]; ++at) {
      if (places[all.indices[at]] >= 0)
        entries.emplace_back(places[all.indices[at]], all.values[at]);
    }
    std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [place, value] : entries) {
      chosen.indices.push_back(place);
      chosen.values.push_back(value);
    }
    chosen.offsets.push_back(std::ssize(chosen.values));
  }
  return chosen;
}

}  // namespace

FeatureMatch match_features(const std::vector<std::string>& wanted, Count width,
                            const FeatureNames& given, Count given_width, const std::string& source,
                            const char* flag) {
  const auto require_width = [&](Count found) {
    if (found == width) return;
    throw InputError("{} has {} {}, but the model takes {}; give data with the same columns",
                     source, found, contains(flag, "edge") ? "edge features" : "features", width);
  };
  if (wanted.empty() || given.names.empty() || wanted == given.names) {
    require_width(given_width);
    return {};
  }
  const MatchingKeys matching_key(wanted);
  // Repeated names pair in order.
  std::multimap<std::string, std::pair<Count, Count>> ranges;
  std::set<std::string> given_columns;
  for (Count at = 0, first = 0; at < std::ssize(given.widths); first += given.widths[at++]) {
    ranges.emplace(matching_key(given.names[at]), std::pair(first, at));
    given_columns.insert(folded(column_of(given.names[at])));
  }
  FeatureMatch match;
  std::set<std::string> categorical;
  for (const std::string& name : wanted) {
    if (is_category(name) && !name.ends_with("=unknown"))
      categorical.insert(folded(column_of(name)));
    if (const auto [found, end] = ranges.equal_range(matching_key(name)); found != end) {
      const auto [first, at] = found->second;
      for (Count column = 0; column < given.widths[at]; ++column)
        match.columns.push_back(first + column);
      ranges.erase(found);
    } else if (is_category(name) && given_columns.contains(folded(column_of(name)))) {
      match.columns.push_back(FeatureMatch::zeros);
    } else {
      throw InputError(
          "{} lacks the feature {}, which the model was trained on; import it as the training data "
          "was, with that column in {}, or the same --seed",
          source, quote(name), is_category(name) ? "--categorical" : flag);
    }
  }
  require_width(std::ssize(match.columns));
  for (const auto& [key, range] : ranges) {
    const std::string& name = given.names[range.second];
    if (!categorical.contains(folded(column_of(name)))) continue;
    if (!is_category(name)) {
      throw InputError(
          "{} has numbers in {}, where the model was trained on categories; import it "
          "with that column in --categorical",
          source, quote(name));
    }
    match.unseen.push_back(name);
  }
  return match;
}

void rearrange(Features& features, const FeatureMatch& match) {
  if (match.columns.empty()) return;
  features = std::visit([&](const auto& all) { return rearranged(all, match.columns); }, features);
}

}  // namespace halognn
