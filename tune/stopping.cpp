#include "tune/stopping.h"

namespace halognn {
namespace {

// A run needs two evaluations before it shows any trend.
bool shows_trend(const Outcome& run, Count since) {
  return !run.curve.points.empty() && run.curve.points[0].epoch <= since;
}

// A score such as F1 can stand still for long while the loss falls. A loss that is already a small
// part of the first can fall by the same share for ever, so it must fall by more.
bool loss_fell(const Outcome& run, Count since, double share) {
  const double then = run.curve.at(since).loss;
  return then - run.curve.at(run.epochs).loss > share * std::max(then, run.curve.at(0).loss / 4);
}

}  // namespace

bool has_levelled_off(const Judge& judge, const Outcome& run) {
  constexpr Count shortest_wait = 70;
  const Count since = std::min(run.epochs * 3 / 5, run.epochs - shortest_wait);
  if (!shows_trend(run, since)) return false;
  const double now = run.curve.at(run.epochs).valid;
  const double gain = judge.merit(now) - judge.merit(run.curve.at(since).valid);
  return gain <= judge.noise(now) / 5 && !loss_fell(run, since, 0.02);
}

bool is_hopeless(const Judge& judge, const Outcome& run, const Outcome& leader) {
  const Count since = run.epochs / 2;
  if (run.epochs < fewest_judged_epochs || !shows_trend(run, since) || leader.curve.points.empty())
    return false;
  const double now = judge.merit(run.curve.at(run.epochs).valid);
  if (now >= judge.merit(leader.curve.at(run.epochs).valid) || loss_fell(run, since, 0.1))
    return false;
  const double hope = now + 2 * (now - judge.merit(run.curve.at(since).valid));
  const double goal = leader.scores.valid.value();
  return hope < judge.merit(goal) - judge.noise(goal);
}

}  // namespace halognn
