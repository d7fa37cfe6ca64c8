#include "graph/hdf5_file.h"

#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"
#include "base/fingerprint.h"

namespace halognn {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

constexpr Count chunk_elements = 1 << 18;
constexpr const char* hashes_name = "xxh3";

// Equal chunks, because the last is stored whole however little of it is used.
Count chunk_size_for(Count size) {
  return size <= 0 ? 0 : divide_up(size, divide_up(size, chunk_elements));
}

hid_t native_type(Element element) {
  switch (element) {
    case Element::text:
    case Element::uint8:
      return H5T_NATIVE_UINT8;
    case Element::packed_id:
      return H5T_NATIVE_UINT32;
    case Element::int32:
      return H5T_NATIVE_INT32;
    case Element::int64:
      return H5T_NATIVE_INT64;
    case Element::float32:
      return H5T_NATIVE_FLOAT;
    case Element::float64:
      return H5T_NATIVE_DOUBLE;
  }
  return H5I_INVALID_HID;
}

// Packed ids are stored as int32 where they fit. Taken bit for bit they need no conversion, which
// would also turn a negative one into a valid 0.
hid_t memory_type(Element element, hid_t stored) {
  const bool same_bits = element == Element::packed_id && H5Tget_size(stored) == sizeof(PackedId);
  return native_type(same_bits ? Element::int32 : element);
}

// Calls transfer(space in memory, space in the file) for a stretch of an array.
template <class Transfer>
herr_t on_stretch(hid_t array, Count first, Count count, Transfer transfer) {
  const auto start = narrow<hsize_t>(first);
  const auto extent = narrow<hsize_t>(count);
  const Hdf5Id in_memory(H5Screate_simple(1, &extent, nullptr));
  const Hdf5Id in_file(H5Dget_space(array));
  if (H5Sget_simple_extent_ndims(in_file.get()) != 1) return -1;
  const herr_t selected =
      H5Sselect_hyperslab(in_file.get(), H5S_SELECT_SET, &start, nullptr, &extent, nullptr);
  return selected < 0 ? selected : transfer(in_memory.get(), in_file.get());
}

herr_t write_hashes(hid_t array, const std::vector<std::uint64_t>& hashes) {
  const hsize_t extent = hashes.size();
  const Hdf5Id space(H5Screate_simple(1, &extent, nullptr));
  const Hdf5Id attribute(
      H5Acreate2(array, hashes_name, H5T_NATIVE_UINT64, space.get(), H5P_DEFAULT, H5P_DEFAULT));
  return H5Awrite(attribute.get(), H5T_NATIVE_UINT64, hashes.data());
}

hid_t new_access_list() {
  // HDF5's exit handler crashes on a file whose close failed, as on a full disk.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hid_t list = H5Pcreate(H5P_FILE_ACCESS);
  // The 1.10 format checksums its own metadata, and every later library reads it.
  H5Pset_libver_bounds(list, H5F_LIBVER_V110, H5F_LIBVER_V110);
  // Files never change once they have their name, and cluster file systems often refuse locks.
  // HDF5_USE_FILE_LOCKING=TRUE in the environment overrides this.
  H5Pset_file_locking(list, false, true);
  return list;
}

hid_t create_file(const std::filesystem::path& path) {
  const Hdf5Id access(new_access_list());
  const Hdf5Id creation(H5Pcreate(H5P_FILE_CREATE));
  H5Pset_obj_track_times(creation.get(), false);
  return H5Fcreate(path.c_str(), H5F_ACC_TRUNC, creation.get(), access.get());
}

hid_t open_file(const std::filesystem::path& path) {
  const Hdf5Id access(new_access_list());
  return H5Fopen(path.c_str(), H5F_ACC_RDONLY, access.get());
}

}  // namespace

bool Hdf5Id::close() { return id_ < 0 || H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)) >= 0; }

Hdf5Writer::Hdf5Writer(const std::filesystem::path& path) : path_(path), file_(create_file(path)) {
  check(file_.get());
}

void Hdf5Writer::write_array(const std::string& name, Count size,
                             const Blocks<std::span<const std::byte>>& pieces, Element given,
                             Element stored) {
  const auto extent = narrow<hsize_t>(size);
  const Hdf5Id space(H5Screate_simple(1, &extent, nullptr));
  const Hdf5Id creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_obj_track_times(creation.get(), false));
  const Count chunk = chunk_size_for(size);
  if (const auto chunk_extent = narrow<hsize_t>(chunk); size > 0) {
    check(H5Pset_chunk(creation.get(), 1, &chunk_extent));
    check(H5Pset_fletcher32(creation.get()));
  }
  Hdf5Id array(H5Dcreate2(file_.get(), name.c_str(), native_type(stored), space.get(), H5P_DEFAULT,
                          creation.get(), H5P_DEFAULT));
  check(array.get());

  // Whole chunks go to the library, so that the file does not depend on how the values came.
  const hid_t type = memory_type(given, native_type(stored));
  const auto value_bytes = narrow<Count>(H5Tget_size(type));
  std::vector<std::byte> open_chunk;
  open_chunk.reserve(chunk * value_bytes);
  Count written = 0;
  std::vector<std::uint64_t> hashes;
  pieces([&](std::span<const std::byte> piece) {
    while (!piece.empty()) {
      if (written == size) throw std::logic_error("too many values for the array " + name);
      const Count count = std::min(chunk, size - written);
      const auto taken =
          piece.first(std::min(piece.size(), count * value_bytes - open_chunk.size()));
      open_chunk.insert(open_chunk.end(), taken.begin(), taken.end());
      piece = piece.subspan(taken.size());
      if (std::ssize(open_chunk) < count * value_bytes) break;
      check(on_stretch(array.get(), written, count, [&](hid_t from, hid_t to) {
        return H5Dwrite(array.get(), type, from, to, H5P_DEFAULT, open_chunk.data());
      }));
      hashes.push_back(Fingerprint().add(open_chunk).value());
      open_chunk.clear();
      written += count;
    }
  });
  if (written < size) throw std::logic_error("too few values for the array " + name);
  if (size > 0) check(write_hashes(array.get(), hashes));
  check(array.close() ? 0 : -1);
}

void Hdf5Writer::close() { check(file_.close() ? 0 : -1); }

void Hdf5Writer::check(std::int64_t status) const {
  if (status < 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }
}

Hdf5Reader::Hdf5Reader(const std::filesystem::path& path, std::string remedy)
    : path_(path), remedy_(std::move(remedy)), file_(open_file(path)) {
  if (file_.get() >= 0) return;
  if (access(path.c_str(), R_OK) != 0) {
    reject("cannot be opened: " + std::generic_category().message(errno));
  }
  reject(H5Fis_hdf5(path.c_str()) > 0 ? "is cut short or damaged" : "is not an HDF5 file");
}

bool Hdf5Reader::has(const std::string& name) const {
  const htri_t found = H5Lexists(file_.get(), name.c_str(), H5P_DEFAULT);
  require(found >= 0, name);
  return found > 0;
}

void Hdf5Reader::reject(const std::string& problem) const {
  throw InputError("{} {}; {}", path_.string(), problem, remedy_);
}

void Hdf5Reader::require(bool sound, const std::string& name) const {
  if (!sound) reject(fmt::format("is damaged in its array '{}'", name));
}

Hdf5Array::Hdf5Array(const Hdf5Reader& file, std::string name)
    : file_(file),
      name_(std::move(name)),
      array_(H5Dopen2(file.file_.get(), name_.c_str(), H5P_DEFAULT)),
      size_(H5Sget_simple_extent_npoints(Hdf5Id(H5Dget_space(array_.get())).get())),
      chunk_size_(chunk_size_for(size_)) {
  const htri_t has_hashes = H5Aexists(array_.get(), hashes_name);
  file.require(size_ >= 0 && has_hashes >= 0, name_);
  // An array may state any size without storing it. Another program may have compressed it.
  constexpr Count most_values_a_byte = 2000;
  file.require(
      std::cmp_less_equal(divide_up(size_, most_values_a_byte), H5Dget_storage_size(array_.get())),
      name_);
  if (has_hashes == 0 || size_ == 0) return;
  const Hdf5Id attribute(H5Aopen(array_.get(), hashes_name, H5P_DEFAULT));
  const Count chunks = H5Sget_simple_extent_npoints(Hdf5Id(H5Aget_space(attribute.get())).get());
  file.require(chunks == divide_up(size_, chunk_size_), name_);
  hashes_.resize(chunks);
  file.require(H5Aread(attribute.get(), H5T_NATIVE_UINT64, hashes_.data()) >= 0, name_);
}

void Hdf5Array::read_values(Count first, Count count, std::span<std::byte> room,
                            Element wanted) const {
  const Count value_bytes = std::ssize(room) / count;
  for (Count at = first; at < first + count;) {
    const Count index = at / chunk_size_;
    const Count start = index * chunk_size_;
    const Count length = std::min(chunk_size_, size_ - start);
    const Count taken = std::min(start + length, first + count) - at;
    const std::span<std::byte> part = room.subspan((at - first) * value_bytes, taken * value_bytes);
    if (taken == length) {
      read_chunk(index, part, wanted);
    } else {
      kept_.resize(length * value_bytes);
      if (std::exchange(kept_index_, -1) != index) read_chunk(index, kept_, wanted);
      kept_index_ = index;
      std::copy_n(&kept_[(at - start) * value_bytes], part.size(), part.begin());
    }
    at += taken;
  }
}

void Hdf5Array::read_chunk(Count index, std::span<std::byte> room, Element wanted) const {
  const hid_t type = memory_type(wanted, Hdf5Id(H5Dget_type(array_.get())).get());
  const Count first = index * chunk_size_;
  // The hash is the stronger check, and several times faster than the library's own.
  const Hdf5Id transfer(H5Pcreate(H5P_DATASET_XFER));
  if (!hashes_.empty()) H5Pset_edc_check(transfer.get(), H5Z_DISABLE_EDC);
  const herr_t status = on_stretch(
      array_.get(), first, std::min(chunk_size_, size_ - first), [&](hid_t to, hid_t from) {
        return H5Dread(array_.get(), type, to, from, transfer.get(), room.data());
      });
  file_.require(
      status >= 0 && (hashes_.empty() || hashes_[index] == Fingerprint().add(room).value()), name_);
}

}  // namespace halognn
