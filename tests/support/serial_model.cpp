#include "tests/support/serial_model.h"

#include <cmath>

#include "tests/support/dense_model.h"

namespace halognn {
namespace {

using Entry = std::function<double(Count row, Count column)>;
using EdgeTerm = std::function<double(Count edge, GlobalId source, Count column)>;

DenseTable table_of(Count rows, Count columns, const Entry& entry) {
  DenseTable table{rows, columns};
  for (Count at = 0; at < rows * columns; ++at) table.cells[at] = entry(at / columns, at % columns);
  return table;
}

double kept_factor(const Dropout& dropout, std::uint64_t row, Count column) {
  return dropout.keeps(dropout.row_key(static_cast<GlobalId>(row)), column)
             ? 1 / (1.0 - dropout.rate)
             : 0;
}

double activated(Nonlinearity kind, double x) {
  if (kind == Nonlinearity::gelu) return x * (1 + std::erf(x / std::sqrt(2))) / 2;
  if (kind == Nonlinearity::sigmoid) return 1 / (1 + std::exp(-x));
  if (kind == Nonlinearity::tanh) return std::tanh(x);
  if (x > 0 || kind == Nonlinearity::none) return x;
  return kind == Nonlinearity::elu ? std::expm1(x) : 0;
}

class SerialModel {
 public:
  SerialModel(const WholeDataset& dataset, const Architecture& architecture,
              const Regularisation& regularisation, const std::vector<double>& weights, Count epoch,
              const std::vector<DrawnFormula>& formulas)
      : dataset_(dataset),
        graph_(dataset.graph),
        nodes_(graph_.rows()),
        seed_(regularisation.seed),
        epoch_(epoch),
        shown_share_(architecture.additions.label_input) {
    for (const Parameter& parameter : parameters_of(architecture)) {
      const Count columns = parameter.shape.empty() ? 1 : parameter.shape.back();
      const auto start = weights.begin() + parameter.offset;
      tensors_[parameter.name] = {
          parameter.size() / columns, columns, {start, start + parameter.size()}};
    }
    x_ = dropped(features(), regularisation.input_dropout, 0);
    for (layer_ = 0; layer_ < architecture.depth(); ++layer_) {
      shape_ = architecture.shape_of(layer_);
      prefix_ = layer_prefix(architecture, layer_);
      stages_.push_back(x_);
      DenseTable y = formulas.empty() ? convolved() : evaluated(formulas[layer_]);
      if (shape_.spec.skip == SkipKind::identity)
        y = y + (tensors_.contains(prefix_ + "res.weight") ? linear(x_, "res.weight") : x_);
      prefix_ = skip_prefix(architecture, layer_);
      if (shape_.spec.skip == SkipKind::linear) y = y + biased(linear(x_, "weight"), "bias");
      if (layer_ == 0 && architecture.additions.degree_input)
        y = y + twin("degree_input.", degrees());
      if (layer_ == 0 && architecture.reads_labels()) y = y + twin("label_input.", labels());
      x_ = shape_.last ? y
                       : dropped(finished(y, norm_name(architecture, layer_) + '.'),
                                 shape_.spec.dropout, layer_ + 1);
    }
  }

  [[nodiscard]] double loss() const {
    double sum = 0;
    Count asked = 0;
    for (Count row = 0; row < nodes_; ++row) {
      if (!dataset_.nodes.is_in(Split::train, row) || is_shown(row)) continue;
      ++asked;
      // Some drawn formulas give logits whose exponentials would overflow.
      const auto logits = std::span(x_.cells).subspan(row * x_.columns, x_.columns);
      const double largest = std::ranges::max(logits);
      double total = 0;
      for (const double logit : logits) total += std::exp(logit - largest);
      sum += std::log(total) + largest - logits[dataset_.nodes.labels[row]];
    }
    return sum * ratio(1, asked);
  }

 private:
  [[nodiscard]] const DenseTable& tensor(const std::string& name) const {
    return tensors_.at(prefix_ + name);
  }

  [[nodiscard]] DenseTable features() const {
    if (width_of(dataset_.nodes.features) == 0) return table_of(nodes_, nodes_, std::equal_to());
    return feature_table(dataset_.nodes);
  }

  [[nodiscard]] bool is_shown(Count row) const {
    return dataset_.nodes.is_in(Split::train, row) &&
           Random(derive_key(seed_, SeedUse::shown_labels, epoch_, row)).uniform() < shown_share_;
  }

  [[nodiscard]] DenseTable labels() const {
    const Count classes = std::ssize(dataset_.class_names);
    return table_of(nodes_, classes + 1, [&](Count row, Count at) {
      return is_shown(row) && (at == classes || at == dataset_.nodes.labels[row]);
    });
  }

  [[nodiscard]] DenseTable degrees() const {
    return table_of(nodes_, 2, [&](Count row, Count at) {
      return std::log1p(at == 0 ? graph_.degree(row) : std::ranges::count(graph_.entries, row));
    });
  }

  // It leaves the layer's input and its shape changed, so it comes last.
  DenseTable twin(const std::string& prefix, const DenseTable& input) {
    prefix_ = prefix;
    x_ = input;
    shape_.inputs = input.columns;
    return convolved();
  }

  [[nodiscard]] DenseTable dropped(const DenseTable& x, float rate, Count site) const {
    const Dropout dropout{rate, derive_key(seed_, SeedUse::dropout, epoch_, site)};
    return table_of(nodes_, x.columns, [&](Count row, Count at) {
      return x(row, at) * kept_factor(dropout, row, at);
    });
  }

  [[nodiscard]] DenseTable biased(const DenseTable& x, const std::string& bias) const {
    const DenseTable& values = tensor(bias);
    return table_of(x.rows, x.columns,
                    [&](Count row, Count at) { return x(row, at) + values(0, at); });
  }
  [[nodiscard]] DenseTable linear(const DenseTable& x, const std::string& weight) const {
    return x * transpose(tensor(weight));
  }

  // Layer norm is batch norm on the transpose.
  static DenseTable standardised(const DenseTable& x) {
    DenseTable result = x;
    const auto size = static_cast<double>(x.rows);
    for (Count at = 0; at < x.columns; ++at) {
      double mean = 0;
      double variance = 0;
      for (Count row = 0; row < x.rows; ++row) mean += x(row, at) / size;
      for (Count row = 0; row < x.rows; ++row) variance += std::pow(x(row, at) - mean, 2) / size;
      for (Count row = 0; row < x.rows; ++row)
        result(row, at) = (x(row, at) - mean) / std::sqrt(variance + 1e-5);
    }
    return result;
  }

  [[nodiscard]] DenseTable normed(const DenseTable& x, bool batch, const std::string& norm) const {
    const DenseTable plain = batch ? standardised(x) : transpose(standardised(transpose(x)));
    const DenseTable& weight = tensors_.at(norm + "weight");
    const DenseTable& bias = tensors_.at(norm + "bias");
    return table_of(nodes_, x.columns, [&](Count row, Count at) {
      return plain(row, at) * weight(0, at) + bias(0, at);
    });
  }

  [[nodiscard]] DenseTable finished(DenseTable x, const std::string& norm) const {
    const bool batch = shape_.spec.norm == Norm::batch;
    if (shape_.spec.norm != Norm::none) x = normed(x, batch, batch ? norm + "module." : norm);
    for (double& cell : x.cells) cell = activated(shape_.spec.activation, cell);
    return x;
  }

  // A `type` of -1 takes every edge.
  [[nodiscard]] DenseTable reduced(Reducer reducer, Count width, const EdgeTerm& message,
                                   Count type = -1) const {
    return table_of(nodes_, width, [&](Count row, Count column) {
      std::vector<double> messages;
      for (Count edge = graph_.offsets[row]; edge < graph_.offsets[row + 1]; ++edge) {
        if (type < 0 || dataset_.edges.types[edge] == type)
          messages.push_back(message(edge, graph_.entries[edge], column));
      }
      if (messages.empty()) return 0.0;
      if (reducer == Reducer::max) return std::ranges::max(messages);
      if (reducer == Reducer::min) return std::ranges::min(messages);
      const double sum = std::accumulate(messages.begin(), messages.end(), 0.0);
      return reducer == Reducer::sum ? sum : sum / static_cast<double>(messages.size());
    });
  }
  [[nodiscard]] DenseTable neighbours(Reducer reducer, const DenseTable& x, Count type = -1) const {
    return reduced(
        reducer, x.columns,
        [&](Count /*edge*/, GlobalId source, Count at) { return x(source, at); }, type);
  }

  [[nodiscard]] DenseTable convolved() const {
    const std::string& type = shape_.spec.type;
    if (type == "linear") return biased(linear(x_, "weight"), "bias");
    if (type == "sage")
      return biased(linear(neighbours(shape_.spec.aggregator, x_), "lin_l.weight") +
                        linear(x_, "lin_r.weight"),
                    "lin_l.bias");
    if (type == "gin") return gin();
    if (type == "rgcn") return rgcn();
    if (type == "appnp") return appnp();
    return type.starts_with("gat") ? gat() : edge_conditioned();
  }

  [[nodiscard]] DenseTable appnp() const {
    const DenseTable start = biased(linear(x_, "weight"), "bias");
    const double alpha = shape_.spec.alpha;
    DenseTable y = start;
    for (Count left = shape_.ends_run ? shape_.spec.hops.value() : 0; left > 0; --left) {
      const DenseTable sums = gcn_sum(y);
      y = table_of(nodes_, y.columns, [&](Count row, Count at) {
        return (1 - alpha) * sums(row, at) + alpha * start(row, at);
      });
    }
    return y;
  }

  // Each node has one loop: the last that is listed, or else a new one of weight 1.
  [[nodiscard]] DenseTable gcn_sum(const DenseTable& x) const {
    DenseTable edges = table_of(nodes_, nodes_, std::equal_to());
    std::vector<double> degrees(nodes_);
    for (Count row = 0; row < nodes_; ++row) {
      for (Count edge = graph_.offsets[row]; edge < graph_.offsets[row + 1]; ++edge) {
        const Count source = graph_.entries[edge];
        edges(row, source) =
            (source == row ? 0 : edges(row, source)) + dataset_.edges.weights[edge];
      }
      for (Count source = 0; source < nodes_; ++source) degrees[row] += edges(row, source);
    }
    return table_of(nodes_, nodes_,
                    [&](Count row, Count source) {
                      return edges(row, source) / std::sqrt(degrees[row] * degrees[source]);
                    }) *
           x;
  }

  // A number is a table of one cell.
  static DenseTable entry_by_entry(const DrawnOperation& operation, const DenseTable& left,
                                   const DenseTable& right) {
    const std::string& function = operation.function;
    return table_of(std::max(left.rows, right.rows), operation.width, [&](Count row, Count at) {
      if (function == "concat")
        return at < left.columns ? left(row, at) : right(row, at - left.columns);
      const double a = left.rows == 1 ? left(0, 0) : left(row, at);
      const double b = right.rows == 1 ? right(0, 0) : right(row, at);
      return function == "+" ? a + b : function == "-" ? a - b : a * b;
    });
  }

  [[nodiscard]] DenseTable applied(const DrawnOperation& operation, DenseTable x) const {
    const std::string& function = operation.function;
    if (function == "gcn") return gcn_sum(x);
    if (function.ends_with("_norm"))
      return normed(x, function == "batch_norm", prefix_ + operation.name + '.');
    if (function == "linear") {
      x = linear(x, operation.name + ".weight");
      return operation.has_bias ? biased(x, operation.name + ".bias") : x;
    }
    for (const Reducer reducer : {Reducer::sum, Reducer::mean, Reducer::max, Reducer::min}) {
      if (function == name_of(reducer)) return neighbours(reducer, x);
    }
    const auto kind = static_cast<Nonlinearity>(std::ranges::find(nonlinearity_names, function) -
                                                nonlinearity_names.begin());
    for (double& cell : x.cells) cell = function == "negate" ? -cell : activated(kind, cell);
    return x;
  }

  [[nodiscard]] DenseTable evaluated(const DrawnFormula& formula) const {
    std::vector<DenseTable> values;
    Count dropouts = 0;
    for (const DrawnOperation& operation : formula.operations) {
      const std::vector<Count>& inputs = operation.inputs;
      if (inputs.empty()) {
        values.push_back(operation.function == "h" ? stages_[static_cast<Count>(operation.number)]
                                                   : DenseTable{1, 1, {operation.number}});
      } else if (operation.function == "dropout") {
        values.push_back(
            dropped(values[inputs[0]], shape_.spec.dropout, (++dropouts << 32) + layer_ + 1));
      } else {
        values.push_back(inputs.size() == 1
                             ? applied(operation, values[inputs[0]])
                             : entry_by_entry(operation, values[inputs[0]], values[inputs[1]]));
      }
    }
    return values.back();
  }

  [[nodiscard]] DenseTable gin() const {
    DenseTable own = x_;
    for (double& cell : own.cells) cell *= 1 + tensor("eps")(0, 0);
    const DenseTable inner =
        biased(linear(own + neighbours(Reducer::sum, x_), "nn.lins.0.weight"), "nn.lins.0.bias");
    return biased(linear(finished(inner, prefix_ + "nn.norms.0."), "nn.lins.1.weight"),
                  "nn.lins.1.bias");
  }

  [[nodiscard]] DenseTable rgcn() const {
    DenseTable y = biased(x_ * tensor("root"), "bias");
    const DenseTable& weight = tensor("weight");
    for (Count type = 0; type < shape_.edge_types; ++type) {
      const DenseTable matrix = table_of(shape_.inputs, shape_.outputs, [&](Count row, Count at) {
        double sum = shape_.spec.bases == 0 ? weight(type * shape_.inputs + row, at) : 0;
        for (Count basis = 0; basis < shape_.spec.bases; ++basis)
          sum += tensor("comp")(type, basis) * weight(basis * shape_.inputs + row, at);
        return sum;
      });
      y = y + neighbours(Reducer::mean, x_ * matrix, type);
    }
    return y;
  }

  [[nodiscard]] DenseTable gat() const {
    const bool is_second = shape_.spec.type == "gatv2";
    const DenseTable z =
        is_second ? biased(linear(x_, "lin_l.weight"), "lin_l.bias") : linear(x_, "lin.weight");
    const Count heads = shape_.spec.heads;
    const Count each = z.columns / heads;
    const auto terms = [&](const DenseTable& vectors) {
      return z * table_of(z.columns, heads, [&](Count at, Count head) {
               return at / each == head ? vectors.cells[at] : 0;
             });
    };
    const DenseTable from = is_second ? z : terms(tensor("att_src"));
    const DenseTable to =
        is_second ? biased(linear(x_, "lin_r.weight"), "lin_r.bias") : terms(tensor("att_dst"));
    const std::vector<double> vectors = is_second ? tensor("att").cells : std::vector<double>();
    const Dropout dropout{shape_.spec.attention_dropout.value_or(shape_.spec.dropout),
                          derive_key(seed_, SeedUse::attention_dropout, layer_, epoch_)};
    DenseTable y{nodes_, shape_.outputs};
    for (GlobalId row = 0; row < nodes_; ++row) {
      std::vector<GlobalId> sources{row};
      std::ranges::remove_copy(graph_[row], std::back_inserter(sources), row);
      for (Count head = 0; head < heads; ++head) {
        const auto weight_of = [&](GlobalId source) {
          const auto leaky = [&](Count at) {
            const double sum = from(source, at) + to(row, at);
            return sum > 0 ? sum : 0.2 * sum;
          };
          double score = is_second ? 0 : leaky(head);
          for (Count at = head * each; is_second && at < (head + 1) * each; ++at)
            score += vectors[at] * leaky(at);
          return std::exp(score);
        };
        double total = 0;
        for (const GlobalId source : sources) total += weight_of(source);
        if (shape_.last) total *= static_cast<double>(heads);
        for (const GlobalId source : sources) {
          const double share =
              weight_of(source) / total * kept_factor(dropout, derive_key(row, source), head);
          for (Count at = head * each; at < (head + 1) * each; ++at)
            y(row, at % y.columns) += share * z(source, at);
        }
      }
    }
    return biased(y, "bias");
  }

  [[nodiscard]] DenseTable edge_conditioned() const {
    const Operator kind = shape_.spec.message;
    const EdgeData& data = dataset_.edges;
    const DenseTable z =
        kind == Operator::copy_edge ? DenseTable{nodes_, shape_.outputs} : linear(x_, "lin.weight");
    DenseTable values{graph_.size(), shape_.outputs};
    if (kind != Operator::copy_source && shape_.edge_features > 0) {
      const DenseTable features{graph_.size(),
                                shape_.edge_features,
                                {data.features.values.begin(), data.features.values.end()}};
      values = biased(linear(features, "lin_edge.weight"), "lin_edge.bias");
    } else if (kind != Operator::copy_source) {
      values = table_of(values.rows, values.columns,
                        [&](Count edge, Count /*column*/) { return data.weights[edge]; });
    }
    const EdgeTerm message = [&](Count edge, GlobalId source, Count at) {
      const double x = z(source, at);
      const double e = values(edge, at);
      return std::array{x + e, x - e, x * e, x / e, x, e}.at(static_cast<std::size_t>(kind));
    };
    return biased(
        reduced(shape_.spec.aggregator, shape_.outputs, message) + linear(x_, "lin_root.weight"),
        "bias");
  }

  const WholeDataset& dataset_;
  const Graph& graph_;
  Count nodes_;
  std::uint64_t seed_;
  Count epoch_;
  float shown_share_;
  std::map<std::string, DenseTable> tensors_;
  Count layer_ = 0;
  LayerShape shape_;
  std::string prefix_;
  DenseTable x_;
  std::vector<DenseTable> stages_;
};

}  // namespace

double serial_loss(const WholeDataset& dataset, const Architecture& architecture,
                   const Regularisation& regularisation, const std::vector<double>& weights,
                   Count epoch, const std::vector<DrawnFormula>& formulas) {
  return SerialModel(dataset, architecture, regularisation, weights, epoch, formulas).loss();
}

}  // namespace halognn
