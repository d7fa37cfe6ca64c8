#include "base/pending_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>
#include <vector>

#include "base/error.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

constexpr const char* partial_prefix = ".halognn-partial-";

bool is_mount_point(const fs::path& folder) {
  struct stat own {};
  struct stat parent {};
  return stat(folder.c_str(), &own) == 0 && stat(folder.parent_path().c_str(), &parent) == 0 &&
         own.st_dev != parent.st_dev;
}

// Returns the target with links and a trailing slash resolved, so that it has a parent and a name.
fs::path checked_target(const fs::path& given, PendingOutput::Kind kind, bool replace) {
  if (given.empty()) throw InputError("the output's name is empty; give a path");
  fs::path target = fs::weakly_canonical(fs::absolute(given));
  if (!target.has_filename()) target = target.parent_path();
  if (!fs::exists(target)) return target;

  const bool folder = kind == PendingOutput::Kind::folder;
  if (folder ? !fs::is_directory(target) : !fs::is_regular_file(target)) {
    throw InputError("{} exists and is not a {}; choose another output name", given.string(),
                     folder ? "folder" : "regular file");
  }
  if (folder && (target == fs::current_path() || is_mount_point(target))) {
    throw InputError("{} is the working folder or a mount point; name a new folder inside it",
                     given.string());
  }
  if (!replace && !(folder && fs::is_empty(target))) {
    throw InputError("{} already exists; choose another name, or pass --force to replace it",
                     given.string());
  }
  return target;
}

void flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool flushed = descriptor >= 0 && fsync(descriptor) == 0;
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  if (!flushed) {
    throw std::system_error(cause, std::generic_category(), "cannot flush " + path.string());
  }
}

}  // namespace

ScratchFolder::ScratchFolder(const fs::path& parent) {
  std::error_code error;
  fs::create_directories(parent, error);
  std::string name = parent / fmt::format("{}XXXXXX", partial_prefix);
  if (!error && mkdtemp(name.data()) == nullptr) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError("cannot write in {}: {}; choose another output folder", parent.string(),
                     error.message());
  }
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

PendingOutput::PendingOutput(const fs::path& target, Kind kind, bool replace)
    : target_(checked_target(target, kind, replace)),
      kind_(kind),
      replace_(replace),
      scratch_(target_.parent_path()),
      path_(scratch_.path() / target_.filename()) {
  if (kind_ == Kind::folder) fs::create_directory(path_);
}

void PendingOutput::commit() {
  if (kind_ == Kind::folder) {
    for (const auto& entry : fs::directory_iterator(path_)) flush_to_disk(entry.path());
  }
  flush_to_disk(path_);
  checked_target(target_, kind_, replace_);  // Something may have taken the name since.
  // A folder cannot be renamed over a full one, so the old one steps aside first.
  const fs::path previous = path_.string() + ".previous";
  const bool stepped_aside = kind_ == Kind::folder && fs::exists(target_);
  if (stepped_aside) fs::rename(target_, previous);
  try {
    fs::rename(path_, target_);
  } catch (const fs::filesystem_error&) {
    if (stepped_aside) fs::rename(previous, target_);
    throw;
  }
  flush_to_disk(target_.parent_path());
}

OutputFile::OutputFile(const fs::path& path) : path_(path), stream_(path, std::ios::binary) {
  check();
}

void OutputFile::write(std::string_view bytes) {
  stream_ << bytes << std::flush;
  check();
}

void OutputFile::check() const {
  if (!stream_) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
  }
}

void remove_partial_outputs(const fs::path& target) {
  for (const fs::path& entry :
       std::vector<fs::path>(fs::directory_iterator(target.parent_path()), {})) {
    std::error_code ignored;
    if (entry.filename().string().starts_with(partial_prefix) &&
        fs::exists(entry / target.filename(), ignored))
      fs::remove_all(entry, ignored);
  }
}

void replace_file(const fs::path& target, std::string_view content) {
  PendingOutput output(target, PendingOutput::Kind::file, true);
  OutputFile(output.path()).write(content);
  output.commit();
}

}  // namespace halognn
