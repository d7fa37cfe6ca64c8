#include "datasets/types/column_union.h"

#include <cmath>
#include <set>

#include "base/error.h"
#include "datasets/features.h"

namespace halognn {

std::vector<Count> ColumnUnion::add(const FeatureNames& names, Count width,
                                    const std::string& file) {
  // The features of arrays have no names, and are never another table's.
  const FeatureNames own =
      names.names.empty() && width > 0 ? FeatureNames{{"--features"}, {width}} : names;
  std::set<std::string> taken;
  std::vector<Count> places;
  for (std::size_t at = 0; at < own.names.size(); ++at) {
    const std::string& name = own.names[at];
    const auto known = places_.find(name);
    const bool is_new =
        known == places_.end() || name == "--features" || !taken.insert(name).second;
    const std::size_t place = is_new ? firsts_.size() : known->second;
    if (is_new) {
      taken.insert(name);
      places_.emplace(name, place);
      firsts_.push_back(this->width());
      names_.add(name, own.widths[at]);
      blanks_.resize(blanks_.size() + own.widths[at], name.ends_with("=unknown") ? 1
                                                      : is_category(name)        ? 0
                                                                                 : NAN);
    } else if (names_.widths[place] != own.widths[at]) {
      throw InputError("{}: column {} has {} values, and {} in another table; rename one of them",
                       file, quote(name), own.widths[at], names_.widths[place]);
    }
    for (Count column = 0; column < own.widths[at]; ++column)
      places.push_back(firsts_[place] + column);
  }
  require_feature_width(this->width(), file);
  return places;
}

const std::string& ColumnUnion::name_at(Count feature) const {
  return names_.names[std::ranges::upper_bound(firsts_, feature) - firsts_.begin() - 1];
}

}  // namespace halognn
