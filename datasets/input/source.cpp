#include "datasets/input/source.h"

#include <fmt/ranges.h>
#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "datasets/input/not_data.h"
#include "datasets/input/text_stream.h"
#include "datasets/typed/typed_files.h"

namespace halognn {
namespace fs = std::filesystem;
namespace {

// The deepest that a format keeps a file is NAME/split/time/train.csv.
constexpr int deepest_level = 3;

bool has_ending(std::string_view member, std::string_view ending) {
  const std::string path = '/' + plain_name(member);
  return path.ends_with(ending) &&
         (ending.starts_with('.') || path[path.size() - ending.size() - 1] == '/');
}

bool is_named_as_archive(std::string_view member) {
  return std::ranges::any_of(Source::Endings{".zip", ".npz", ".tar", ".tgz"},
                             [&](std::string_view ending) { return has_ending(member, ending); });
}

bool starts_as_text(const InputFile& file) try {
  return !TextStream(file).peek().empty();
} catch (const InputError&) {
  return false;
}

// Any member but an archive or a typed table will be read as text. If its start is no text, the
// rest is not copied, since the reader will refuse it anyway.
void copy_member(Archive& archive, const InputFile& to) {
  constexpr Count trial_bytes = 16 << 20;
  std::vector<char> block(TextStream::block_bytes);
  OutputFile copy(to.path);
  bool is_tried = is_named_as_archive(to.path.filename().native());
  for (Count size = 0; const Count got = archive.read(block);) {
    copy.write({block.data(), block.data() + got});
    size += got;
    if (size > trial_bytes && !std::exchange(is_tried, true) && !is_typed_table(to.path) &&
        !starts_as_text(to))
      return;
  }
}

}  // namespace

Source::Source(InputFile whole, fs::path scratch_parent)
    : whole_(std::move(whole)), scratch_parent_(std::move(scratch_parent)) {
  std::error_code unreachable;
  if (!fs::exists(whole_.path, unreachable))
    throw InputError("{} does not exist; check the path", name());
  const std::string file_name = whole_.path.filename();
  if (fs::is_directory(whole_.path)) {
    list_folder();
  } else if (is_named_as_archive(file_name)) {
    list_archive();
  } else {
    members_ = {file_name};
  }
  std::ranges::sort(members_);
  if (const auto twice = std::ranges::adjacent_find(members_); twice != members_.end())
    throw InputError("{} holds {} twice; pack it again with one", name(), *twice);
}

void Source::list_folder() {
  kind_ = Kind::folder;
  constexpr auto options = fs::directory_options::follow_directory_symlink |
                           fs::directory_options::skip_permission_denied;
  for (fs::recursive_directory_iterator entry(whole_.path, options), end; entry != end; ++entry) {
    const fs::path member = entry->path().lexically_relative(whole_.path);
    if (is_litter(member)) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory()) {
      members_.push_back(member);
    } else if (entry.depth() == deepest_level || access(entry->path().c_str(), R_OK | X_OK) != 0) {
      entry.disable_recursion_pending();
      unlisted_folder_ = entry->path();
    }
  }
}

void Source::list_archive() {
  kind_ = Kind::archive;
  Archive archive(whole_);
  while (const auto member = archive.next()) {
    if (!is_litter(*member)) members_.push_back(*member);
  }
  if (has_ending(name(), ".tgz") || has_ending(name(), ".tar")) {
    // A tar file's members have no checksums. That of its compression comes at the very end.
    std::vector<char> block(TextStream::block_bytes);
    for (ByteStream all(whole_); all.read(block) > 0;) {
    }
  }
}

bool Source::leave_out(const std::string& pattern) {
  const auto matches = [&](const fs::path& member) {
    return std::ranges::any_of(
        std::array{member, member.filename(), member.stem(), member.parent_path()},
        [&](const fs::path& name) {
          return fnmatch(pattern.c_str(), name.c_str(), FNM_CASEFOLD | FNM_LEADING_DIR) == 0;
        });
  };
  return std::erase_if(members_, matches) > 0;
}

std::vector<std::string> Source::unopened() const {
  std::vector<std::string> rest;
  std::ranges::set_difference(members_, opened_, std::back_inserter(rest));
  return rest;
}

std::string Source::name_of(const std::string& member) const {
  if (kind_ == Kind::file) return name();
  return kind_ == Kind::folder ? (whole_.path / member).string()
                               : fmt::format("{} ({})", name(), member);
}

std::vector<std::string> Source::matching(Endings endings) const {
  std::vector<std::string> found;
  for (const std::string& member : members_) {
    const auto matches = [&](std::string_view ending) { return has_ending(member, ending); };
    if (std::ranges::any_of(endings, matches)) found.push_back(member);
  }
  return found;
}

std::optional<std::string> Source::find(Endings endings) const {
  const std::vector<std::string> found = matching(endings);
  if (found.size() > 1)
    throw InputError("{} holds both {} and {}; keep one of them", name(), found[0], found[1]);
  return found.empty() ? std::nullopt : std::optional(found[0]);
}

std::string Source::require(Endings endings, std::string_view format) const {
  if (const auto member = find(endings)) return *member;
  throw InputError("{} looks like {} but lacks {}; import a folder or archive that has it too",
                   name(), format, fmt::join(endings.begin(), endings.end(), " or "));
}

void Source::unpack(const std::vector<std::string>& wanted) {
  std::set<std::string> left;
  for (const std::string& member : wanted) {
    if (kind_ == Kind::archive && !unpacked_.contains(member)) left.insert(member);
  }
  if (left.empty()) return;
  if (!scratch_) scratch_ = std::make_unique<ScratchFolder>(scratch_parent_);
  for (Archive archive(whole_); !left.empty();) {
    const std::string member = archive.next().value();
    if (left.erase(member) == 0) continue;
    // The ending says how the copy is read.
    const fs::path path = scratch_->path() / fmt::format("{}-{}", unpacked_.size(),
                                                         fs::path(member).filename().string());
    copy_member(archive, {path, whole_.encoding});
    unpacked_[member] = path;
  }
}

InputFile Source::file(const std::string& member) {
  opened_.insert(member);
  if (kind_ == Kind::file) return whole_;
  unpack({member});
  return {kind_ == Kind::folder ? whole_.path / member : unpacked_.at(member), whole_.encoding,
          name_of(member)};
}

FileBytes Source::bytes(const std::string& member, const StatedSize& stated_size) const {
  opened_.insert(member);
  if (kind_ != Kind::archive)
    return FileBytes(kind_ == Kind::file ? whole_.path : whole_.path / member);
  Archive archive(whole_);
  while (archive.next().value() != member) {
  }
  Spool<char> content;
  std::optional<Count> most;
  std::vector<char> block(TextStream::block_bytes);
  while (const Count got = archive.read(block)) {
    content.append(std::span(block).first(got));
    if (stated_size && !most && content.size() >= std::ssize(block))
      most = stated_size(content.read_all());
    if (most && content.size() > *most)
      throw InputError("{} goes on past the {} bytes that its header states; save it again",
                       name_of(member), *most);
  }
  return FileBytes(std::move(content));
}

NpyArray Source::array(const std::string& member) const {
  const std::string origin = name_of(member);
  return {origin, bytes(member, [&](const std::vector<char>& start) {
            return NpyArray::file_size(origin, start);
          })};
}

}  // namespace halognn
