// The operations that a device runs. Each is a plain struct that names its buffers by handle, so it
// can be queued or sent elsewhere. A null handle means "none".
#pragma once

#include <cstdint>
#include <variant>
#include <vector>

#include "aggregate/attention.h"
#include "aggregate/edge_walks.h"
#include "aggregate/head_terms.h"
#include "aggregate/hidden_links.h"
#include "base/activation.h"
#include "dense/adam.h"
#include "dense/link_losses.h"
#include "dense/passes.h"
#include "dense/weight_ops.h"
#include "dense/wire.h"

namespace halognn {

template <class Kind>
struct Handle {
  std::uint32_t id = 0;

  explicit operator bool() const { return id != 0; }
  bool operator==(const Handle&) const = default;
};

using MatrixId = Handle<struct MatrixKind>;  // It has a row for each vertex or edge.
using FloatsId = Handle<struct FloatsKind>;
using IntegersId = Handle<struct IntegersKind>;
using AdjacencyId = Handle<struct AdjacencyKind>;
using EdgeSetId = Handle<struct EdgeSetKind>;
using MailboxId = Handle<struct MailboxKind>;  // Host memory for rows on their way between ranks.

struct FloatRange {
  FloatsId buffer;
  Count offset = 0;
  Count size = 0;

  [[nodiscard]] FloatRange part(Count first, Count count) const {
    return {buffer, offset + first, count};
  }
};

// Where an operation's time is counted.
enum class Phase { aggregation, dense, packing };

namespace op {

// Gives a matrix's memory another shape, in which its values are undefined. It takes more memory
// only if it must. A `packed` matrix, which needs Device::packs(), stores just its non-zeros. Only
// the operations that say so take one.
struct Reshape {
  MatrixId matrix;
  Count rows = 0;
  Count columns = 0;
  bool packed = false;
};

// output (+)= adjacency * input. Packing is for rows of a few edges, which gather or scatter.
struct Aggregate {
  AdjacencyId adjacency;
  MatrixId input;
  MatrixId output;
  bool accumulate = false;
  Phase phase = Phase::aggregation;
};

// From now on the adjacency sums without these links. The rows are those of its ends in the
// dataset. `room` has a value for each edge, and belongs to the adjacency.
struct HideLinks {
  AdjacencyId adjacency;
  IntegersId source_rows;
  IntegersId destination_rows;
  HiddenLinks hidden;
  FloatsId room;
};

struct WalkMessages {
  EdgeSetId edges;
  MessageWalk<MatrixId, FloatsId> walk;
};

struct WalkAttention {
  EdgeSetId edges;
  AttentionWalk<MatrixId, FloatRange, IntegersId> walk;
};

using FindTerms = HeadTerms<MatrixId, FloatRange>;

// output (+)= (factor + added_factor) * input, which may be packed
struct CopyColumns {
  MatrixId input;
  Count input_column = 0;
  MatrixId output;
  Count output_column = 0;
  Count width = 0;
  bool accumulate = false;
  float factor = 1;
  FloatRange added_factor;
};

// Copies a matrix of one column into an array, or the array `into_matrix`.
struct CopyColumn {
  MatrixId matrix;
  FloatsId values;
  bool into_matrix = false;
};

// part[i] = whole[rows[i]]. A wider part takes them from a multiple of 64 columns on. Here and in
// the next, both may be packed if the rows are in ascending order.
struct TakeRows {
  MatrixId whole;
  IntegersId rows;
  MatrixId part;
  Count first_column = 0;
};

// whole[rows[i]] += part[i]. The rows all differ.
struct AddRows {
  MatrixId part;
  IntegersId rows;
  MatrixId whole;
};

// output = input / divisors * the row's factor. A factor of zero gives zeros, whatever the rest.
struct ScaleRows {
  MatrixId input;
  FloatsId factors;
  MatrixId divisors;
  MatrixId output;
};

// output (+)= left * right, entry by entry
struct MultiplyEntries {
  MatrixId left;
  MatrixId right;
  MatrixId output;
  bool accumulate = false;
};

struct EncodeRows {
  MatrixId input;
  Encoding encoding;
  MailboxId mailbox;
};

struct DecodeRows {
  MailboxId mailbox;
  Wire wire = Wire::fp32;
  MatrixId output;
};

// See dense/linear.h for this and the next two.
struct Epilogue {
  FloatRange bias;
  Activation activation;
  IntegersId dataset_rows;
};

// A sparse input must be the only term.
struct Linear {
  struct Term {
    MatrixId input;
    FloatRange weight;
  };
  std::vector<Term> terms;
  MatrixId output;
  Epilogue epilogue;
  MatrixId addend;  // Only for a packed output.
  Count first_column = 0;
};

// A sparse input has no gradient.
struct LinearGradient {
  struct Term {
    MatrixId output_gradient;
    FloatRange weight;
    FloatRange weight_gradient;
  };
  MatrixId input;
  std::vector<Term> terms;
  MatrixId input_gradient;
  float relu_scale = 0;
  MatrixId addend;
  bool accumulate = false;
};

// output = epilogue(input), in place if they are one. Sparse twins take dropout alone. Either may
// be packed, and a packed output may be filled a slab at a time, in order.
struct Activate {
  MatrixId input;
  MatrixId output;
  Epilogue epilogue;
  Count first_column = 0;
};

// Replaces the output of ReLU and dropout by the gradient of their input.
struct ActivateGradient {
  MatrixId gradient;
  MatrixId activations;
  float relu_scale = 1;
  // Packed activations stay as they are, and one slab of their gradient goes to this instead.
  MatrixId packed_result;
  Count first_column = 0;
  bool accumulate = false;
};

using Norm = NormPass<MatrixId, FloatRange, IntegersId>;
using Nonlinear = NonlinearPass<MatrixId, IntegersId>;
using Blend = BlendValues<FloatRange>;
using MultiplyWeights = WeightProduct<FloatRange>;

// The input may be packed.
struct SumColumns {
  MatrixId input;
  FloatRange sums;
};

// See dense/cpu/classification.h for this and the next four.
struct CrossEntropy {
  MatrixId logits;
  IntegersId labels;
  FloatsId class_weights;
  float scale = 1;
  FloatRange loss;
};

struct BinaryCrossEntropy {
  MatrixId logits;
  MatrixId answers;
  FloatsId yes_weights;
  float scale = 1;
  FloatRange loss;
};

struct TargetLoss {
  MatrixId logits;
  FloatsId targets;
  bool absolute = false;
  float scale = 1;
  FloatRange loss;
};

struct LinkLoss {
  LinkLosses<FloatsId, IntegersId> pairs;
  FloatRange loss;
};

struct Classify {
  MatrixId logits;
  Count first_column = 0;
  IntegersId classes;
  FloatsId probabilities;
  FloatsId largest;
};

struct AdamStep {
  AdamCoefficients coefficients;
  FloatsId gradients;  // May be longer than the weights.
  FloatsId first_moments;
  FloatsId second_moments;
  FloatsId weights;
};

}  // namespace op

using Op =
    std::variant<op::Reshape, op::Aggregate, op::HideLinks, op::WalkMessages, op::WalkAttention,
                 op::FindTerms, op::CopyColumns, op::CopyColumn, op::TakeRows, op::AddRows,
                 op::ScaleRows, op::MultiplyEntries, op::EncodeRows, op::DecodeRows, op::Linear,
                 op::LinearGradient, op::Activate, op::ActivateGradient, op::Norm, op::Nonlinear,
                 op::Blend, op::MultiplyWeights, op::SumColumns, op::CrossEntropy,
                 op::BinaryCrossEntropy, op::TargetLoss, op::LinkLoss, op::Classify, op::AdamStep>;

inline Phase phase_of(const Op& operation) {
  if (const auto* aggregate = std::get_if<op::Aggregate>(&operation)) return aggregate->phase;
  if (std::holds_alternative<op::HideLinks>(operation) ||
      std::holds_alternative<op::WalkMessages>(operation) ||
      std::holds_alternative<op::WalkAttention>(operation) ||
      std::holds_alternative<op::TakeRows>(operation) ||
      std::holds_alternative<op::AddRows>(operation))
    return Phase::aggregation;
  const bool moves_rows = std::holds_alternative<op::CopyColumns>(operation) ||
                          std::holds_alternative<op::EncodeRows>(operation) ||
                          std::holds_alternative<op::DecodeRows>(operation);
  return moves_rows ? Phase::packing : Phase::dense;
}

}  // namespace halognn
