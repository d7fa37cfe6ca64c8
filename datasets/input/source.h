// What a user names for import: a folder, an archive or a single file, as a set of named members.
#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/files/pending_output.h"
#include "datasets/input/input_file.h"
#include "datasets/input/npy.h"

namespace halognn {

class Source {
 public:
  enum class Kind { file, folder, archive };
  using Endings = std::initializer_list<std::string_view>;

  // Members of an archive are unpacked under `scratch_parent`, and go with this object.
  Source(InputFile whole, std::filesystem::path scratch_parent);

  [[nodiscard]] Kind kind() const { return kind_; }
  [[nodiscard]] const std::string& name() const { return whole_.name; }
  // Sorted paths within it, without those whose names show that they are not data.
  [[nodiscard]] const std::vector<std::string>& members() const { return members_; }
  // One that is too deep or cannot be read, or else empty.
  [[nodiscard]] const std::string& unlisted_folder() const { return unlisted_folder_; }
  [[nodiscard]] std::string name_of(const std::string& member) const;
  // Forgets the members of this name or in this folder, which may have wildcards. Says if any.
  bool leave_out(const std::string& pattern);
  [[nodiscard]] std::vector<std::string> unopened() const;

  // An ending is a lower-case extension such as ".mtx", or the last parts of a path such as
  // "raw/edge.csv". It matches compressed files too.
  [[nodiscard]] std::vector<std::string> matching(Endings endings) const;
  [[nodiscard]] bool has(Endings endings) const { return !matching(endings).empty(); }
  // Two matches are an error.
  [[nodiscard]] std::optional<std::string> find(Endings endings) const;
  // So is none. `format` says what needs the member.
  [[nodiscard]] std::string require(Endings endings, std::string_view format) const;

  // Readies several members in one pass over an archive.
  void unpack(const std::vector<std::string>& wanted);
  InputFile file(const std::string& member);
  // `stated_size` reads a header, so that a bad member is refused before it fills the disk.
  using StatedSize = std::function<Count(const std::vector<char>& start)>;
  [[nodiscard]] FileBytes bytes(const std::string& member,
                                const StatedSize& stated_size = {}) const;
  [[nodiscard]] NpyArray array(const std::string& member) const;
  // A member that is an archive itself.
  Source nested(const std::string& member) { return {file(member), scratch_parent_}; }

 private:
  void list_folder();
  void list_archive();

  InputFile whole_;
  std::filesystem::path scratch_parent_;
  Kind kind_ = Kind::file;
  std::vector<std::string> members_;
  std::string unlisted_folder_;
  std::unique_ptr<ScratchFolder> scratch_;
  std::map<std::string, std::filesystem::path> unpacked_;
  mutable std::set<std::string> opened_;
};

}  // namespace halognn
