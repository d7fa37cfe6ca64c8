// The mlp has one hidden layer, as wide as the rows. It reads the product of the two ends, entry by
// entry, as OGB's baselines do, and then each end and the pair's features.
#include "model/decoder.h"

#include "base/setting.h"

namespace halognn {

Decoder::Kind decoder_named(const std::string& name) {
  return static_cast<Decoder::Kind>(choice_in(name, {decoder_names.begin(), decoder_names.end()}));
}

Value decode_pairs(Builder& model, const Decoder& decoder, Value rows) {
  if (decoder.kind == Decoder::Kind::dot) return model.link_scores(rows);
  model.set_prefix("decoder.");
  const Count width = model.width(rows);
  const Value source = model.pair_end(rows, false);
  const Value target = model.pair_end(rows, true);
  std::vector terms{model.dense("product.", model.multiply(source, target), width)};
  if (decoder.ordered) {
    terms.push_back(model.dense("source.", source, width, false));
    terms.push_back(model.dense("target.", target, width, false));
  }
  if (decoder.features > 0)
    terms.push_back(model.dense("edge.", model.pair_features(decoder.features), width, false));
  const Value hidden = model.activate(model.add(terms), Nonlinearity::relu);
  const Value output = model.dense("out.", hidden, decoder.outputs);
  return decoder.of_links ? model.link_scores(output) : output;
}

}  // namespace halognn
