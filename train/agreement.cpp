#include "train/agreement.h"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace halognn {

std::vector<std::pair<std::string, std::string>> shared_settings(const TrainOptions& options) {
  const auto text = [](const auto& value) { return fmt::to_string(value); };
  std::vector<std::pair<std::string, std::string>> settings{
      {"--layers", text(options.architecture.depth())},
      {"--input-dropout", text(options.regularisation.input_dropout)},
      {"--seed", text(options.regularisation.seed)},
      {"--lr", text(options.optimiser.learning_rate)},
      {"--weight-decay", text(options.optimiser.weight_decay)},
      {"--epochs", text(options.schedule.epochs)},
      {"--eval-every", text(options.schedule.eval_every)},
      {"--patience", text(options.schedule.patience)},
      {"--metric", options.metric.value_or("not given")},
      {"--class-weights",
       options.class_weights.balanced ? "balanced" : text(options.class_weights.listed)},
      {"--normalize", name_of(options.normalise)},
      {"--exchange", name_of(options.exchange.mode)},
      {"--delay", text(options.exchange.delay)},
      {"--delay-output", text(options.exchange.delay_output)},
      {"--wire", name_of(options.exchange.wire)}};
  for (const LayerSpec& spec : options.architecture.layers) {
    const nlohmann::ordered_json own = settings_of(spec);
    for (const auto& [key, value] : own.items())
      settings.emplace_back(flag_for_setting(key),
                            value.is_string() ? value.get<std::string>() : value.dump());
  }
  return settings;
}

FlagValues settings_by_flag(const TrainOptions& options) {
  FlagValues values;
  for (const auto& [flag, value] : shared_settings(options)) values[flag].push_back(value);
  return values;
}

void require_agreement(Communicator& ranks, const TrainOptions& options) {
  const auto mine = shared_settings(options);
  const auto roots = nlohmann::json::parse(ranks.broadcast(nlohmann::json(mine).dump()));
  ranks.together([&] {
    for (std::size_t at = 0; at < mine.size(); ++at) {
      const auto& [flag, value] = mine[at];
      if (const std::string theirs = roots.at(at).at(1); theirs != value) {
        throw InputError("{} is {} on rank 0 but {} on rank {}; give every rank the same value",
                         flag, theirs, value, ranks.rank());
      }
    }
  });
}

}  // namespace halognn
