#include "base/files/pending_output.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>
#include <system_error>
#include <vector>

#include "base/error.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

constexpr const char* partial_prefix = ".halognn-partial-";

struct LiveFolders {
  std::mutex mutex;  // A commit holds it too.
  std::set<fs::path> paths;
};

// Never destroyed, since a signal may come while the process exits.
LiveFolders& live_folders() {
  static auto* const folders = new LiveFolders;
  return *folders;
}

// A download does not exist yet when its command starts.
bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code unreachable;
  if (fs::exists(other, unreachable)) return fs::equivalent(one, other, unreachable);
  const fs::path place = fs::weakly_canonical(fs::absolute(one), unreachable);
  return !place.empty() && place == fs::weakly_canonical(fs::absolute(other), unreachable);
}

// Links count, and so the files themselves are compared.
bool holds(const fs::path& folder, const fs::path& file) {
  constexpr int deepest_level = 3;  // No command reads further down.
  constexpr auto options = fs::directory_options::follow_directory_symlink |
                           fs::directory_options::skip_permission_denied;
  std::error_code no_folder;
  for (fs::recursive_directory_iterator entry(folder, options, no_folder), end; entry != end;
       entry.increment(no_folder)) {
    if (is_same_file(*entry, file)) return true;
    if (entry.depth() == deepest_level) entry.disable_recursion_pending();
  }
  return false;
}

// Whoever could not read the old file must not read the new one.
void copy_access(const fs::path& from, const fs::path& to) {
  struct stat old {};
  if (stat(from.c_str(), &old) != 0) return;
  constexpr const char* list_name = "system.posix_acl_access";
  std::vector<char> list(1 << 16);
  const ssize_t size = getxattr(from.c_str(), list_name, list.data(), list.size());
  size > 0 ? setxattr(to.c_str(), list_name, list.data(), size, 0)
           : removexattr(to.c_str(), list_name);
  // Only root may give a file away.
  const bool keeps_group = chown(to.c_str(), old.st_uid, old.st_gid) == 0 ||
                           chown(to.c_str(), getuid(), old.st_gid) == 0;
  chmod(to.c_str(), old.st_mode & (keeps_group ? ALLPERMS : ALLPERMS & ~S_IRWXG));
}

bool is_mount_point(const fs::path& folder) {
  struct stat own {};
  struct stat parent {};
  return stat(folder.c_str(), &own) == 0 && stat(folder.parent_path().c_str(), &parent) == 0 &&
         own.st_dev != parent.st_dev;
}

// Returns the target with links and a trailing slash resolved, so that it has a parent and a name.
fs::path checked_target(const fs::path& given, PendingOutput::Kind kind, bool replace,
                        const Inputs& inputs) {
  if (given.empty()) throw InputError("the output's name is empty; give a path");
  require_no_input(given, inputs);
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

}  // namespace

void flush_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool flushed = descriptor >= 0 && fsync(descriptor) == 0;
  const int cause = errno;
  if (descriptor >= 0) close(descriptor);
  if (!flushed) {
    throw std::system_error(cause, std::generic_category(), "cannot flush " + path.string());
  }
}

ScratchFolder::ScratchFolder(const fs::path& parent) {
  const std::lock_guard lock(live_folders().mutex);
  std::error_code error;
  fs::create_directories(parent, error);
  std::string name = parent / fmt::format("{}XXXXXX", partial_prefix);
  if (!error && mkdtemp(name.data()) == nullptr) error.assign(errno, std::generic_category());
  if (error) {
    throw InputError("cannot write in {}: {}; choose another output folder", parent.string(),
                     error.message());
  }
  path_ = name;
  live_folders().paths.insert(path_);
}

ScratchFolder::~ScratchFolder() {
  const std::lock_guard lock(live_folders().mutex);
  live_folders().paths.erase(path_);
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void abandon_scratch_folders() {
  live_folders().mutex.lock();
  std::error_code ignored;
  for (const fs::path& folder : live_folders().paths) fs::remove_all(folder, ignored);
}

void require_no_input(const fs::path& target, const Inputs& inputs) {
  for (const fs::path& input : inputs) {
    if (input.empty()) continue;
    if (is_same_file(input, target))
      throw InputError("{} is the input; choose another output name", target.string());
    if (fs::exists(target) && (holds(input, target) || holds(target, input)))
      throw InputError(
          "replacing {} would lose the input {}, or a part of it; choose another output name",
          target.string(), input.string());
  }
}

PendingOutput::PendingOutput(const fs::path& target, Kind kind, bool replace, const Inputs& inputs)
    : target_(checked_target(target, kind, replace, inputs)),
      kind_(kind),
      replace_(replace),
      scratch_(target_.parent_path()),
      path_(scratch_.path() / target_.filename()) {
  if (kind_ == Kind::folder) fs::create_directory(path_);
}

void PendingOutput::prepare() {
  if (kind_ == Kind::folder) {
    std::error_code absent;
    const fs::directory_iterator any_earlier(target_, absent);
    for (const auto& entry : fs::directory_iterator(path_)) {
      flush_to_disk(entry);
      if (any_earlier == fs::directory_iterator()) continue;
      const fs::path namesake = target_ / entry.path().filename();
      copy_access(fs::exists(namesake) ? namesake : any_earlier->path(), entry);
    }
  }
  flush_to_disk(path_);
  checked_target(target_, kind_, replace_, {});  // Something may have taken the name since.
  copy_access(target_, path_);
}

// A folder cannot be renamed over a full one, so the two trade places.
void PendingOutput::take_name() {
  if (kind_ == Kind::file || !fs::exists(target_)) return fs::rename(path_, target_);
  if (renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0) return;
  // NFS and Lustre cannot do that. A kill between these two steps leaves both folders in the
  // hidden one.
  fs::rename(target_, aside());
  fs::rename(path_, target_);
}

void PendingOutput::commit(const std::vector<PendingOutput*>& companions) {
  std::vector<PendingOutput*> all{this};
  all.insert(all.end(), companions.begin(), companions.end());
  for (PendingOutput* output : all) output->prepare();
  const std::lock_guard lock(live_folders().mutex);
  try {
    for (const PendingOutput* companion : companions) {
      if (fs::exists(companion->target_)) fs::rename(companion->target_, companion->aside());
    }
    take_name();
  } catch (const fs::filesystem_error&) {
    std::error_code not_aside;
    for (const PendingOutput* output : all) fs::rename(output->aside(), output->target_, not_aside);
    throw;
  }
  for (PendingOutput* companion : companions) companion->take_name();
  for (const PendingOutput* output : all) flush_to_disk(output->target_.parent_path());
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

}  // namespace halognn
