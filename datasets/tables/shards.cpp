#include "datasets/tables/shards.h"

#include <curl/curl.h>

#include <cstring>

#include "base/error.h"
#include "datasets/input/byte_stream.h"
#include "datasets/input/not_data.h"

namespace halognn {
namespace {

// Spark and Hive write a value as in a web address.
std::string unescaped(const std::string& text) {
  if (text == "__HIVE_DEFAULT_PARTITION__") return "";
  const std::unique_ptr<char, void (*)(void*)> plain(
      curl_easy_unescape(nullptr, text.c_str(), 0, nullptr), curl_free);
  if (!plain) throw std::bad_alloc();
  return composed(plain.get());
}

std::map<std::string, std::string> values_in_folders(const std::filesystem::path& file) {
  std::map<std::string, std::string> values;
  for (const std::string folder : file.parent_path()) {
    if (const std::size_t equals = folder.find('='); equals != std::string::npos && equals > 0)
      values[unescaped(folder.substr(0, equals))] = unescaped(folder.substr(equals + 1));
  }
  return values;
}

// Numbers in names count by value. NAME_header.csv comes before NAME_0.csv, and a lone header
// before all.
void sort_shards(std::vector<std::string>& members) {
  const auto header_at = [](const std::string& member) {
    return lower_case(member).find("header", member.rfind('/') + 1);
  };
  const auto is_header = [&](const std::string& member) {
    return header_at(member) != std::string::npos;
  };
  std::ranges::stable_sort(members, [&](const std::string& left, const std::string& right) {
    return strverscmp(left.substr(0, header_at(left)).c_str(),
                      right.substr(0, header_at(right)).c_str()) < 0;
  });
  if (std::ranges::count_if(members, is_header) == 1)
    std::ranges::stable_partition(members, is_header);
}

bool is_named_as_table(const std::string& member) {
  const std::string name = plain_name(member);
  return name.ends_with(".csv") || name.ends_with(".tsv") || name.ends_with(".parquet");
}

}  // namespace

ShardFiles::ShardFiles(const std::vector<InputFile>& paths,
                       const std::filesystem::path& scratch_parent, const Notify& notify) {
  for (const InputFile& path : paths) add(sources_.emplace_back(path, scratch_parent), notify);
  // Above what the user named, such a folder matters only if it tells the files apart.
  for (const ShardFile& shard : files_) {
    for (const auto& [key, value] : shard.folder_values) {
      const auto first = files_[0].folder_values.find(key);
      if (first != files_[0].folder_values.end() && first->second != value)
        folder_keys_.insert(key);
    }
  }
}

void ShardFiles::add(Source& source, const Notify& notify) {
  if (!source.unlisted_folder().empty())
    throw InputError("{} is too deep in {}, or cannot be read; move it, or name the table's files",
                     source.unlisted_folder(), source.name());
  std::vector<std::string> members = source.members();
  sort_shards(members);
  source.unpack(members);
  const bool has_named_tables = std::ranges::any_of(members, is_named_as_table);
  const std::size_t before = files_.size();
  for (const std::string& member : members) {
    const InputFile file = source.file(member);
    const bool is_named = is_named_as_table(member);
    const bool seems_no_data = !is_named && members.size() > 1 && holds_no_data(file);
    const auto original = original_of_backup(member);
    if (const bool is_backup = original && std::ranges::binary_search(source.members(), *original);
        is_backup || (seems_no_data && member.ends_with(".h5"))) {
      notify(fmt::format("passed over {}, which {}", file.name,
                         is_backup ? "is a backup" : "holds no table"));
      continue;
    }
    const bool in_archive = source.kind() == Source::Kind::archive;
    files_.push_back({file, has_named_tables && !is_named, seems_no_data,
                      values_in_folders(in_archive ? std::filesystem::path(member) : file.path)});
    for (const auto& [key, value] : values_in_folders(member)) folder_keys_.insert(key);
  }
  if (files_.size() == before)
    throw InputError("{} holds no files of data; give a table's files", source.name());
}

}  // namespace halognn
