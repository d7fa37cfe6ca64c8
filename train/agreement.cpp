#include "train/agreement.h"

#include <fmt/ranges.h>

#include "base/error.h"

namespace halognn {

void require_agreement(Communicator& ranks, const TrainOptions& options) {
  const auto text = [](auto value) { return fmt::to_string(value); };
  const std::vector<std::pair<const char*, std::string>> settings{
      {"--model", options.architecture.model},
      {"--layers", text(options.architecture.layers)},
      {"--hidden", text(options.architecture.hidden)},
      {"--dropout", text(options.regularisation.dropout)},
      {"--input-dropout", text(options.regularisation.input_dropout)},
      {"--seed", text(options.regularisation.seed)},
      {"--lr", text(options.optimiser.learning_rate)},
      {"--weight-decay", text(options.optimiser.weight_decay)},
      {"--epochs", text(options.schedule.epochs)},
      {"--eval-every", text(options.schedule.eval_every)},
      {"--patience", text(options.schedule.patience)},
      {"--metric", options.metric ? name_of(*options.metric) : "not given"},
      {"--class-weights",
       options.class_weights.balanced ? "balanced" : text(options.class_weights.listed)},
      {"--normalize", name_of(options.normalise)},
      {"--exchange", name_of(options.exchange.mode)},
      {"--delay", text(options.exchange.delay)},
      {"--delay-output", text(options.exchange.delay_output)},
      {"--wire", name_of(options.exchange.wire)}};
  std::string difference;
  for (const auto& [flag, mine] : settings) {
    const std::string roots = ranks.broadcast(mine);
    if (roots == mine || !difference.empty()) continue;
    difference =
        fmt::format("{} is {} on rank 0 but {} on rank {}", flag, roots, mine, ranks.rank());
  }
  ranks.together([&] {
    if (!difference.empty()) throw InputError("{}; give every rank the same value", difference);
  });
}

}  // namespace halognn
