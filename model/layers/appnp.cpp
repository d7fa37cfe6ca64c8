// APPNP (Gasteiger et al. 2019), as PyTorch Geometric's MLP followed by its APPNP. Such layers are
// linear, and the last of a run of them spreads its output by personalised PageRank.
// From z = h, that repeats z = (1 - alpha) S z + alpha h for each hop, where S is gcn's sum.
// Tensors, after lins.LAYER: weight and bias.
#include "model/layer.h"

namespace halognn {
namespace {

Value appnp(Builder& model, const LayerShape& shape, Value x) {
  Value spread = model.dense("", x, shape.outputs);
  const Count hops = shape.ends_run ? with_defaults(shape.spec).hops.value() : 0;
  if (hops == 0) return spread;
  const Value kept = model.affine(spread, shape.spec.alpha);
  for (Count hop = 0; hop < hops; ++hop) {
    spread = model.add({kept, model.sum(model.affine(spread, 1 - shape.spec.alpha),
                                        SumRule::Loops::exactly_one, SumRule::Scaling::symmetric)});
  }
  return spread;
}

}  // namespace

LayerType appnp_layer() {
  return {.name = "appnp",
          .forward = appnp,
          .settings = {"hops", "alpha"},
          .module = "lins",
          .usual_hops = 10};
}

}  // namespace halognn
