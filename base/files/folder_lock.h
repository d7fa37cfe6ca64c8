// Keeps other jobs out of a folder for as long as this one lives, where the file system has locks.
// Where flock is absent or local to a host, as on Lustre mounted without it, no job is kept out.
#pragma once

#include <filesystem>

namespace halognn {

class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace halognn
