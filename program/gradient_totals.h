// Gathers the gradient of each value from its readers, and takes it back through ReLU.
#pragma once

#include "program/plan_writer.h"

namespace halognn {

// The gradient of a product's result, which has yet to go back through the weights.
struct ProductGradient {
  BufferId gradient;
  Weights weights;
};

class GradientTotals {
 public:
  explicit GradientTotals(PlanWriter& writer);

  // What has been found so far. Once the value is complete, its buffer is the gradient, and is
  // packed if the value is.
  Total& operator[](Value value) { return totals_[value.node]; }

  // The products that read one value wait for each other, so that one pass over it serves them all.
  // Each holds a buffer meanwhile.
  void add_later(Value input, const ProductGradient& product);
  void add_now(Value input, const ProductGradient& product) {
    run_products(input, {product}, false);
  }
  // For a product that reads the sum of a packed value.
  void add_through_sum(Value input, const node::Sum& sum, const ProductGradient& product);
  void add_all_waiting();
  // The gradient of some of the value's rows, which has already gone back through ReLU.
  void add_part(Value whole, BufferId part) { parts_[whole].push_back(part); }
  // `input` holds the value, or some of its rows. Returns their gradient, if the value has one.
  BufferId gradient_of_rows(Value value, BufferId input, const ProductGradient& product) {
    return write_products(value, input, {product}, {}, false);
  }

  // Every reader has added its part.
  void complete(Value value);

 private:
  using Products = std::vector<ProductGradient>;

  [[nodiscard]] float relu_scale(Value value, bool is_complete) const;
  Products take_waiting(Value value);
  void run_products(Value value, const Products& products, bool is_complete);
  BufferId write_products(Value value, BufferId input, const Products& products, BufferId addend,
                          bool is_complete);
  void add_products_step(BufferId input, const Products& products, BufferId addend,
                         PlanWriter::Target to, float scale);

  PlanWriter& out_;
  const Program& program_;
  std::vector<Total> totals_;
  // A packed value's gradient has the same masks, so each part goes through ReLU as it is added.
  std::map<Value, BufferId> packed_totals_;
  std::map<Value, Products> waiting_;
  std::map<Value, std::vector<BufferId>> parts_;
};

}  // namespace halognn
