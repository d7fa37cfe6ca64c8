// The files that make up one table, in order, with the columns that only their folders name.
#pragma once

#include <deque>

#include "base/notify.h"
#include "datasets/input/source.h"

namespace halognn {

struct ShardFile {
  InputFile file;
  // Its name ends unlike those of the table's other files, so only a header shows that it is one.
  bool needs_header = false;
  bool seems_prose = false;  // As do rows with much text, so a header outweighs this.
  std::map<std::string, std::string> folder_values;  // From folders named KEY=VALUE.
};

class ShardFiles {
 public:
  // Each path is a file, or a folder or archive of them.
  ShardFiles(const std::vector<InputFile>& paths, const std::filesystem::path& scratch_parent,
             const Notify& notify);

  [[nodiscard]] const std::vector<ShardFile>& files() const { return files_; }
  [[nodiscard]] const std::set<std::string>& folder_keys() const { return folder_keys_; }

 private:
  void add(Source& source, const Notify& notify);

  std::deque<Source> sources_;
  std::vector<ShardFile> files_;
  std::set<std::string> folder_keys_;
};

}  // namespace halognn
