#include "comm/mpi/stall_judge.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <span>

namespace halognn {
namespace {

// A host of many ranks should not fill the screen.
template <class Item>
std::string first_few(const std::vector<Item>& items) {
  const std::size_t shown = std::min<std::size_t>(items.size(), 4);
  return fmt::format("{}{}", fmt::join(std::span(items).first(shown), ", "),
                     shown < items.size() ? fmt::format(" and {} more", items.size() - shown) : "");
}

}  // namespace

std::string silence_of(const std::string& who, double seconds) {
  return fmt::format("no answer for {:g} s from {}, as when a rank is frozen or its link is cut",
                     seconds, who);
}

StallJudge::StallJudge(std::vector<std::string> names, double timeout_seconds)
    : names_(std::move(names)), timeout_seconds_(timeout_seconds), heard_(names_.size()) {}

void StallJudge::hear(Count rank, const Beat& beat) {
  heard_.at(rank) = {beat.wait.data(), now_};
  if (beat.has_worked) worked_at_ = now_;
}

std::optional<std::string> StallJudge::after(double seconds) {
  now_ += seconds;
  std::vector<Count> silent;
  std::vector<Count> blocked;
  double longest_silence = 0;
  for (Count rank = 0; rank < std::ssize(heard_); ++rank) {
    const double silence = now_ - heard_[rank].at;
    longest_silence = std::max(longest_silence, silence);
    // The ranks of one lost host were last heard at slightly different times.
    if (silence > timeout_seconds_ / 2) silent.push_back(rank);
    if (heard_[rank].wait.empty()) blocked.push_back(rank);
  }
  if (longest_silence > timeout_seconds_)
    return silence_of(named(silent), timeout_seconds_) + waits_apart_from(silent);
  const double patience = timeouts_while_answering * timeout_seconds_;
  if (now_ - worked_at_ <= patience) return std::nullopt;
  if (blocked.empty()) {
    return fmt::format("no message has arrived for {:g} s, as when a link between ranks is cut{}",
                       patience, waits_apart_from({}));
  }
  return fmt::format("no progress for {:g} s on {}, as when a disk or a pipe hangs{}", patience,
                     named(blocked), waits_apart_from(blocked));
}

std::string StallJudge::named(const std::vector<Count>& ranks) const {
  std::vector<std::string> names(ranks.size());
  std::ranges::transform(ranks, names.begin(), [&](Count rank) { return names_[rank]; });
  return first_few(names);
}

std::string StallJudge::waits_apart_from(const std::vector<Count>& culprits) const {
  std::map<std::string, std::vector<Count>> waiters;
  for (Count rank = 0; rank < std::ssize(heard_); ++rank) {
    if (!heard_[rank].wait.empty() && !std::ranges::binary_search(culprits, rank))
      waiters[heard_[rank].wait].push_back(rank);
  }
  std::string text;
  for (const auto& [wait, ranks] : waiters) {
    text += fmt::format("; {} {} waited for {}", ranks.size() == 1 ? "rank" : "ranks",
                        first_few(ranks), wait);
  }
  return text;
}

}  // namespace halognn
