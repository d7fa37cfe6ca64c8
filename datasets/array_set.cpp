#include "datasets/array_set.h"

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <memory>

#include "base/error.h"
#include "base/text.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

class ZipReader {
 public:
  explicit ZipReader(const fs::path& path) : path_(path) {
    constexpr std::size_t block_bytes = 1 << 20;
    archive_read_support_format_zip_seekable(zip_.get());
    check(archive_read_open_filename(zip_.get(), path.c_str(), block_bytes) == ARCHIVE_OK);
  }

  // Moves to the next member and returns its name.
  std::optional<std::string> next() {
    const int status = archive_read_next_header(zip_.get(), &entry_);
    if (status == ARCHIVE_EOF) return std::nullopt;
    // A warning here is about a name outside ASCII, which no array of ours has.
    check(status >= ARCHIVE_WARN);
    const char* name = archive_entry_pathname(entry_);
    return name == nullptr ? "" : name;
  }

  Mapping read() {
    Mapping content = Mapping::zeroed(archive_entry_size(entry_));
    for (auto rest = content.as<char>(); !rest.empty();) {
      const la_ssize_t got = archive_read_data(zip_.get(), rest.data(), rest.size());
      check(got > 0);
      rest = rest.subspan(got);
    }
    char past_end = 0;  // Reading to the very end is what verifies the checksum.
    check(archive_read_data(zip_.get(), &past_end, 1) == 0);
    return content;
  }

 private:
  void check(bool fine) const {
    if (fine) return;
    const char* cause = archive_error_string(zip_.get());
    throw InputError("{} is not a whole .npz file ({}); copy it again, or save it with numpy.savez",
                     path_.string(), trimmed(cause == nullptr ? "cut short" : cause));
  }

  fs::path path_;
  std::unique_ptr<archive, int (*)(archive*)> zip_{archive_read_new(), archive_read_free};
  archive_entry* entry_ = nullptr;
};

// Hidden files are not arrays: macOS leaves a "._x.npy" beside each "x.npy".
bool is_array_name(const fs::path& name) {
  return lower_case(name.extension().string()) == ".npy" &&
         !name.filename().string().starts_with('.');
}

}  // namespace

ArraySet::ArraySet(fs::path source) : source_(std::move(source)) {
  if (fs::is_directory(source_)) {
    for (const auto& entry : fs::directory_iterator(source_)) {
      if (is_array_name(entry.path())) untaken_.insert(entry.path().filename());
    }
    return;
  }
  ZipReader zip(source_);
  while (const auto name = zip.next()) {
    if (is_array_name(*name)) untaken_.insert(*name);
  }
}

std::optional<NpyArray> ArraySet::take(std::initializer_list<std::string_view> names) {
  std::string found;
  for (const std::string& member : untaken_) {
    const std::string name = lower_case(fs::path(member).stem().string());
    if (std::find(names.begin(), names.end(), name) == names.end()) continue;
    if (!found.empty()) {
      throw InputError("{} holds both {} and {}, which mean the same; keep one", origin(), found,
                       member);
    }
    found = member;
  }
  if (found.empty()) return std::nullopt;
  untaken_.erase(found);

  if (fs::is_directory(source_)) {
    return NpyArray((source_ / found).string(), Mapping::of_file(source_ / found));
  }
  ZipReader zip(source_);
  while (zip.next().value() != found) {
  }
  return NpyArray(fmt::format("{} ({})", origin(), found), zip.read());
}

std::vector<std::string> ArraySet::untaken() const { return {untaken_.begin(), untaken_.end()}; }

}  // namespace halognn
