// How library code, which never prints, tells the user about a step or a doubt.
#pragma once

#include <functional>
#include <string>

namespace halognn {

using Notify = std::function<void(const std::string& message)>;

}  // namespace halognn
