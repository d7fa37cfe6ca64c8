#include "base/trace.h"

#include <fmt/format.h>

#include <array>
#include <nlohmann/json.hpp>

namespace halognn {
namespace {

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

Count Trace::begin(Kind kind, std::string_view name) {
  if (is_full() || (kind == Kind::wait && open_spans_ == 0)) return -1;
  ++open_spans_;
  auto known = names_.find(name);
  if (known == names_.end()) known = names_.emplace(name, std::ssize(names_)).first;
  events_.push_back({kind, known->second, clock_.seconds(), 0});
  return std::ssize(events_) - 1;
}

std::string Trace::finish(Count rank, const std::string& rank_name) {
  constexpr std::array kind_names{"stage", "step", "wait"};
  std::vector<std::string> names(names_.size());
  for (const auto& [name, number] : names_) names[number] = json_string(name);
  std::string text = fmt::format(
      R"({{"name":"process_name","ph":"M","pid":{0},"tid":{0},"args":{{"name":{1}}}}},)"
      "\n"
      R"({{"name":"process_sort_index","ph":"M","pid":{0},"tid":{0},"args":{{"sort_index":{0}}}}})",
      rank, json_string(rank_name));
  // Both ends are rounded, and not the length, so that events still nest.
  const auto microseconds = [](double seconds) { return static_cast<Count>(seconds * 1e6); };
  for (const auto [kind, name, begin, end] : events_) {
    fmt::format_to(std::back_inserter(text),
                   ",\n"
                   R"({{"name":{0},"cat":"{1}","ph":"X","ts":{2},"dur":{3},"pid":{4},"tid":{4}}})",
                   names[name], kind_names.at(static_cast<std::size_t>(kind)), microseconds(begin),
                   microseconds(end) - microseconds(begin), rank);
  }
  *this = {};
  return text;
}

}  // namespace halognn
