#include "datasets/ids/side_names.h"

#include <algorithm>

#include "base/text.h"
#include "datasets/input/line_reader.h"

namespace halognn {
namespace {

// Two of these may be roles within one set, as a buyer and a seller are.
bool is_a_person(std::string_view kind) {
  return is_one_of(kind, {"user", "customer", "client", "member", "reviewer", "author", "actor",
                          "director", "student", "patient", "visitor", "buyer", "reader", "person",
                          "driver", "player", "employee", "account"});
}

bool is_a_thing(std::string_view kind) {
  return is_one_of(
      kind, {"item",        "product",  "movie",   "film",     "book",     "song",     "track",
             "artist",      "album",    "video",   "game",     "article",  "paper",    "post",
             "page",        "business", "venue",   "merchant", "store",    "course",   "group",
             "tag",         "ad",       "app",     "anime",    "recipe",   "drug",     "disease",
             "gene",        "card",     "device",  "order",    "company",  "team",     "race",
             "event",       "category", "project", "repo",     "job",      "document", "word",
             "transaction", "playlist", "doctor",  "provider", "hospital", "shop",     "restaurant",
             "hotel",       "isbn",     "asin",    "sku",      "stockcode"});
}

bool are_synonyms(const IdSets& sets) {
  const auto both_among = [&](std::initializer_list<std::string_view> words) {
    return is_one_of(sets[0], words) && is_one_of(sets[1], words);
  };
  return sets[0] == sets[1] || both_among({"paper", "article", "document"}) ||
         both_among({"item", "product"}) || both_among({"movie", "film"}) ||
         both_among({"song", "track"});
}

}  // namespace

std::string kind_named_by(std::string_view column) {
  std::string name = lower_case(column);
  if (const std::size_t open = name.find("_id("); open != std::string::npos && name.back() == ')')
    return name.substr(open + 4, name.size() - open - 5);
  if (name == "uid" || name == "iid") return name == "uid" ? "user" : "item";
  for (const std::string_view ending : {"s", "idx", "index", "id"}) {
    if (name.ends_with(ending) && !name.ends_with("ss")) name.resize(name.size() - ending.size());
  }
  return std::string(trimmed(name, "#% _-"));
}

std::optional<IdSets> id_sets_of_columns(std::string_view source, std::string_view target) {
  const IdSets sets{kind_named_by(source), kind_named_by(target)};
  const bool declared =
      contains(lower_case(source), "_id(") && contains(lower_case(target), "_id(");
  const auto is_known = [](std::string_view kind) { return is_a_person(kind) || is_a_thing(kind); };
  const bool apart =
      !are_synonyms(sets) &&
      (declared || (std::ranges::all_of(sets, is_known) && std::ranges::any_of(sets, is_a_thing)));
  return apart ? std::optional(sets) : std::nullopt;
}

std::optional<IdSets> id_sets_of_comment(std::string_view comment) {
  Fields words;
  split_words(comment, words, "%# \t,;");
  if (words.empty() || !is_one_of(words[0], {"bip", "bipartite"})) return std::nullopt;
  return IdSets{"left", "right"};
}

std::optional<IdSets> sides_of(std::optional<IdSets> shows, const ImportOptions& options) {
  const std::vector<std::string>& earlier = options.earlier_sides;
  return earlier.size() == 2 ? IdSets{earlier[0], earlier[1]} : std::move(shows);
}

}  // namespace halognn
