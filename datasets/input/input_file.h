#pragma once

#include <filesystem>
#include <string>

namespace halognn {

// Messages use the name, since the path may be that of an archive member's unpacked copy.
struct InputFile {
  std::filesystem::path path;
  std::string encoding = "UTF-8";  // Of text without a byte order mark.
  std::string name = path.string();
};

}  // namespace halognn
