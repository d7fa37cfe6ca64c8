#include "datasets/input/not_data.h"

#include <set>

#include "base/error.h"
#include "datasets/input/line_reader.h"
#include "graph/hdf5_file.h"

namespace halognn {
namespace {

// macOS leaves a "._x.npy" beside each "x.npy", Excel a "~$x.csv", and Spark much else.
bool is_hidden(const std::filesystem::path& part) {
  const std::string& name = part.native();
  const auto starts = [&](const char* start) { return name.starts_with(start); };
  const bool is_sparks =
      !part.has_extension() &&
      std::ranges::any_of(std::array{"_SUCCESS", "_temporary", "_committed", "_started", "_logs",
                                     "_metadata", "_common_metadata", "_spark_metadata"},
                          starts);
  return is_sparks ||
         (name != "." &&
          std::ranges::any_of(std::array{".", "~$", "__MACOSX", "__pycache__"}, starts));
}

// Rows have equally many cells, and few words in each.
bool is_free_text(const InputFile& file) {
  constexpr Count sampled_lines = 50;
  Count lines = 0;
  Count sentences = 0;
  std::set<Count> widths;
  LineReader reader(file);
  Fields words;
  for (; lines < sampled_lines && reader.next_words(words, '\0', " "); ++lines) {
    Count separators = 0;
    Count plain_words = 0;
    for (const std::string_view word : words) {
      separators += std::ranges::count_if(word, [](char byte) {
        return contains("\t,;|", {&byte, 1});
      });
      plain_words += contains_any(trimmed(word, ",;"), "\t,;|0123456789") ? 0 : 1;
    }
    widths.insert(separators > 0 ? separators : -std::ssize(words));
    sentences += plain_words >= 3 ? 1 : 0;
  }
  return 2 * sentences >= lines && (lines < 3 || widths.size() > 1);
}

}  // namespace

bool is_litter(const std::filesystem::path& member) {
  const std::string ending = member.extension();
  const bool is_document =
      is_one_of(member.stem().native(),
                {"readme", "license", "licence", "copying", "notice", "changelog", "manifest",
                 "makefile", "md5sums", "sha256sums", "requirements"}) &&
      !is_one_of(ending, {".csv", ".tsv", ".npy"});
  return is_document || std::any_of(member.begin(), member.end(), is_hidden) ||
         is_one_of(member.filename().native(),
                   {"thumbs.db", "desktop.ini", "summary.json", "metrics.jsonl", "metadata.json",
                    "meta.json", "schema.json", "datapackage.json"}) ||
         is_one_of(ending, {".md",  ".rst", ".pdf",    ".html", ".bib",    ".png", ".jpg",
                            ".svg", ".cff", ".crc",    ".md5",  ".sha256", ".py",  ".ipynb",
                            ".r",   ".sh",  ".sbatch", ".toml", ".yaml",   ".yml", ".safetensors"});
}

std::optional<std::string> original_of_backup(const std::string& member) {
  for (const std::string_view ending : {"~", ".bak", ".orig", ".old", ".backup"}) {
    if (lower_case(member).ends_with(ending))
      return member.substr(0, member.size() - ending.size());
  }
  return std::nullopt;
}

bool is_stored_by_halognn(const std::filesystem::path& path) try {
  return std::filesystem::is_regular_file(path) && Hdf5Reader(path, "").has("header");
} catch (const InputError&) {
  return false;
}

bool holds_no_data(const InputFile& file) {
  if (!std::filesystem::is_regular_file(file.path)) return false;
  try {
    return is_stored_by_halognn(file.path) || is_free_text(file);
  } catch (const InputError&) {
    return false;  // The caller refuses it, or reads it and meets this error again.
  }
}

}  // namespace halognn
