// The one way to write an output. It is made beside its target, and takes the name only when whole.
#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

namespace halognn {

// A unique hidden folder, removed with everything in it when the owner goes.
class ScratchFolder {
 public:
  explicit ScratchFolder(const std::filesystem::path& parent);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

// For a process that is about to be ended by a signal. It waits for a commit that is under way,
// and any later commit blocks.
void abandon_scratch_folders();

// The files that a command reads. A folder stands for every file in it.
using Inputs = std::vector<std::filesystem::path>;

// Refuses a target that is one of the inputs under any name, or holds one.
void require_no_input(const std::filesystem::path& target, const Inputs& inputs);

// For a file in a pending folder that another host commits.
void flush_to_disk(const std::filesystem::path& path);

// A file or folder in the making. Create it before the work, so that a bad target fails early.
class PendingOutput {
 public:
  enum class Kind { file, folder };

  PendingOutput(const std::filesystem::path& target, Kind kind, bool replace, const Inputs& inputs);

  // Where to write until commit(). For a folder it exists already.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

  // Flushes to disk and moves the output to its target, with the access rights of what it replaces.
  // `companions` are files that go with it. Their earlier versions leave first, so that no new
  // file ever stands beside an old one.
  void commit(const std::vector<PendingOutput*>& companions = {});

 private:
  void prepare();
  void take_name();
  [[nodiscard]] std::filesystem::path aside() const { return path_.string() + ".previous"; }

  std::filesystem::path target_;
  Kind kind_;
  bool replace_;
  ScratchFolder scratch_;
  std::filesystem::path path_;
};

// A binary stream whose failures, a full disk among them, are exceptions that name the file.
class OutputFile {
 public:
  explicit OutputFile(const std::filesystem::path& path);

  void write(std::string_view bytes);

 private:
  void check() const;

  std::filesystem::path path_;
  std::ofstream stream_;
};

// Removes what killed processes left of their attempts to write `target`. No other may be writing
// it.
void remove_partial_outputs(const std::filesystem::path& target);

}  // namespace halognn
