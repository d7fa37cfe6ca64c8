#include "tests/fake_cuda/memory.h"

#include <cstdint>
#include <cstdlib>
#include <map>
#include <vector>

#include "tests/fake_cuda/violation.h"

namespace halognn::fake {
namespace {

// An address is a mark above all that a process can map, then a slot, then an offset. Slots are
// never reused, so a stale address stays wrong.
constexpr unsigned mark_bit = 55;
constexpr unsigned offset_bits = 32;
constexpr std::byte poison{0xff};

std::vector<std::vector<std::byte>> slots;
std::map<const std::byte*, std::vector<std::byte>, std::greater<>> pinned_blocks;
Count used_bytes = 0;

std::uintptr_t bits_of(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }
std::size_t offset_of(const void* address) { return bits_of(address) % (1ULL << offset_bits); }

std::vector<std::byte>& slot_of(const void* address) {
  require(is_on_gpu(address), "a host pointer, or null, stands where GPU memory must");
  return slots.at(bits_of(address) % (1ULL << mark_bit) >> offset_bits);
}

}  // namespace

Count total_memory() {
  const char* bytes = std::getenv("FAKE_CUDA_MEMORY");
  return bytes == nullptr ? Count{1} << offset_bits : std::stoll(bytes);
}

Count free_memory() { return total_memory() - used_bytes; }

void* allocate(std::size_t bytes) {
  require(bytes > 0, "an allocation is empty");
  if (narrow<Count>(bytes) > free_memory()) return nullptr;
  used_bytes += narrow<Count>(bytes);
  slots.emplace_back(bytes, poison);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): it must point nowhere.
  return reinterpret_cast<void*>(1ULL << mark_bit | (slots.size() - 1) << offset_bits);
}

void deallocate(void* address) {
  std::vector<std::byte>& slot = slot_of(address);
  require(!slot.empty() && offset_of(address) == 0, "freed memory was not allocated");
  used_bytes -= std::ssize(slot);
  std::vector<std::byte>().swap(slot);
}

void* allocate_pinned(std::size_t bytes) {
  std::vector<std::byte> storage(bytes, poison);
  std::byte* start = storage.data();
  pinned_blocks[start] = std::move(storage);
  return start;
}

void deallocate_pinned(void* address) {
  require(pinned_blocks.erase(static_cast<std::byte*>(address)) == 1,
          "freed memory was not pinned");
}

bool is_on_gpu(const void* address) { return bits_of(address) >> mark_bit == 1; }

bool is_pinned(const void* address, std::size_t bytes) {
  const auto* start = static_cast<const std::byte*>(address);
  const auto block = pinned_blocks.lower_bound(start);
  return block != pinned_blocks.end() && start + bytes <= block->first + block->second.size();
}

std::byte* storage_of(const void* address, std::size_t bytes, std::size_t alignment) {
  std::vector<std::byte>& slot = slot_of(address);
  require(offset_of(address) + bytes <= slot.size(), "an access is outside every live allocation");
  require(offset_of(address) % alignment == 0, "an access is misaligned");
  return slot.data() + offset_of(address);
}

}  // namespace halognn::fake
