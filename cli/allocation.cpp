// Holds the program's large arrays to the memory budget, and puts them on huge pages. Loading a
// graph otherwise spends a quarter of its time in page faults.
#include <omp.h>
#include <sys/mman.h>

#include <cstddef>
#include <cstdlib>
#include <new>

#include "base/memory/budget.h"

void* operator new(std::size_t size) {
  constexpr std::size_t huge_page = 2 << 20;
  const bool large = size >= 8 * huge_page;
  // No exception may leave a parallel region.
  if (size >= huge_page && omp_get_level() == 0)
    halognn::MemoryBudget::admit(static_cast<halognn::Count>(size));
  void* start = nullptr;
  if (posix_memalign(&start, large ? huge_page : alignof(std::max_align_t), size) != 0)
    throw std::bad_alloc();
  if (large) madvise(start, size, MADV_HUGEPAGE);
  return start;
}

void operator delete(void* start) noexcept { std::free(start); }
void operator delete(void* start, std::size_t /*size*/) noexcept { std::free(start); }
