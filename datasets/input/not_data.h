// The files of a folder or archive that are plainly not data.
#pragma once

#include <filesystem>
#include <optional>

#include "datasets/input/input_file.h"

namespace halognn {

// By its name: what programs leave beside their output, documents, scripts and settings.
bool is_litter(const std::filesystem::path& member);

// "a.csv" for "a.csv~" or "a.csv.bak".
std::optional<std::string> original_of_backup(const std::string& member);

// By its content: nothing, sentences, or a file that halognn wrote.
bool holds_no_data(const InputFile& file);
bool is_stored_by_halognn(const std::filesystem::path& path);

}  // namespace halognn
