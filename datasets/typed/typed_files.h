// Opens the files of tables whose columns have types. The Python package reads Parquet and Feather
// for us, in a child process, since Debian has no library for them.
#pragma once

#include <sys/types.h>

#include "datasets/input/input_file.h"
#include "datasets/typed/typed_reader.h"

namespace halognn {

// Its first bytes tell, whatever its name.
bool is_typed_table(const std::filesystem::path& path);

// One child serves all files, so each must be read to its end before the next is opened.
class TypedFiles {
 public:
  // Only a table of nodes has a use for a DataFrame's unnamed index.
  explicit TypedFiles(bool wants_index) : wants_index_(wants_index) {}
  TypedFiles(const TypedFiles&) = delete;
  TypedFiles& operator=(const TypedFiles&) = delete;
  ~TypedFiles();

  TypedReader open(const InputFile& file);

 private:
  // Says whether the interpreter exists.
  bool start_child(std::string interpreter);

  bool wants_index_;
  pid_t child_ = 0;
  std::shared_ptr<std::FILE> socket_;
};

}  // namespace halognn
