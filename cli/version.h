#pragma once

#include <string>

namespace halognn {

// The version and the commit, as "0.1.0+a817fd9".
std::string short_version();

// The version on the first line, and then what this build was made of.
std::string version_text();

}  // namespace halognn
