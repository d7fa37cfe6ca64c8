// How library code, which never prints, tells the user about a step or a doubt. A message is one
// line. A line break in it is taken to come from the user's text, and is shown as an escape.
#pragma once

#include <functional>
#include <string>

namespace halognn {

using Notify = std::function<void(const std::string& message)>;

}  // namespace halognn
