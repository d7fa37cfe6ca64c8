#include "datasets/input/file_bytes.h"

#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

#include "base/error.h"

namespace halognn {

FileBytes::FileBytes(const std::filesystem::path& path) {
  const auto file = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (!*file)
    throw InputError("cannot open {}: {}", path.string(), std::generic_category().message(errno));
  if (!std::filesystem::is_regular_file(path))
    throw InputError("{} is a folder or a pipe; give a file", path.string());
  size_ = narrow<Count>(std::filesystem::file_size(path));
  read_ = [file, path](Count offset, Count count) {
    std::vector<char> bytes(count);
    if (!file->seekg(offset).read(bytes.data(), count))
      throw InputError("{} cannot be read to its end; leave it unchanged during the job",
                       path.string());
    return bytes;
  };
}

FileBytes::FileBytes(Spool<char> bytes)
    : size_(bytes.size()),
      read_([all = std::make_shared<Spool<char>>(std::move(bytes))](Count offset, Count count) {
        return all->read(offset, count);
      }) {}

}  // namespace halognn
