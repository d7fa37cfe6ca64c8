#pragma once

#include <string>

namespace halognn {

// The version on the first line, and then what this build was made of.
std::string version_text();

}  // namespace halognn
