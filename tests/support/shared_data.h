// Reference results and public graphs, which live outside the repository. See docs/development.md.
#pragma once

#include <filesystem>
#include <optional>

namespace halognn {

// Nothing if the folder is absent, so that the test can skip. In CI that is an error.
std::optional<std::filesystem::path> shared_folder();

}  // namespace halognn
