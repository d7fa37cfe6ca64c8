#include "aggregate/cuda/head_terms.h"

#include "dense/cuda/reductions.h"

namespace halognn::gpu {

void find_head_terms(Context& context, const HeadTerms<MatrixView, Span<float>>& pass) {
  const MatrixView& values = pass.values;
  const Count heads = pass.ends[0].terms.columns;
  const HeadTermWork work{pass, narrow<int>(heads), narrow<int>(values.columns / heads)};
  const Count octets = work.layout().octets();
  if (pass.values_gradient.columns == 0)
    return context.launch({values.rows * heads, Team::size_for(divide_up(octets, 2))},
                          FindHeadTerms{work});
  const ColumnSums sums(context, values,
                        {pass.ends[0].vector_gradient, pass.ends[1].vector_gradient});
  context.launch({sums.strips(), heads * octets},
                 AddHeadTermGradients{work, {sums.subtotals(0), sums.subtotals(1)}});
  sums.finish();
}

}  // namespace halognn::gpu
