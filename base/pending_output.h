// Outputs appear whole or not at all: they are written beside their target, then renamed.
#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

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

// A file or folder in the making. Create it before the work, so that a bad target fails early.
class PendingOutput {
 public:
  enum class Kind { file, folder };

  PendingOutput(const std::filesystem::path& target, Kind kind, bool replace);

  // Where to write until commit(). For a folder it exists already.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  // Flushes to disk and moves the output to its target.
  void commit();

 private:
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

// Writes `target` in one step, replacing what is there.
void replace_file(const std::filesystem::path& target, std::string_view content);

}  // namespace halognn
