// The flags that describe a model, and how they combine with a configuration file's list of layers.
#pragma once

#include "cli/config_file.h"
#include "train/placed_model.h"

namespace halognn {

class ModelFlags {
 public:
  // The parser keeps references to this.
  void add_to(CLI::App& parser, Regularisation& regularisation);

  // After parsing. The command line comes first, then a layer's own settings, then the file's.
  [[nodiscard]] Architecture architecture(const CLI::App& parser,
                                          const ConfigFile& file = {}) const;

 private:
  LayerSpec common_;
  Count depth_ = 2;
};

// The whole command as a file that repeats it.
std::string resolved_config(const CLI::App& parser, const ConfigFile& file,
                            const Architecture& architecture);

}  // namespace halognn
