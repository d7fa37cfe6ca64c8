#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace halognn {

// Messages use the name, since the path may be that of an archive member's unpacked copy.
struct InputFile {
  std::filesystem::path path;
  std::string name = path.string();
};

inline std::vector<InputFile> input_files(const std::vector<std::filesystem::path>& paths) {
  std::vector<InputFile> files;
  files.reserve(paths.size());
  for (const std::filesystem::path& path : paths) files.push_back({path});
  return files;
}

}  // namespace halognn
