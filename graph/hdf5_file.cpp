#include "graph/hdf5_file.h"

#include <hdf5.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/error.h"

namespace halognn {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

constexpr Count chunk_elements = 1 << 18;

hid_t native_type(Element element) {
  switch (element) {
    case Element::text:
    case Element::uint8:
      return H5T_NATIVE_UINT8;
    case Element::int32:
      return H5T_NATIVE_INT32;
    case Element::int64:
      return H5T_NATIVE_INT64;
    case Element::float32:
      return H5T_NATIVE_FLOAT;
  }
  return H5I_INVALID_HID;
}

hid_t new_access_list() {
  // HDF5's exit handler crashes on a file whose close failed, as on a full disk.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const hid_t list = H5Pcreate(H5P_FILE_ACCESS);
  // The 1.10 format checksums its own metadata, and every later library reads it.
  H5Pset_libver_bounds(list, H5F_LIBVER_V110, H5F_LIBVER_V110);
  // Files never change once they have their name, and cluster file systems often refuse locks.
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

void Hdf5Writer::write_array(const std::string& name, const void* values, Count size, Element given,
                             Element stored) {
  const auto extent = narrow<hsize_t>(size);
  const Hdf5Id space(H5Screate_simple(1, &extent, nullptr));
  const Hdf5Id creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_obj_track_times(creation.get(), false));
  if (size > 0) {
    // Equal chunks, because the last is stored whole however little of it is used.
    const auto chunk = narrow<hsize_t>(divide_up(size, divide_up(size, chunk_elements)));
    check(H5Pset_chunk(creation.get(), 1, &chunk));
    check(H5Pset_fletcher32(creation.get()));
  }
  Hdf5Id array(H5Dcreate2(file_.get(), name.c_str(), native_type(stored), space.get(), H5P_DEFAULT,
                          creation.get(), H5P_DEFAULT));
  check(array.get());
  if (size > 0) {
    check(H5Dwrite(array.get(), native_type(given), H5S_ALL, H5S_ALL, H5P_DEFAULT, values));
  }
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

Count Hdf5Reader::size_of(const std::string& name) const {
  const Hdf5Id array(H5Dopen2(file_.get(), name.c_str(), H5P_DEFAULT));
  const Hdf5Id space(H5Dget_space(array.get()));
  const Count size = H5Sget_simple_extent_npoints(space.get());
  require(size >= 0, name);
  return size;
}

void Hdf5Reader::read_array(const std::string& name, void* values, Element wanted) const {
  if (values == nullptr) return;
  const Hdf5Id array(H5Dopen2(file_.get(), name.c_str(), H5P_DEFAULT));
  require(H5Dread(array.get(), native_type(wanted), H5S_ALL, H5S_ALL, H5P_DEFAULT, values) >= 0,
          name);
}

}  // namespace halognn
