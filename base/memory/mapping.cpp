#include "base/memory/mapping.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <map>
#include <mutex>
#include <new>
#include <system_error>
#include <vector>

#include "base/error.h"

namespace halognn {
namespace {

std::mutex zeroed_mutex;
std::map<void*, std::size_t> zeroed_sizes;

}  // namespace

void Mapping::Unmap::operator()(void* start) const {
  const std::lock_guard lock(zeroed_mutex);
  zeroed_sizes.erase(start);
  munmap(start, bytes);
}

Mapping Mapping::zeroed(Count bytes) {
  Mapping mapping = anonymous(bytes, PROT_READ | PROT_WRITE);
  const std::lock_guard lock(zeroed_mutex);
  if (bytes > 0) zeroed_sizes[mapping.start_.get()] = bytes;
  return mapping;
}

Count Mapping::untouched_bytes() {
  const Count page_bytes = sysconf(_SC_PAGESIZE);
  Count pages = 0;
  const std::lock_guard lock(zeroed_mutex);
  for (const auto& [start, bytes] : zeroed_sizes) {
    std::vector<unsigned char> resident(divide_up(narrow<Count>(bytes), page_bytes), 1);
    mincore(start, bytes, resident.data());
    pages += std::ranges::count(resident, 0);
  }
  return pages * page_bytes;
}

Mapping Mapping::reserved(Count bytes) { return anonymous(bytes, PROT_NONE); }

Mapping Mapping::anonymous(Count bytes, int protection) {
  if (bytes == 0) return {};
  const auto size = narrow<std::size_t>(bytes);
  void* start = mmap(nullptr, size, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  // Gathered rows miss the TLB on small pages. This is advice; a refusal only costs speed.
  madvise(start, size, MADV_HUGEPAGE);
  return {start, size};
}

Mapping Mapping::of_file(const std::filesystem::path& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) {
    throw InputError("cannot open {}: {}", path.string(), std::generic_category().message(errno));
  }
  if (std::filesystem::is_directory(path)) {
    throw InputError("{} is a folder; give a file", path.string());
  }
  const std::size_t size = std::filesystem::file_size(path);
  if (size == 0) return {};
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fileno(file.get()), 0);
  if (start == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot map " + path.string());
  }
  return {start, size};
}

void discard(std::span<std::byte> bytes) {
  const auto page_bytes = narrow<std::size_t>(sysconf(_SC_PAGESIZE));
  void* start = bytes.data();
  std::size_t size = bytes.size();
  if (std::align(page_bytes, page_bytes, start, size) != nullptr)
    madvise(start, size / page_bytes * page_bytes, MADV_DONTNEED);
}

}  // namespace halognn
