#include "base/files/folder_lock.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/error.h"

namespace halognn {

// NFS shares a lock between machines only if it is on a file that is open for writing.
FolderLock::FolderLock(const std::filesystem::path& folder) : path_(folder / ".halognn-lock") {
  // The last holder removes the file, perhaps just after it was opened here.
  for (struct stat held{}; held.st_nlink == 0;) {
    close(descriptor_);
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0)
      throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw InputError("another job is writing to {}; wait for it, or choose another folder",
                       folder.string());
    }
    fstat(descriptor_, &held);
  }
}

FolderLock::~FolderLock() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace halognn
