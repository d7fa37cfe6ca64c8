#include "aggregate/kernels.h"

#include "aggregate/cpu/simd.h"
#include "aggregate/cpu/xsmm.h"
#include "aggregate/reference.h"
#include "base/error.h"

namespace halognn {

const std::vector<std::string>& kernel_names() {
  static const std::vector<std::string> names{"auto", "simd", "xsmm", "reference"};
  return names;
}

// Our own kernel beats libxsmm's on every workload that is timed.
// The rule is fixed, so that a run's bytes never depend on a timing.
std::string resolve_kernel_name(const std::string& name) { return name == "auto" ? "simd" : name; }

AggregationKernel find_kernel(const std::string& name) {
  const std::string resolved = resolve_kernel_name(name);
  if (resolved == "simd") return aggregate_simd;
  if (resolved == "reference") return aggregate_reference;
  if (resolved == "xsmm" && xsmm_kernel() != nullptr) return xsmm_kernel();
  throw InputError("the {} kernel is not in this build or not for this CPU; use --kernel auto",
                   name);
}

}  // namespace halognn
