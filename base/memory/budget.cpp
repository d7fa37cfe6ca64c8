#include "base/memory/budget.h"

#include <malloc.h>

#include <algorithm>
#include <utility>

#include "base/byte_size.h"
#include "base/error.h"
#include "base/machine.h"

namespace halognn {
namespace {

// For blocks on their way, and whatever else is too small to be counted.
constexpr Count reserve_bytes = Count{16} << 20;

MemoryBudget* current_budget = nullptr;

Count used_bytes() {
  malloc_trim(0);  // Freed memory would count as used.
  return resident_bytes();
}

}  // namespace

MemoryBudget::MemoryBudget(std::optional<Count> bytes, std::filesystem::path scratch_folder,
                           Count sharers)
    : bytes_(bytes),
      sharers_(sharers),
      scratch_folder_(std::move(scratch_folder)),
      outer_(std::exchange(current_budget, this)) {
  if (bytes_) bytes_ = std::min(*bytes_, machine_bytes());
}

MemoryBudget::~MemoryBudget() { current_budget = outer_; }

Count MemoryBudget::spare_bytes() {
  const bool given = current_budget != nullptr && current_budget->bytes_;
  return (given ? *current_budget->bytes_ : machine_bytes()) - reserve_bytes - used_bytes();
}

std::shared_ptr<ScratchFile> MemoryBudget::spill_file() {
  MemoryBudget* budget = current_budget;
  // Data goes to disk once an eighth of the budget is in use. The rest is for the arrays that
  // must stay in memory.
  if (budget == nullptr ||
      resident_bytes() < budget->bytes_.value_or(machine_bytes() / budget->sharers_) / 8)
    return nullptr;
  if (!budget->file_) budget->file_ = std::make_shared<ScratchFile>(budget->scratch_folder_);
  return budget->file_;
}

void MemoryBudget::admit(Count bytes) {
  if (current_budget == nullptr || !current_budget->bytes_) return;
  const Count limit = *current_budget->bytes_;
  if (resident_bytes() + bytes <= limit || used_bytes() + bytes <= limit) return;
  throw OverBudget(fmt::format(
      "the job holds {} and needs {} more for one array, but --memory is {}; try twice that",
      format_bytes(resident_bytes()), format_bytes(bytes), format_bytes(limit)));
}

void MemoryBudget::require(double bytes, const std::string& what, const std::string& remedy) {
  const Count spare = spare_bytes();
  if (bytes <= static_cast<double>(spare)) return;
  const bool given = current_budget != nullptr &&
                     current_budget->bytes_.value_or(machine_bytes()) < machine_bytes();
  const Count limit = given ? *current_budget->bytes_ : machine_bytes();
  // A larger budget keeps an eighth of itself from going to disk, so the figure allows for that.
  const std::string needed =
      format_bytes((bytes + static_cast<double>(limit - spare)) * (given ? 8.0 / 7 : 1));
  throw InputError("{} would take about {}, and {} {}; {}{}", what, needed,
                   given ? "--memory is" : "the machine has", format_bytes(limit),
                   given ? "raise it, or " : "", remedy);
}

}  // namespace halognn
