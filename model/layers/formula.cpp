// A layer that the user has written as a formula.
// Tensors, after convs.LAYER: NAME.weight and NAME.bias for each name that it gives, and PyTorch's
// statistics for a batch_norm. So a matching PyTorch module's weights fit.
#include "program/formula.h"

#include "model/layer.h"

namespace halognn {
namespace {

Value formula(Builder& model, const LayerShape& shape, Value /*x*/) {
  const LayerSpec& spec = shape.spec;
  return build_formula(model, {spec.formula, model.layer(), spec.formula_origin},
                       {shape.outputs, spec.dropout, spec.skip == SkipKind::identity});
}

}  // namespace

LayerType formula_layer() { return {"formula", formula, {"formula"}}; }

}  // namespace halognn
