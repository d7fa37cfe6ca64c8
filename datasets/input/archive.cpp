#include "datasets/input/archive.h"

#include <archive.h>
#include <archive_entry.h>

#include <climits>
#include <cstring>

#include "base/byte_size.h"
#include "base/error.h"
#include "base/text.h"

namespace halognn {

Archive::Archive(const InputFile& file, Kind kind)
    : file_(file), kind_(kind), reader_(archive_read_new(), archive_read_free) {
  constexpr std::size_t block_bytes = 1 << 20;
  for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_bzip2,
                             archive_read_support_filter_xz, archive_read_support_filter_zstd}) {
    support(reader_.get());
  }
  if (kind == Kind::members) {
    archive_read_support_format_zip_seekable(reader_.get());
    archive_read_support_format_tar(reader_.get());
  } else {
    archive_read_support_format_raw(reader_.get());
    archive_read_support_format_empty(reader_.get());
  }
  check(archive_read_open_filename(reader_.get(), file.path.c_str(), block_bytes) == ARCHIVE_OK);
}

std::optional<std::string> Archive::next() {
  while (true) {
    const int status = archive_read_next_header(reader_.get(), &entry_);
    if (status == ARCHIVE_EOF) return std::nullopt;
    // A warning here is about a name's encoding.
    check(status >= ARCHIVE_WARN);
    require_modest_size(stated_bytes_ += static_cast<double>(archive_entry_size(entry_)));
    const char* name = archive_entry_pathname(entry_);
    if (name != nullptr && std::strlen(name) > PATH_MAX)
      throw InputError("{} holds a name of over {} bytes, {}; pack it again with shorter ones",
                       file_.name, PATH_MAX, quote(name));
    if (name != nullptr && (archive_entry_filetype(entry_) == AE_IFREG || is_link())) return name;
  }
}

// Deflate packs at most 1,032 bytes into one, so no zip or gzip is refused.
void Archive::require_modest_size(double bytes) const {
  constexpr double most_times = 2000;
  constexpr double always_allowed = 64 << 20;
  if (bytes <= always_allowed) return;
  std::error_code is_pipe;
  if (bytes <= most_times * static_cast<double>(std::filesystem::file_size(file_.path, is_pipe)))
    return;
  throw InputError(
      "{} would unpack to {} or more, over {} times its size; copy it again, or if that is right, "
      "unpack it and import the folder",
      file_.name, format_bytes(bytes), most_times);
}

bool Archive::is_link() const {
  return archive_entry_filetype(entry_) == AE_IFLNK || archive_entry_hardlink(entry_) != nullptr;
}

Count Archive::read(std::span<char> room) {
  if (entry_ != nullptr && is_link()) {
    throw InputError(
        "{} holds {} as a link; unpack it and import the folder, or pack the files themselves",
        file_.name, archive_entry_pathname(entry_));
  }
  const la_ssize_t got = archive_read_data(reader_.get(), room.data(), room.size());
  check(got >= 0);
  require_modest_size(read_bytes_ += static_cast<double>(got));
  // A member whose start is damaged passes for litter after the end.
  if (const Count used = archive_filter_bytes(reader_.get(), -1);
      got == 0 && kind_ == Kind::one_stream && std::filesystem::is_regular_file(file_.path) &&
      std::cmp_less(used, std::filesystem::file_size(file_.path))) {
    throw InputError("{} is damaged after byte {}; copy it again", file_.name, used);
  }
  return got;
}

void Archive::check(bool fine) const {
  if (fine) return;
  const char* cause = archive_error_string(reader_.get());
  if (entry_ != nullptr && archive_entry_is_encrypted(entry_) != 0)
    throw InputError("{} is encrypted; unpack it with its password, and import that", file_.name);
  if (cause != nullptr && contains(cause, "compression method")) {
    throw InputError(
        "{} uses a compression method that is not read, as Windows's Deflate64 is ({}); unpack it "
        "with unzip, and import the folder",
        file_.name, cause);
  }
  throw InputError("{} is cut short or damaged ({}); copy or save it again", file_.name,
                   trimmed(cause == nullptr ? "its size is wrong" : cause));
}

}  // namespace halognn
