// import --config: flags in a TOML file, and the tables of several types of node.
#pragma once

#include "cli/import_flags.h"
#include "datasets/input/toml_file.h"
#include "datasets/types/declarations.h"

namespace halognn {

class ImportConfig {
 public:
  // Gives the parser the file's flags, unless it has them.
  ImportConfig(std::filesystem::path path, CLI::App& parser);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool declares_tables() const { return !nodes_.empty() || !edges_.empty(); }

  // Each table starts from the `options` of the whole import, and gets its `earlier` flags. Its
  // own are added to `kept`.
  [[nodiscard]] Declarations declarations(const ImportOptions& options, const FlagValues& earlier,
                                          FlagValues& kept) const;

 private:
  [[nodiscard]] std::string place(Count line) const;
  [[nodiscard]] std::string name_in(const TomlEntry& entry) const;
  void give(const TomlEntry& entry, CLI::Option& option) const;
  [[nodiscard]] ForeignKey key_in(const TomlTable& table) const;
  void read_table(const TomlTable& table, bool of_nodes, CLI::App& parser,
                  DeclaredTable& declared) const;

  std::filesystem::path path_;
  std::vector<TomlTable> nodes_;
  std::vector<TomlTable> edges_;
};

}  // namespace halognn
